#include "phi/api/transform.h"

#include "phi/api/dense_call.h"
#include "phi/api/dispatch.h"
#include "phi/infermeta/transfer_layout.h"
#include "phi/infermeta/transpose.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi::inline v1 {
namespace {

// Runs a kernel with one input, one attribute and one output.
template <typename Attribute>
void RunKernel(const char* name, const DeviceContext& dev_ctx, const DenseTensor& x,
               Attribute attribute, DenseTensor* out, FunctionRef<void(MetaTensor*)> infer,
               bool reads_out) {
  using Function = void (*)(const DeviceContext&, const DenseTensor&, Attribute, DenseTensor*);
  dev_ctx.CheckInput(name, "x", x);
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("%s: out is null", name));
  const Kernel& kernel = SelectKernel(name, dev_ctx, x);
  const auto run = kernel.GetVariadicKernelFn<Function>();
  // oneDNN's own layouts have no strides to make dense.
  if (kernel.accepts_views() || x.opaque_layout() != nullptr)
    return run(dev_ctx, x, attribute, out);
  RunOnDenseTensors(
      dev_ctx, x, out, infer,
      [&](const DenseTensor& dense, DenseTensor* result) {
        run(dev_ctx, dense, attribute, result);
      },
      reads_out);
}

}  // namespace

DenseTensor Transform(const DenseTensor& x, const TransformOptions& options) {
  DenseTensor out;
  Transform(DefaultContextFor(x), x, options, &out);
  return out;
}

void Transform(const DeviceContext& dev_ctx, const DenseTensor& x, const TransformOptions& options,
               DenseTensor* out) {
  const auto infer = [&](MetaTensor* meta) {
    CheckAddend(options, *out);
    TransformInferMeta(x, options, meta);
  };
  RunKernel<const TransformOptions&>("transform", dev_ctx, x, options, out, infer,
                                     options.beta != 0);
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
  const auto infer = [&](MetaTensor* meta) {
    if (dst_layout == DataLayout::ONEDNN) return;  // The kernel chooses the memory's shape.
    TransposeInferMeta(x, LayoutPermutation(x.layout(), dst_layout, x.dims().size()), meta);
    meta->set_layout(dst_layout);
  };
  RunKernel<DataLayout>("transfer_layout", dev_ctx, x, dst_layout, out, infer, /*reads_out=*/false);
}

}  // namespace phi::inline v1
