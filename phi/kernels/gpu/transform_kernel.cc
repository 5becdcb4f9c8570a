#include "phi/kernels/transform_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/gpu/convert/run_transform.h"
#include "phi/kernels/gpu/move/run_move.h"

namespace phi {
namespace {

void TransformAny(const GPUContext& dev_ctx, DataType dtype, const DenseTensor& x,
                  const TransformOptions& options, DenseTensor* out) {
  const auto run_move = [&](const Move& move, const void* src, void* dst) {
    gpu::RunMove(dev_ctx, move, src, dst);
  };
  BoundTransform transform = PrepareTransform(dev_ctx, dtype, x, options, out, run_move);
  gpu::RunTransform(dev_ctx, transform);
  *out = std::move(transform.out);
}

}  // namespace

template <typename T, typename Context>
void TransformKernel(const Context& dev_ctx, const DenseTensor& x, const TransformOptions& options,
                     DenseTensor* out) {
  TransformAny(dev_ctx, kDataTypeOf<T>, x, options, out);
}

}  // namespace phi

PD_REGISTER_KERNEL(transform, GPU, ALL_LAYOUT, phi::TransformKernel, PD_ALL_DATA_TYPES) {
  kernel->AcceptViews();
}
