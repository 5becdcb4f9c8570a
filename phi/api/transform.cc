#include "phi/api/transform.h"

#include "phi/api/dispatch.h"

namespace phi::inline v1 {
namespace {

// Runs a kernel with one input, one attribute and one output.
template <typename Attribute>
void RunKernel(const char* name, const DeviceContext& dev_ctx, const DenseTensor& x,
               Attribute attribute, DenseTensor* out) {
  using Function = void (*)(const DeviceContext&, const DenseTensor&, Attribute, DenseTensor*);
  dev_ctx.CheckInput(name, "x", x);
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("%s: out is null", name));
  SelectKernel(name, dev_ctx, x).GetVariadicKernelFn<Function>()(dev_ctx, x, attribute, out);
}

}  // namespace

DenseTensor Transform(const DenseTensor& x, const TransformOptions& options) {
  DenseTensor out;
  Transform(DefaultContextFor(x), x, options, &out);
  return out;
}

void Transform(const DeviceContext& dev_ctx, const DenseTensor& x, const TransformOptions& options,
               DenseTensor* out) {
  RunKernel<const TransformOptions&>("transform", dev_ctx, x, options, out);
}

DenseTensor TransferLayout(const DenseTensor& x, DataLayout dst_layout) {
  const bool into_onednn = dst_layout == DataLayout::ONEDNN;
  DenseTensor out;
  TransferLayout(into_onednn ? DefaultContext(Backend::ONEDNN) : DefaultContextFor(x), x,
                 dst_layout, &out);
  return out;
}

void TransferLayout(const DeviceContext& dev_ctx, const DenseTensor& x, DataLayout dst_layout,
                    DenseTensor* out) {
  RunKernel<DataLayout>("transfer_layout", dev_ctx, x, dst_layout, out);
}

}  // namespace phi::inline v1
