#include "phi/api/transpose_inplace.h"

#include <algorithm>

#include "phi/infermeta/transpose.h"
#include "phi/kernels/cpu/inplace/run_in_place.h"

namespace phi::inline v1 {
namespace {

// Whether the items fill the bytes from `data` on, in any order of the axes.
bool IsDense(const Items& x) {
  if (x.nbytes() == 0) return true;
  Permutation axes;
  for (int axis = 0; axis < x.dims.size(); ++axis) {
    if (x.dims[axis] > 1) axes.push_back(axis);
  }
  std::ranges::sort(axes, {}, [&](int axis) { return x.strides[axis]; });
  int64_t stride = x.item_size;
  for (const int axis : axes) {
    if (x.strides[axis] != stride) return false;
    stride *= x.dims[axis];
  }
  return true;
}

}  // namespace

void TransposeInplace(DenseTensor* x, const std::vector<int>& perm) {
  TransposeInplace(CPUContext(), x, perm);
}

void TransposeInplace(const CPUContext& dev_ctx, DenseTensor* x, const std::vector<int>& perm) {
  PADDLE_ENFORCE_NOT_NULL(x, errors::InvalidArgument("transpose_inplace: x is null"));
  const Items items = Items::Of(*x);
  CheckTransposableInplace(items);
  const DDim dims = Permute(x->dims(), CheckPermutation(perm, x->dims().size()));
  DenseTensor result = x->View(dims, DenseStrides(dims));
  TransposeItemsInplace(dev_ctx, items, perm);
  *x = std::move(result);
}

void TransposeItemsInplace(const CPUContext& dev_ctx, const Items& x,
                           const std::vector<int>& perm) {
  const Permutation axes = CheckPermutation(perm, x.dims.size());
  CheckTransposableInplace(x);
  const Items result = Items::Dense(x.data, Permute(x.dims, axes), x.item_size);
  Move move;
  move.width = x.item_size;
  for (int axis = 0; axis < axes.size(); ++axis) {
    move.axes.push_back({result.dims[axis], x.strides[axes[axis]], result.strides[axis]});
  }
  cpu::RunMoveInPlace(dev_ctx, Normalize(move), x.data);
}

void CheckTransposableInplace(const Items& x) {
  PADDLE_ENFORCE(!x.place.is_gpu(),
                 errors::Unimplemented("transpose_inplace: x is on %s, not the CPU", x.place));
  PADDLE_ENFORCE(x.writable, errors::InvalidArgument("transpose_inplace: x is read-only"));
  PADDLE_ENFORCE(IsDense(x), errors::InvalidArgument(
                                 "transpose_inplace: x is not dense: shape %s has byte strides %s",
                                 x.dims, x.strides));
}

}  // namespace phi::inline v1
