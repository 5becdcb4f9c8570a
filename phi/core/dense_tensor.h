#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "phi/core/byte_range.h"
#include "phi/core/data_type.h"
#include "phi/core/ddim.h"
#include "phi/core/layout.h"
#include "phi/core/place.h"

namespace phi::inline v1 {

class DeviceContext;

// A strided view of storage that it shares or borrows. Copies share the storage.
// Strides count elements, and may be negative or zero.
class PHI_API DenseTensor {
 public:
  DenseTensor() = default;
  // A dense tensor with no storage yet; DeviceContext::Alloc gives it some.
  DenseTensor(DataType dtype, const DDim& dims, DataLayout layout = DataLayout::NCHW);

  // Views the caller's memory, which must outlive the tensor and is never reallocated.
  // `data` points at the element whose indices are all zero.
  static DenseTensor Borrow(void* data, DataType dtype, const DDim& dims,
                            const DDim& strides = DDim(), Place place = Place(),
                            DataLayout layout = DataLayout::NCHW);
  // The same for memory that must not be written: the tensor is refused as an output.
  static DenseTensor Borrow(const void* data, DataType dtype, const DDim& dims,
                            const DDim& strides = DDim(), Place place = Place(),
                            DataLayout layout = DataLayout::NCHW);

  const DDim& dims() const { return dims_; }
  const DDim& strides() const { return strides_; }
  int64_t numel() const { return numel_; }
  int64_t nbytes() const { return numel_ * SizeOf(dtype_); }
  DataType dtype() const { return dtype_; }
  DataLayout layout() const { return layout_; }
  const Place& place() const { return place_; }
  bool initialized() const { return storage_ != Storage::kNone; }
  bool is_borrowed() const { return storage_ == Storage::kBorrowed; }
  bool is_writable() const { return writable_; }
  // Dense and in C order.
  bool is_contiguous() const { return contiguous_; }
  // Keeps shared storage alive; null where it is borrowed.
  const std::shared_ptr<void>& Holder() const { return holder_; }

  const void* data() const { return data_; }
  void* data() { return data_; }
  template <typename T>
  const T* data() const {
    CheckHolds(kDataTypeOf<T>);
    return reinterpret_cast<const T*>(data_);
  }
  template <typename T>
  T* data() {
    CheckHolds(kDataTypeOf<T>);
    return reinterpret_cast<T*>(data_);
  }

  // New dims make the tensor dense; the same dims change nothing. Shared storage that no longer
  // fits is let go, and borrowed storage that no longer fits is an error.
  DenseTensor& Resize(const DDim& dims);
  // Reinterprets the storage, under the same rule as Resize.
  void set_type(DataType dtype);
  // Sets the tag alone, and drops any opaque layout.
  void set_layout(DataLayout layout);
  DenseTensor& ShareDataWith(const DenseTensor& other) { return *this = other; }

  // Another view of the same storage, `offset` elements past this one's first element.
  // Throws if it reaches outside the storage.
  DenseTensor View(const DDim& dims, const DDim& strides, int64_t offset = 0) const;

  // Non-null exactly where layout() is ONEDNN and the memory is described. Strides then mean
  // nothing.
  const OpaqueLayout* opaque_layout() const { return opaque_layout_.get(); }
  // Tags the tensor ONEDNN. Storage follows the same rule as Resize.
  void set_opaque_layout(std::shared_ptr<const OpaqueLayout> layout);

  // The bytes that the elements lie in, as offsets from data().
  ByteRange span() const { return span_; }
  // Whether the two spans meet. Interleaved views count, though they may share no element.
  bool MayOverlap(const DenseTensor& other) const;

 private:
  friend class DeviceContext;
  enum class Storage : uint8_t { kNone, kShared, kBorrowed };

  void SetGeometry(const DDim& dims, const DDim& strides);
  void MakeDense(DataType dtype, const DDim& dims);
  void KeepStorageIfItHolds(int64_t bytes);
  void Attach(std::shared_ptr<void> holder, Place place);
  void CheckHolds(DataType dtype) const;

  DDim dims_;
  DDim strides_;
  int64_t numel_ = 1;
  ByteRange span_;
  ByteRange capacity_;  // The whole storage, as offsets from data_.
  std::byte* data_ = nullptr;
  std::shared_ptr<void> holder_;
  std::shared_ptr<const OpaqueLayout> opaque_layout_;
  Place place_;
  DataType dtype_ = DataType::UNDEFINED;
  DataLayout layout_ = DataLayout::NCHW;
  Storage storage_ = Storage::kNone;
  bool contiguous_ = true;
  bool writable_ = true;
};

}  // namespace phi::inline v1
