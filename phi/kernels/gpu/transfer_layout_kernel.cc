#include "phi/kernels/transfer_layout_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/gpu/move/run_move.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi {

template <typename Context>
void TransferLayoutKernel(const Context& dev_ctx, const DenseTensor& x, DataLayout dst_layout,
                          DenseTensor* out) {
  const BoundMove bound = PrepareTransferLayout(dev_ctx, x, dst_layout, out);
  gpu::RunMove(dev_ctx, bound.move, bound.src, bound.dst);
}

template void TransferLayoutKernel(const GPUContext&, const DenseTensor&, DataLayout, DenseTensor*);

}  // namespace phi

PD_REGISTER_KERNEL_FOR_ALL_DTYPE(transfer_layout, GPU, ALL_LAYOUT,
                                 phi::TransferLayoutKernel<phi::GPUContext>) {
  kernel->AcceptViews();
}
