#include "python/src/support/call_signature.h"

#include <numpy/ndarraytypes.h>

#include <bit>

#include "phi/core/lru_cache.h"
#include "python/src/support/array_kinds.h"

namespace phi::inline v1::python {
namespace {

bool IsImmutable(PyObject* object) {
  const PyTypeObject* type = Py_TYPE(object);
  return type == &PyLong_Type || type == &PyUnicode_Type || type == &PyFloat_Type ||
         object == Py_None || NumPyDataType(object) != DataType::UNDEFINED ||
         (PyType_Check(object) &&
          PyType_HasFeature(reinterpret_cast<PyTypeObject*>(object), Py_TPFLAGS_IMMUTABLETYPE));
}

// Each function returns false where the call can have no signature.
template <bool kKeeps>
struct Writer {
  bool HasRoom(size_t words) const { return next + words <= end; }

  void Add(uintptr_t word) {
    *next++ = word;
    hash = std::rotl(hash, 7) + word;
  }

  void AddIdentity(PyObject* object) {
    Add(reinterpret_cast<uintptr_t>(object));
    if constexpr (kKeeps) kept->push_back(nb::borrow(object));
  }

  bool AddArray(PyObject* object) {
    if (Py_TYPE(object) != numpy_array_type) return false;
    auto* array = reinterpret_cast<PyArrayObject*>(object);
    const int rank = PyArray_NDIM(array);
    if (!HasRoom(2 + 2 * rank)) return false;
    AddIdentity(reinterpret_cast<PyObject*>(PyArray_DESCR(array)));
    Add(rank << 16 | (PyArray_FLAGS(array) & NPY_ARRAY_BEHAVED));
    for (int axis = 0; axis < rank; ++axis) {
      Add(PyArray_DIM(array, axis));
      Add(PyArray_STRIDE(array, axis));
    }
    return true;
  }

  bool AddValue(PyObject* object) {
    std::span<PyObject* const> values(&object, 1);
    if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
      values = {PySequence_Fast_ITEMS(object), static_cast<size_t>(Py_SIZE(object))};
      if (!HasRoom(1)) return false;
      Add(values.size());
    }
    if (!HasRoom(values.size())) return false;
    for (PyObject* value : values) {
      if (!IsImmutable(value)) return false;
      AddIdentity(value);
    }
    return true;
  }

  bool AddCall(const RawCall& call, PyObject** out) {
    static PyObject* const kOut = PyUnicode_InternFromString("out");
    const Py_ssize_t positional = PyVectorcall_NARGS(call.flagged_count);
    Add(reinterpret_cast<uintptr_t>(call.function));
    Add(positional);
    if (positional == 0 || !AddArray(call.args[0])) return false;
    for (Py_ssize_t index = 1; index < positional; ++index) {
      if (!AddValue(call.args[index])) return false;
    }
    for (Py_ssize_t index = 0; call.names != nullptr && index < Py_SIZE(call.names); ++index) {
      PyObject* name = PyTuple_GET_ITEM(call.names, index);
      PyObject* value = call.args[positional + index];
      if (!HasRoom(1)) return false;
      AddIdentity(name);
      const bool is_out = name == kOut && value != Py_None;
      if (is_out) *out = value;
      if (!(is_out ? AddArray(value) : AddValue(value))) return false;
    }
    return true;
  }

  uintptr_t* next;
  const uintptr_t* end;
  std::vector<nb::object>* kept = nullptr;
  size_t hash = 0;
};

}  // namespace

CallSignature::CallSignature(const RawCall& call) {
  Writer<false> writer{words_.begin(), words_.end()};
  if (writer.AddCall(call, &out_)) size_ = writer.next - words_.begin();
  hash_ = HashCombine(writer.hash, writer.hash >> 32);
}

std::vector<nb::object> CallSignature::IdentifiedObjects(const RawCall& call) {
  Words words;
  std::vector<nb::object> kept;
  PyObject* out = nullptr;
  Writer<true>{words.begin(), words.end(), &kept}.AddCall(call, &out);
  return kept;
}

}  // namespace phi::inline v1::python
