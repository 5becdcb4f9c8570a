#include "phi/api/items.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"
#include "phi/core/integer_math.h"
#include "phi/infermeta/transpose.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1 {
namespace {

constexpr const char* kSizeInBytes = "the array's size in bytes";

DenseTensor Borrow(const Items& items, DataType dtype, const DDim& dims, const DDim& strides) {
  if (items.writable) return DenseTensor::Borrow(items.data, dtype, dims, strides, items.place);
  return DenseTensor::Borrow(static_cast<const void*>(items.data), dtype, dims, strides,
                             items.place);
}

DenseTensor AsNumbers(const Items& items) {
  const int shift = std::countr_zero(static_cast<uint64_t>(items.item_size));
  // Most arrays are dense, and a tensor without strides is quicker to make.
  bool dense = true;
  uint64_t dense_stride = items.item_size;
  for (int axis = items.dims.size() - 1; axis >= 0; --axis) {
    dense &= static_cast<uint64_t>(items.strides[axis]) == dense_stride;
    dense_stride *= items.dims[axis];
  }
  DDim element_strides;
  if (!dense) {
    for (const int64_t stride : items.strides) element_strides.push_back(stride >> shift);
  }
  return Borrow(items, items.dtype, items.dims, element_strides);
}

// Axes of extent 1 go, which leaves room for the byte axis at any rank.
Items SqueezedInOrder(const Items& items, const Permutation& order) {
  Items squeezed = items;
  squeezed.dims.clear();
  squeezed.strides.clear();
  for (const int axis : order) {
    if (items.dims[axis] == 1) continue;
    squeezed.dims.push_back(items.dims[axis]);
    squeezed.strides.push_back(items.strides[axis]);
  }
  return squeezed;
}

void TransposeBytes(const DeviceContext& dev_ctx, const Items& x, const std::vector<int>& axis,
                    const Items& out) {
  const Permutation perm = CheckPermutation(axis, x.dims.size());
  PADDLE_ENFORCE(x.item_size == out.item_size && x.dtype == out.dtype,
                 errors::InvalidType("transpose: out holds %d-byte %s items, but x %d-byte %s ones",
                                     out.item_size, out.dtype, x.item_size, x.dtype));
  PADDLE_ENFORCE_EQ(out.dims, Permute(x.dims, perm),
                    errors::InvalidArgument("transpose: out has shape %s, but the result has %s",
                                            out.dims, Permute(x.dims, perm)));
  PADDLE_ENFORCE(out.writable, errors::InvalidArgument("the output is read-only"));
  if (x.nbytes() == 0) return;

  Permutation as_given = perm;
  std::ranges::iota(as_given, 0);
  DenseTensor target = SqueezedInOrder(out, as_given).AsBytes();
  const std::vector<int> identity = IdentityAxes(target.dims().size());
  Transpose(dev_ctx, SqueezedInOrder(x, perm).AsBytes(), identity, &target);
}

// For a small array, making two tensors is much of the cost. So where the registry holds the
// library's own CPU kernel, this runs that kernel's move. False leaves the call, and any error in
// it, to Transpose.
bool TryWithoutTensors(const DeviceContext& dev_ctx, const Items& x, const std::vector<int>& perm,
                       const Items& out) {
  constexpr int64_t kMaxBytes = 1 << 20;
  constexpr int64_t kMaxStride = int64_t{1} << 40;  // No span can then overflow.
  const int rank = x.dims.size();
  if (dev_ctx.backend() != Backend::CPU || x.place.is_gpu() || out.place.is_gpu() ||
      x.data == nullptr || out.data == nullptr || !out.writable || x.dtype != out.dtype ||
      out.dims.size() != rank || std::ssize(perm) != rank) {
    return false;
  }
  Move move;
  move.width = x.item_size;
  int64_t bytes = x.item_size;
  uint64_t seen = 0;
  for (int position = 0; position < rank; ++position) {
    const int axis = perm[position];
    if (axis < 0 || axis >= rank || (seen >> axis & 1) != 0) return false;
    seen |= uint64_t{1} << axis;
    const MoveAxis step{x.dims[axis], x.strides[axis], out.strides[position]};
    if (step.extent != out.dims[position] || step.extent < 1 || step.extent > kMaxBytes ||
        step.extent * bytes > kMaxBytes ||
        std::min(step.src_stride, step.dst_stride) < -kMaxStride ||
        std::max(step.src_stride, step.dst_stride) > kMaxStride) {
      return false;
    }
    bytes *= step.extent;
    move.axes.push_back(step);
  }
  if (!UsesOwnCPUKernel("transpose", dev_ctx, x.dtype)) return false;
  cpu::RunMove(ContextCast<CPUContext>(dev_ctx), move, x.data, out.data);
  return true;
}

}  // namespace

Items Items::Dense(void* data, const DDim& dims, int64_t item_size, DataType dtype) {
  Items items;
  items.data = data;
  items.dims = dims;
  items.strides = DenseStrides(dims);
  for (int64_t& stride : items.strides) stride = CheckedMul(stride, item_size, kSizeInBytes);
  items.item_size = item_size;
  items.dtype = dtype;
  return items;
}

Items Items::Of(const DenseTensor& tensor) {
  PADDLE_ENFORCE(tensor.initialized() && tensor.opaque_layout() == nullptr,
                 errors::PreconditionNotMet("the tensor has no strided storage"));
  Items items;
  items.data = const_cast<void*>(tensor.data());
  items.dims = tensor.dims();
  items.item_size = SizeOf(tensor.dtype());
  // Unsigned, since the strides of an empty tensor, which address nothing, may overflow.
  for (const uint64_t stride : tensor.strides()) items.strides.push_back(stride * items.item_size);
  items.dtype = tensor.dtype();
  items.place = tensor.place();
  items.writable = tensor.is_writable();
  return items;
}

int64_t Items::nbytes() const { return CheckedMul(product(dims), item_size, kSizeInBytes); }

bool Items::IsTyped() const {
  if (dtype == DataType::UNDEFINED) return false;
  const bool is_complex = dtype == DataType::COMPLEX64 || dtype == DataType::COMPLEX128;
  const int64_t alignment = is_complex ? item_size / 2 : item_size;
  int64_t remainders = static_cast<int64_t>(reinterpret_cast<uintptr_t>(data)) & (alignment - 1);
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] > 1) remainders |= strides[axis] & (item_size - 1);
  }
  return remainders == 0;
}

DenseTensor Items::AsTensor() const {
  PADDLE_ENFORCE(IsTyped(), errors::InvalidType("the items are not aligned, native numbers"));
  return AsNumbers(*this);
}

DenseTensor Items::AsBytes() const {
  DDim byte_dims = dims;
  DDim byte_strides = strides;
  byte_dims.push_back(item_size);
  byte_strides.push_back(1);
  return Borrow(*this, DataType::UINT8, byte_dims, byte_strides);
}

void TransposeItems(const DeviceContext& dev_ctx, const Items& x, const std::vector<int>& perm,
                    const Items& out) {
  if (!x.IsTyped() || !out.IsTyped()) return TransposeBytes(dev_ctx, x, perm, out);
  if (TryWithoutTensors(dev_ctx, x, perm, out)) return;
  DenseTensor target = AsNumbers(out);
  Transpose(dev_ctx, AsNumbers(x), perm, &target);
}

}  // namespace phi::inline v1
