#include "python/src/support/binding.h"

#include <vector>

#include "phi/io/file.h"
#include "python/src/support/array_kinds.h"

namespace phi::inline v1::python {
namespace {

std::vector<void (*)(nb::module_&)>& Bindings() {
  static std::vector<void (*)(nb::module_&)> bindings;
  return bindings;
}

PyObject* ExceptionFor(ErrorCode code) {
  switch (code) {
    case ErrorCode::INVALID_ARGUMENT:
    case ErrorCode::OUT_OF_RANGE:
      return PyExc_ValueError;
    case ErrorCode::INVALID_TYPE:
      return PyExc_TypeError;
    case ErrorCode::RESOURCE_EXHAUSTED:
      return PyExc_MemoryError;
    default:
      return PyExc_RuntimeError;
  }
}

// A message may quote a path, which need not be UTF-8.
nb::object Message(const Error& error) { return Checked(PyUnicode_DecodeFSDefault(error.what())); }

void Translate(const std::exception_ptr& exception, void*) {
  try {
    std::rethrow_exception(exception);
  } catch (const FileError& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.error_number(), Message(error)).ptr());
  } catch (const Error& error) {
    PyErr_SetObject(ExceptionFor(error.code()), Message(error).ptr());
  }
}

}  // namespace

Binding::Binding(void (*define)(nb::module_&)) { Bindings().push_back(define); }

void InitModule(nb::module_& module) {
  // Frameworks that hold our functions until the interpreter is gone are not leaks of ours.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(Translate);
  ImportNumPy();
  for (const auto define : Bindings()) define(module);
}

void RaiseInPython(const std::exception_ptr& exception) try {
  Translate(exception, nullptr);
} catch (nb::python_error& error) {
  error.restore();
} catch (const std::bad_alloc&) {
  PyErr_NoMemory();
} catch (const std::exception& error) {
  PyErr_SetString(PyExc_RuntimeError, error.what());
}

nb::handle LoadedModule(const char* name) {
  PyObject* module = PyDict_GetItemString(PyImport_GetModuleDict(), name);
  return module == Py_None ? nullptr : module;
}

}  // namespace phi::inline v1::python
