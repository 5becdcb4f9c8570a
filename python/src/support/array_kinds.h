#pragma once

#include <string>

#include "python/src/support/array.h"

namespace phi::inline v1::python {

// How one family of arrays is read and made.
class ArrayKind {
 public:
  // Fills in `array`, whose object and name are set.
  virtual void Import(Use use, ArrayState* array) const = 0;
  // Fills in `result` with a new dense array. UNDEFINED is the dtype of `like`.
  virtual void Allocate(const ArrayState& like, const DDim& dims, DataType dtype,
                        ArrayState* result) const = 0;
  virtual nb::object Wrap(const ArrayState& like, const DenseTensor& tensor) const = 0;
  virtual nb::object DenseView(const ArrayState& array, const DDim& dims) const = 0;
  // For two arrays of this kind, whose dtype may have no DataType.
  virtual bool SameDType(const ArrayState& a, const ArrayState& b) const = 0;
  // The most threads that the array's framework wants used.
  virtual int MaxThreads(const ArrayState&) const { return 0; }

 protected:
  ~ArrayKind() = default;
};

// Anything with `__dlpack__`.
class DLPackKind : public ArrayKind {
 public:
  void Import(Use use, ArrayState* array) const override;
  void Allocate(const ArrayState& like, const DDim& dims, DataType dtype,
                ArrayState* result) const override;
  nb::object Wrap(const ArrayState& like, const DenseTensor& tensor) const override;
  nb::object DenseView(const ArrayState& array, const DDim& dims) const override;
  bool SameDType(const ArrayState& a, const ArrayState& b) const override;

  // Hands a result that has no object yet to its framework.
  static nb::object Adopt(const ArrayState& result);

 protected:
  static void Describe(const DLTensor& tensor, ArrayState* array);
};

// The kind, or null where the object is not of it.
const ArrayKind* NumPyKindOf(nb::handle object);
const ArrayKind* TorchKindOf(nb::handle object);

void ImportNumPy();
extern const PyTypeObject* numpy_array_type;  // Set by ImportNumPy.
// Dense, and in C order. `dtype` is a numpy.dtype.
nb::object NewNumPyArray(nb::handle dtype, const DDim& dims);
// UNDEFINED unless `dtype` is a numpy.dtype that has a DataType.
DataType NumPyDataType(nb::handle dtype);

// A Python object that keeps `holder` alive.
nb::object Keep(std::shared_ptr<void> holder);

}  // namespace phi::inline v1::python
