#include "phi/kernels/transform_kernel.h"

#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/convert/run_transform.h"
#include "phi/kernels/onednn/reorder.h"
#include "phi/kernels/permute/lower_transform.h"

namespace phi {
namespace {

void Reorder(const OneDNNContext& dev_ctx, const TransformSteps& steps, BoundTransform& transform) {
  const int64_t width = SizeOf(transform.x.dtype());
  for (const TransformMove& move : steps.moves) {
    onednn::RunReorder(dev_ctx, move.AsMove(width), transform.x.data(), transform.out.data());
  }
}

// oneDNN moves the elements, and the library's own loops then compute on them where they lie. A
// reorder's arithmetic cannot stand in: it adds no fractional shift, and it loses bfloat16's
// denormals.
void ReorderThenCompute(const OneDNNContext& dev_ctx, BoundTransform& transform) {
  BoundTransform moved{transform.spec, transform.x,
                       DenseTensor(transform.x.dtype(), transform.out.dims())};
  moved.spec.arithmetic.reset();
  dev_ctx.Alloc(&moved.out, moved.out.dtype());
  Reorder(dev_ctx, LowerTransform(moved), moved);

  BoundTransform computed{transform.spec, moved.out, transform.out};
  computed.spec.src = computed.spec.dst;
  computed.spec.channel_order.clear();
  cpu::RunTransform(dev_ctx, computed);
}

void TransformAny(const OneDNNContext& dev_ctx, DataType dtype, const DenseTensor& x,
                  const TransformOptions& options, DenseTensor* out) {
  const auto reorder = [&](const Move& move, const void* src, void* dst) {
    onednn::RunReorder(dev_ctx, move, src, dst);
  };
  BoundTransform transform = PrepareTransform(dev_ctx, dtype, x, options, out, reorder);
  if (transform.spec.arithmetic) {
    ReorderThenCompute(dev_ctx, transform);
  } else {
    const TransformSteps steps = LowerTransform(transform);
    Reorder(dev_ctx, steps, transform);
    cpu::RunFills(dev_ctx, steps.fills, transform.out.data());
  }
  *out = std::move(transform.out);
}

}  // namespace

template <typename T, typename Context>
void TransformKernel(const Context& dev_ctx, const DenseTensor& x, const TransformOptions& options,
                     DenseTensor* out) {
  TransformAny(dev_ctx, kDataTypeOf<T>, x, options, out);
}

}  // namespace phi

PD_REGISTER_KERNEL(transform, OneDNN, ONEDNN, phi::TransformKernel, float, uint8_t, int8_t,
                   phi::bfloat16) {
  kernel->AcceptViews();
}
