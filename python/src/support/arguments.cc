#include "python/src/support/arguments.h"

#include <utility>

#include "python/src/support/array_kinds.h"

namespace phi::inline v1::python {
namespace {

const char* TypeName(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

// The frameworks print their dtypes as "torch.float32".
std::optional<DataType> DataTypeNamedBy(nb::handle dtype) {
  const std::string text = ToText(dtype);
  std::string_view name = text;
  for (const std::string_view prefix : {"torch.", "paddle."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return StringToDataType(name);
}

nb::object NumPyDType(nb::handle dtype) {
  return nb::module_::import_("numpy").attr("dtype")(dtype);
}

}  // namespace

int64_t ToInt(nb::handle value, const char* name) {
  PADDLE_ENFORCE(
      PyLong_CheckExact(value.ptr()) || (PyIndex_Check(value.ptr()) && !PyBool_Check(value.ptr())),
      errors::InvalidType("%s takes integers, not a %s", name, TypeName(value)));
  int overflow = 0;
  const int64_t result = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (result == -1 && PyErr_Occurred() != nullptr) nb::raise_python_error();
  PADDLE_ENFORCE_EQ(overflow, 0,
                    errors::InvalidArgument("%s: %s is out of range", name, ToText(value)));
  return result;
}

DDim ToInts(nb::handle values, const char* name) {
  nb::object sequence = nb::borrow(values);
  if (!PyList_CheckExact(values.ptr()) && !PyTuple_CheckExact(values.ptr())) {
    PADDLE_ENFORCE(
        PySequence_Check(values.ptr()) && !PyUnicode_Check(values.ptr()),
        errors::InvalidType("%s must be a sequence of integers, not a %s", name, TypeName(values)));
    sequence = Checked(PySequence_Tuple(values.ptr()));
  }
  DDim result;
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(sequence.ptr()); ++i) {
    PADDLE_ENFORCE_LT(i, kMaxRank,
                      errors::InvalidArgument("%s has more than %d values", name, kMaxRank));
    result.push_back(ToInt(nb::borrow(PySequence_Fast_GET_ITEM(sequence.ptr(), i)), name));
  }
  return result;
}

nb::tuple ToTuple(const DDim& values) {
  const nb::object tuple = Checked(PyTuple_New(values.size()));
  for (int i = 0; i < values.size(); ++i) {
    PyTuple_SET_ITEM(tuple.ptr(), i, Checked(PyLong_FromLongLong(values[i])).release().ptr());
  }
  return nb::borrow<nb::tuple>(tuple);
}

Permutation ToPerm(nb::handle perm, int rank) {
  DDim axes = perm.is_none() ? DDim() : ToInts(perm, "perm");
  for (int axis = rank - 1; axis >= 0 && perm.is_none(); --axis) axes.push_back(axis);
  for (const int64_t axis : axes) {
    PADDLE_ENFORCE(std::in_range<int>(axis),
                   errors::InvalidArgument("axis %d is out of range for rank %d", axis, rank));
  }
  const Permutation given(axes.begin(), axes.end());
  return CheckPermutation({given.begin(), given.end()}, rank);
}

DataType ToDataType(nb::handle dtype) {
  if (dtype.is_none()) return DataType::UNDEFINED;
  DataType result = NumPyDataType(dtype);
  if (result == DataType::UNDEFINED) result = DataTypeNamedBy(dtype).value_or(result);
  if (result == DataType::UNDEFINED) result = NumPyDataType(NumPyDType(dtype));
  PADDLE_ENFORCE_NE(result, DataType::UNDEFINED,
                    errors::InvalidType("dtype %s is not supported here", ToText(dtype)));
  return result;
}

int64_t ToItemSize(nb::handle dtype) {
  if (const auto named = DataTypeNamedBy(dtype)) return SizeOf(*named);
  const nb::object numpy_dtype = NumPyDType(dtype);
  PADDLE_ENFORCE(!nb::cast<bool>(numpy_dtype.attr("hasobject")),
                 errors::InvalidType("dtype %s holds objects", ToText(numpy_dtype)));
  return nb::cast<int64_t>(numpy_dtype.attr("itemsize"));
}

std::optional<Backend> ToBackend(nb::handle backend) {
  if (!backend.is_valid() || backend.is_none()) return std::nullopt;
  PADDLE_ENFORCE(PyUnicode_Check(backend.ptr()),
                 errors::InvalidType("backend must be a str or None, not a %s", TypeName(backend)));
  Py_ssize_t size = 0;
  const char* name = PyUnicode_AsUTF8AndSize(backend.ptr(), &size);
  if (name == nullptr) nb::raise_python_error();
  return StringToBackend({name, static_cast<size_t>(size)});
}

std::string ToPath(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&encoded)) == 0) {
    nb::raise_python_error();
  }
  return nb::steal<nb::bytes>(encoded).c_str();
}

}  // namespace phi::inline v1::python
