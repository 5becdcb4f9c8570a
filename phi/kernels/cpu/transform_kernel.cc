#include "phi/kernels/transform_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/convert/run_transform.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi {
namespace {

void TransformAny(const CPUContext& dev_ctx, DataType dtype, const DenseTensor& x,
                  const TransformOptions& options, DenseTensor* out) {
  const auto run_move = [&](const Move& move, const void* src, void* dst) {
    cpu::RunMove(dev_ctx, move, src, dst);
  };
  BoundTransform transform = PrepareTransform(dev_ctx, dtype, x, options, out, run_move);
  cpu::RunTransform(dev_ctx, transform);
  *out = std::move(transform.out);
}

}  // namespace

template <typename T, typename Context>
void TransformKernel(const Context& dev_ctx, const DenseTensor& x, const TransformOptions& options,
                     DenseTensor* out) {
  TransformAny(dev_ctx, kDataTypeOf<T>, x, options, out);
}

}  // namespace phi

PD_REGISTER_KERNEL(transform, CPU, ALL_LAYOUT, phi::TransformKernel, PD_ALL_DATA_TYPES) {
  kernel->AcceptViews();
}
