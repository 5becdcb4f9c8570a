#include "phi/kernels/transpose_kernel.h"

#include "phi/backends/gpu/gpu_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/contiguous_kernel.h"
#include "phi/kernels/gpu/move/run_move.h"
#include "phi/kernels/permute/prepare_transpose.h"
#include "phi/kernels/transpose_grad_kernel.h"

namespace phi {

template <typename T, typename Context>
void TransposeKernel(const Context& dev_ctx, const DenseTensor& x, const std::vector<int>& axis,
                     DenseTensor* out) {
  const BoundMove bound = PrepareTranspose(dev_ctx, kDataTypeOf<T>, x, axis, out);
  gpu::RunMove(dev_ctx, bound.move, bound.src, bound.dst);
}

}  // namespace phi

PD_REGISTER_KERNEL(transpose, GPU, ALL_LAYOUT, phi::TransposeKernel, PD_ALL_DATA_TYPES) {
  kernel->AcceptViews();
}
PD_REGISTER_KERNEL(transpose_grad, GPU, ALL_LAYOUT, phi::TransposeGradKernel, PD_ALL_DATA_TYPES) {
  kernel->AcceptViews();
}
PD_REGISTER_KERNEL(contiguous, GPU, ALL_LAYOUT, phi::ContiguousKernel, PD_ALL_DATA_TYPES) {
  kernel->AcceptViews();
}
