#include "python/src/support/array_kinds.h"
#include "python/src/support/numpy_memory.h"

// After Python.h.
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>
#include <optional>

namespace phi::inline v1::python {
namespace {

PyArrayObject* AsArray(nb::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }
PyArray_Descr* DescrOf(const ArrayState& array) { return PyArray_DESCR(AsArray(array.object)); }

PyArray_Descr* NewReference(PyArray_Descr* descr) {
  Py_INCREF(descr);
  return descr;
}

constexpr std::array<DataType, NPY_NTYPES_LEGACY> kBuiltinTypes = [] {
  std::array<DataType, NPY_NTYPES_LEGACY> types{};
  types[NPY_BOOL] = DataType::BOOL;
  types[NPY_INT8] = DataType::INT8;
  types[NPY_UINT8] = DataType::UINT8;
  types[NPY_INT16] = DataType::INT16;
  types[NPY_UINT16] = DataType::UINT16;
  types[NPY_INT32] = DataType::INT32;
  types[NPY_UINT32] = DataType::UINT32;
  types[NPY_INT64] = types[NPY_LONGLONG] = DataType::INT64;
  types[NPY_UINT64] = types[NPY_ULONGLONG] = DataType::UINT64;
  types[NPY_HALF] = DataType::FLOAT16;
  types[NPY_FLOAT] = DataType::FLOAT32;
  types[NPY_DOUBLE] = DataType::FLOAT64;
  types[NPY_CFLOAT] = DataType::COMPLEX64;
  types[NPY_CDOUBLE] = DataType::COMPLEX128;
  return types;
}();

DataType DataTypeOf(const PyArray_Descr* descr) {
  if (!PyArray_ISNBO(descr->byteorder)) return DataType::UNDEFINED;
  if (static_cast<size_t>(descr->type_num) < kBuiltinTypes.size()) {
    return kBuiltinTypes[descr->type_num];
  }
  // ml_dtypes registers its types at run time, under the names that we use too.
  const std::string_view name = descr->typeobj->tp_name;
  return StringToDataType(name.substr(name.rfind('.') + 1)).value_or(DataType::UNDEFINED);
}

PyArray_Descr* NewDescr(DataType dtype) {
  const auto builtin = std::ranges::find(kBuiltinTypes, dtype);
  if (builtin != kBuiltinTypes.end()) return PyArray_DescrFromType(builtin - kBuiltinTypes.begin());
  const nb::object type = nb::module_::import_("ml_dtypes").attr(Format("%s", dtype).c_str());
  PyArray_Descr* descr = nullptr;
  if (PyArray_DescrConverter(type.ptr(), &descr) == NPY_FAIL) nb::raise_python_error();
  return descr;
}

bool IsNumPyClass(nb::handle object, const char* name) {
  return object.type().is(nb::module_::import_("numpy").attr(name));
}

// A record array stays one. A result is not in the file that its input maps.
PyTypeObject* ResultClass(const ArrayState& like) {
  const bool keeps = PyArray_CheckExact(like.object.ptr()) || IsNumPyClass(like.object, "recarray");
  return keeps ? Py_TYPE(like.object.ptr()) : &PyArray_Type;
}

// Takes the reference to `descr`.
nb::object NewView(PyTypeObject* type, PyArray_Descr* descr, const Items& items, nb::object owner) {
  nb::object view = Checked(
      PyArray_NewFromDescr(type, descr, items.dims.size(), items.dims.data(), items.strides.data(),
                           items.data, items.writable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  if (PyArray_SetBaseObject(AsArray(view), owner.release().ptr()) != 0) nb::raise_python_error();
  return view;
}

void Describe(ArrayState* state) {
  PyArrayObject* array = AsArray(state->object);
  Items& items = state->items;
  items.data = PyArray_DATA(array);
  items.dims.clear();
  items.strides.clear();
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    items.dims.push_back(PyArray_DIM(array, axis));
    items.strides.push_back(PyArray_STRIDE(array, axis));
  }
  items.item_size = PyArray_ITEMSIZE(array);
  items.dtype = DataTypeOf(PyArray_DESCR(array));
  items.writable = PyArray_ISWRITEABLE(array);
}

// While one lives, new arrays get the library's memory, unless the program has chosen its own.
class PooledMemory {
 public:
  // Below this size, changing the handler costs more than it saves.
  static constexpr int64_t kFromBytes = 32 << 10;

  PooledMemory() : before_(Checked(PyDataMem_GetHandler())) {
    if (before_.is(PyDataMem_DefaultHandler)) {
      Checked(PyDataMem_SetHandler(PooledMemoryHandler().ptr()));
    }
  }
  ~PooledMemory() { Py_XDECREF(PyDataMem_SetHandler(before_.ptr())); }

 private:
  nb::object before_;
};

nb::object NewArray(PyTypeObject* type, nb::handle dtype, const DDim& dims) {
  auto* descr = reinterpret_cast<PyArray_Descr*>(dtype.ptr());
  const int64_t item_size = PyDataType_ELSIZE(descr);
  // NumPy widens strings of no characters to one, unless it is given their memory.
  static char nothing;
  void* data = item_size == 0 ? &nothing : nullptr;
  std::optional<PooledMemory> pooled;
  if (product(dims) * static_cast<double>(item_size) >= PooledMemory::kFromBytes) pooled.emplace();
  return Checked(PyArray_NewFromDescr(type, NewReference(descr), dims.size(), dims.data(), nullptr,
                                      data, data != nullptr ? NPY_ARRAY_CARRAY : 0, nullptr));
}

class NumPyKind final : public ArrayKind {
 public:
  void Import(Use use, ArrayState* array) const override {
    const nb::handle object = array->object;
    PADDLE_ENFORCE(PyArray_CheckExact(object.ptr()) || IsNumPyClass(object, "memmap") ||
                       IsNumPyClass(object, "recarray"),
                   errors::InvalidType("%s is a %s, and what that adds to an array would be lost: "
                                       "pass numpy.asarray(%s) for the values alone",
                                       array->name, Py_TYPE(object.ptr())->tp_name, array->name));
    PADDLE_ENFORCE(!PyDataType_REFCHK(DescrOf(*array)),
                   errors::InvalidType("%s has dtype %s, which holds objects", array->name,
                                       ToText(object.attr("dtype"))));
    Describe(array);
    if (use == Use::kCompute && !array->items.IsTyped() && PyArray_ISNUMBER(AsArray(object))) {
      PyArray_Descr* native = PyArray_DescrNewByteorder(DescrOf(*array), NPY_NATIVE);
      array->object = Checked(PyArray_FromArray(AsArray(object), native, NPY_ARRAY_CARRAY));
      Describe(array);
    }
  }

  void Allocate(const ArrayState& like, const DDim& dims, DataType dtype,
                ArrayState* result) const override {
    const bool same = dtype == DataType::UNDEFINED || dtype == like.items.dtype;
    const nb::object descr =
        Checked(reinterpret_cast<PyObject*>(same ? NewReference(DescrOf(like)) : NewDescr(dtype)));
    result->object = NewArray(ResultClass(like), descr, dims);
    Describe(result);
  }

  nb::object Wrap(const ArrayState&, const DenseTensor& tensor) const override {
    return WrapAsNumPy(tensor);
  }

  nb::object DenseView(const ArrayState& array, const DDim& dims) const override {
    const Items items = Items::Dense(array.items.data, dims, array.items.item_size);
    PyTypeObject* type = ResultClass(array);
    return NewView(type, NewReference(DescrOf(array)), items, array.object);
  }

  bool SameDType(const ArrayState& a, const ArrayState& b) const override {
    return PyArray_EquivTypes(DescrOf(a), DescrOf(b)) && a.items.item_size == b.items.item_size;
  }
};

constinit const NumPyKind kNumPy;

}  // namespace

const PyTypeObject* numpy_array_type = nullptr;

void ImportNumPy() {
  if (_import_array() != 0) nb::raise_python_error();
  numpy_array_type = &PyArray_Type;
}

nb::object NewNumPyArray(nb::handle dtype, const DDim& dims) {
  return NewArray(&PyArray_Type, dtype, dims);
}

const ArrayKind* NumPyKindOf(nb::handle object) {
  return PyArray_Check(object.ptr()) ? &kNumPy : nullptr;
}

DataType NumPyDataType(nb::handle dtype) {
  if (!PyArray_DescrCheck(dtype.ptr())) return DataType::UNDEFINED;
  return DataTypeOf(reinterpret_cast<PyArray_Descr*>(dtype.ptr()));
}

nb::object WrapAsNumPy(const DenseTensor& tensor) {
  PADDLE_ENFORCE(tensor.Holder() != nullptr && !tensor.place().is_gpu(),
                 errors::PreconditionNotMet("the result has no storage of its own on the CPU"));
  const Items items = Items::Of(tensor);
  return NewView(&PyArray_Type, NewDescr(tensor.dtype()), items, Keep(tensor.Holder()));
}

}  // namespace phi::inline v1::python
