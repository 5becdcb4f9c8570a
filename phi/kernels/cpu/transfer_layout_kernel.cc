#include "phi/kernels/transfer_layout_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/move/run_move.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi {

template <typename Context>
void TransferLayoutKernel(const Context& dev_ctx, const DenseTensor& x, DataLayout dst_layout,
                          DenseTensor* out) {
  const BoundMove bound = PrepareTransferLayout(dev_ctx, x, dst_layout, out);
  cpu::RunMove(dev_ctx, bound.move, bound.src, bound.dst);
}

template void TransferLayoutKernel(const CPUContext&, const DenseTensor&, DataLayout, DenseTensor*);

}  // namespace phi

PD_REGISTER_KERNEL_FOR_ALL_DTYPE(transfer_layout, CPU, ALL_LAYOUT,
                                 phi::TransferLayoutKernel<phi::CPUContext>) {
  kernel->AcceptViews();
}
