#include "phi/kernels/transfer_layout_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/infermeta/transfer_layout.h"
#include "phi/kernels/onednn/data_layout_transform.h"
#include "phi/kernels/onednn/reorder.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi {
namespace {

void ToPlain(const OneDNNContext& dev_ctx, const DenseTensor& x, DataLayout dst_layout,
             DenseTensor* out) {
  if (x.opaque_layout() == nullptr) {
    const BoundMove bound = PrepareTransferLayout(dev_ctx, x, dst_layout, out);
    return onednn::RunReorder(dev_ctx, bound.move, bound.src, bound.dst);
  }
  if (dst_layout == DataLayout::ANY) dst_layout = funcs::UserLayout(x);
  CheckPlainLayout(dst_layout, x.dims().size());
  funcs::FromOneDNNLayout(dev_ctx, x, dst_layout, out);
  out->set_layout(dst_layout);
}

}  // namespace

template <typename Context>
void TransferLayoutKernel(const Context& dev_ctx, const DenseTensor& x, DataLayout dst_layout,
                          DenseTensor* out) {
  if (dst_layout != DataLayout::ONEDNN) return ToPlain(dev_ctx, x, dst_layout, out);
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("transfer_layout: out is null"));
  PADDLE_ENFORCE(out->is_contiguous() || !out->is_borrowed(),
                 errors::InvalidArgument("transfer_layout: a borrowed out must be dense to take "
                                         "oneDNN's layout"));
  // oneDNN describes a dense copy as it lies.
  DenseTensor copy = out->is_contiguous() ? *out : DenseTensor();
  ToPlain(dev_ctx, x, funcs::UserLayout(x), &copy);
  *out = funcs::ToOneDNNLayout(dev_ctx, copy);
}

template void TransferLayoutKernel(const OneDNNContext&, const DenseTensor&, DataLayout,
                                   DenseTensor*);

}  // namespace phi

PD_REGISTER_KERNEL_FOR_ALL_DTYPE(transfer_layout, OneDNN, ONEDNN,
                                 phi::TransferLayoutKernel<phi::OneDNNContext>) {
  kernel->AcceptViews();
}
