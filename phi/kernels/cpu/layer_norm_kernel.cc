#include "phi/kernels/layer_norm_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {

template <typename T, typename Context>
void LayerNormKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& scale,
                     const DenseTensor& bias, float epsilon, DenseTensor* out, DenseTensor* mean,
                     DenseTensor* inverse_deviation) {
  const cpu::AxisSplit split(x.dims(), x.dims().size() - 1);
  PADDLE_ENFORCE(scale.numel() == split.extent && bias.numel() == split.extent,
                 errors::InvalidArgument("layer_norm: scale %s and bias %s do not fit shape %s",
                                         scale.dims(), bias.dims(), x.dims()));
  const auto statistic = [&](DenseTensor* tensor) {
    return tensor != nullptr ? cpu::AllocDense<T>(dev_ctx, split.outer, tensor) : nullptr;
  };
  const T* from = x.data<T>();
  T* to = cpu::AllocDense<T>(dev_ctx, x.numel(), out);
  T* means = statistic(mean);
  T* inverses = statistic(inverse_deviation);
  cpu::ParallelRows(dev_ctx, split.outer, split.extent, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t at = row * split.extent;
      const cpu::Moments moments = cpu::GetVectorMath().normalize(
          from + at, scale.data<T>(), bias.data<T>(), epsilon, split.extent, to + at);
      if (means != nullptr) means[row] = moments.mean;
      if (inverses != nullptr) inverses[row] = moments.inverse_deviation;
    }
  });
}

}  // namespace phi

PD_REGISTER_KERNEL(layer_norm, CPU, ALL_LAYOUT, phi::LayerNormKernel, float) {}
