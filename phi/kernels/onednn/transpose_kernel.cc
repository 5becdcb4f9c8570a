#include "phi/kernels/transpose_kernel.h"

#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/contiguous_kernel.h"
#include "phi/kernels/onednn/data_layout_transform.h"
#include "phi/kernels/onednn/reorder.h"
#include "phi/kernels/permute/prepare_transpose.h"
#include "phi/kernels/transpose_grad_kernel.h"

namespace phi {
namespace {

// The result stays in oneDNN's layout, unless it lands in plain storage that `out` had already.
void TransposeDescribed(const OneDNNContext& dev_ctx, const DenseTensor& x,
                        const std::vector<int>& axis, DenseTensor* out) {
  const void* storage = out != nullptr ? out->data() : nullptr;
  const bool borrowed = out != nullptr && out->is_borrowed();
  funcs::FromOneDNNLayout(dev_ctx, x, DataLayout::ALL_LAYOUT, axis, out);
  if (!borrowed && out->data() != storage) *out = funcs::ToOneDNNLayout(dev_ctx, *out);
}

}  // namespace

template <typename T, typename Context>
void TransposeKernel(const Context& dev_ctx, const DenseTensor& x, const std::vector<int>& axis,
                     DenseTensor* out) {
  if (x.opaque_layout() != nullptr) return TransposeDescribed(dev_ctx, x, axis, out);
  const BoundMove bound = PrepareTranspose(dev_ctx, kDataTypeOf<T>, x, axis, out);
  onednn::RunReorder(dev_ctx, bound.move, bound.src, bound.dst);
}

// Dense and in C order means plain: a tensor in oneDNN's layout comes out as its user sees it.
template <typename T, typename Context>
PHI_API void OneDNNContiguousKernel(const Context& dev_ctx, const DenseTensor& x,
                                    DenseTensor* out) {
  if (x.opaque_layout() == nullptr) return ContiguousKernel<T>(dev_ctx, x, out);
  funcs::FromOneDNNLayout(dev_ctx, x, DataLayout::ALL_LAYOUT, out);
}

}  // namespace phi

PD_REGISTER_KERNEL(transpose, OneDNN, ONEDNN, phi::TransposeKernel, float, uint8_t, int8_t,
                   phi::bfloat16) {
  kernel->AcceptViews();
}
PD_REGISTER_KERNEL(transpose_grad, OneDNN, ONEDNN, phi::TransposeGradKernel, float, uint8_t, int8_t,
                   phi::bfloat16) {
  kernel->AcceptViews();
}
PD_REGISTER_KERNEL(contiguous, OneDNN, ONEDNN, phi::OneDNNContiguousKernel, float, uint8_t, int8_t,
                   phi::bfloat16) {
  kernel->AcceptViews();
}
