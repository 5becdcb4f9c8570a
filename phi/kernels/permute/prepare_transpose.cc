#include "phi/kernels/permute/prepare_transpose.h"

#include <utility>

namespace phi::inline v1 {
namespace {

BoundMove Bind(const DeviceContext& dev_ctx, const DenseTensor& x, const std::vector<int>& axis,
               DenseTensor* out) {
  MetaTensor out_meta(out);
  const Permutation perm = TransposeInferMeta(x, axis, &out_meta);
  void* dst = dev_ctx.Alloc(out, x.dtype());
  return {TransposeMove(x, perm, *out), x.data(), dst, nullptr};
}

}  // namespace

BoundMove PrepareTranspose(const DeviceContext& dev_ctx, DataType dtype, const DenseTensor& x,
                           const std::vector<int>& axis, DenseTensor* out) {
  dev_ctx.CheckInput("transpose", "x", x);
  PADDLE_ENFORCE_EQ(
      x.dtype(), dtype,
      errors::InvalidType("transpose: x holds %s, but the kernel is for %s", x.dtype(), dtype));
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("transpose: out is null"));
  PADDLE_ENFORCE(out->opaque_layout() == nullptr || !out->is_borrowed(),
                 errors::InvalidArgument("transpose: out is borrowed in oneDNN's layout"));
  // Borrowed storage stays whatever happens, and a tensor with none has nothing to lose.
  if (out->is_borrowed() || !out->initialized()) return Bind(dev_ctx, x, axis, out);

  DenseTensor result = *out;
  BoundMove bound = Bind(dev_ctx, x, axis, &result);
  if (out == &x) bound.src_holder = x.Holder();
  *out = std::move(result);
  return bound;
}

}  // namespace phi::inline v1
