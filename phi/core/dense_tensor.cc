#include "phi/core/dense_tensor.h"

#include <utility>

#include "phi/core/integer_math.h"

namespace phi::inline v1 {
namespace {
constexpr const char* kSizeInBytes = "the tensor's size in bytes";
}

DenseTensor::DenseTensor(DataType dtype, const DDim& dims, DataLayout layout) : layout_(layout) {
  MakeDense(dtype, dims);
}

DenseTensor DenseTensor::Borrow(void* data, DataType dtype, const DDim& dims, const DDim& strides,
                                Place place, DataLayout layout) {
  PADDLE_ENFORCE_NE(dtype, DataType::UNDEFINED, errors::InvalidType("Borrow needs a dtype"));
  DenseTensor tensor(dtype, dims, layout);
  if (!strides.empty()) tensor.SetGeometry(dims, strides);
  PADDLE_ENFORCE(data != nullptr || tensor.numel_ == 0,
                 errors::InvalidArgument("Borrow: the pointer to shape %s is null", dims));
  tensor.data_ = static_cast<std::byte*>(data);
  tensor.capacity_ = tensor.span_;
  tensor.place_ = place;
  tensor.storage_ = Storage::kBorrowed;
  return tensor;
}

DenseTensor DenseTensor::Borrow(const void* data, DataType dtype, const DDim& dims,
                                const DDim& strides, Place place, DataLayout layout) {
  DenseTensor tensor = Borrow(const_cast<void*>(data), dtype, dims, strides, place, layout);
  tensor.writable_ = false;
  return tensor;
}

DenseTensor& DenseTensor::Resize(const DDim& dims) {
  if (dims != dims_) MakeDense(dtype_, dims);
  return *this;
}

void DenseTensor::set_type(DataType dtype) {
  if (dtype != dtype_) MakeDense(dtype, dims_);
}

void DenseTensor::set_layout(DataLayout layout) {
  if (opaque_layout_ != nullptr) MakeDense(dtype_, dims_);
  layout_ = layout;
}

void DenseTensor::set_opaque_layout(std::shared_ptr<const OpaqueLayout> layout) {
  KeepStorageIfItHolds(layout->bytes());
  span_ = {0, layout->bytes()};
  opaque_layout_ = std::move(layout);
  layout_ = DataLayout::ONEDNN;
  contiguous_ = false;
}

DenseTensor DenseTensor::View(const DDim& dims, const DDim& strides, int64_t offset) const {
  PADDLE_ENFORCE(initialized() && opaque_layout_ == nullptr,
                 errors::PreconditionNotMet("View needs a tensor with strided storage"));
  DenseTensor view = *this;
  view.SetGeometry(dims, strides);
  if (view.numel_ == 0) return view;
  const int64_t shift = CheckedMul(offset, SizeOf(dtype_), "the view's offset");
  PADDLE_ENFORCE(
      shift >= capacity_.begin - view.span_.begin && shift <= capacity_.end - view.span_.end,
      errors::OutOfRange("a view of shape %s, strides %s and offset %d leaves its storage", dims,
                         strides, offset));
  view.data_ += shift;
  view.capacity_ = {capacity_.begin - shift, capacity_.end - shift};
  return view;
}

bool DenseTensor::MayOverlap(const DenseTensor& other) const {
  if (!initialized() || !other.initialized() || place_ != other.place_) return false;
  return numel_ > 0 && other.numel_ > 0 && Overlap(span_, data_, other.span_, other.data_);
}

void DenseTensor::SetGeometry(const DDim& dims, const DDim& strides) {
  PADDLE_ENFORCE_EQ(strides.size(), dims.size(),
                    errors::InvalidArgument("shape %s does not match strides %s", dims, strides));
  numel_ = product(dims);
  dims_ = dims;
  strides_ = strides;
  contiguous_ = true;
  span_ = {};
  if (numel_ == 0) return;
  const int64_t width = SizeOf(dtype_);
  CheckedMul(numel_, width, kSizeInBytes);
  span_.end = width;
  int64_t dense_stride = 1;
  int64_t length = width;
  for (int axis = dims.size() - 1; axis >= 0; --axis) {
    if (dims[axis] == 1) continue;
    contiguous_ &= strides[axis] == dense_stride;
    dense_stride *= dims[axis];
    const int64_t reach = CheckedMul(strides[axis], (dims[axis] - 1) * width, kSizeInBytes);
    length = CheckedAdd(length, CheckedMul(reach, reach < 0 ? -1 : 1, kSizeInBytes), kSizeInBytes);
    (reach < 0 ? span_.begin : span_.end) += reach;
  }
}

void DenseTensor::MakeDense(DataType dtype, const DDim& dims) {
  const int64_t numel = product(dims);
  const int64_t bytes = CheckedMul(numel, SizeOf(dtype), kSizeInBytes);
  KeepStorageIfItHolds(bytes);
  strides_ = DenseStrides(dims);
  dims_ = dims;
  dtype_ = dtype;
  numel_ = numel;
  span_ = {0, bytes};
  contiguous_ = true;
  opaque_layout_.reset();
}

void DenseTensor::KeepStorageIfItHolds(int64_t bytes) {
  if (!initialized()) return;
  // The gaps of a strided view belong to someone else.
  const bool is_one_block = contiguous_ || opaque_layout_ != nullptr;
  if (is_one_block && bytes <= capacity_.end) return;
  PADDLE_ENFORCE(!is_borrowed(),
                 errors::InvalidArgument("borrowed storage of shape %s and strides %s cannot hold "
                                         "%d dense bytes, and is never reallocated",
                                         dims_, strides_, bytes));
  holder_.reset();
  data_ = nullptr;
  storage_ = Storage::kNone;
}

void DenseTensor::Attach(std::shared_ptr<void> holder, Place place) {
  holder_ = std::move(holder);
  data_ = static_cast<std::byte*>(holder_.get());
  capacity_ = span_;
  place_ = place;
  storage_ = Storage::kShared;
}

void DenseTensor::CheckHolds(DataType dtype) const {
  PADDLE_ENFORCE(initialized(), errors::PreconditionNotMet("the tensor has no storage"));
  PADDLE_ENFORCE_EQ(dtype, dtype_,
                    errors::InvalidType("the tensor holds %s, not %s", dtype_, dtype));
}

}  // namespace phi::inline v1
