#pragma once

#include <nanobind/nanobind.h>

#include <string>

namespace phi::inline v1::python {

namespace nb = nanobind;
using namespace nb::literals;

// A feature is one file in src/bindings, or in src/graph, with one of these:
//
//   const Binding kBinding([](nb::module_& module) { module.def("name", ...); });
//
// Its public names appear in `phi_kernels` and in the stubs. A signature given with nb::sig may
// use the names of phi_kernels/_typing.py. The library's errors become Python's by themselves.
struct Binding {
  explicit Binding(void (*define)(nb::module_&));
};

void InitModule(nb::module_& module);

// Sets Python's error, as leaving a binding with this exception would.
void RaiseInPython(const std::exception_ptr& exception);

// Takes a new reference from Python's C API, and throws the pending exception where it is null.
inline nb::object Checked(PyObject* object) {
  if (object == nullptr) nb::raise_python_error();
  return nb::steal(object);
}

// str(object).
inline std::string ToText(nb::handle object) { return nb::str(object).c_str(); }

// A module that is imported already, or a null handle. It never imports.
nb::handle LoadedModule(const char* name);

}  // namespace phi::inline v1::python
