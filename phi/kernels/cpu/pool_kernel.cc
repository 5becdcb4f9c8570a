#include "phi/kernels/pool_kernel.h"

#include <algorithm>
#include <ranges>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/taps.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {
namespace {

// How many taps of the window at `position` lie before the input's index `limit`.
int64_t TapsBefore(const WindowAxis& axis, int64_t position, int64_t limit) {
  const int64_t room = limit - (position * axis.stride - axis.before);
  return room <= 0 ? 0 : std::min(CeilDiv(room, axis.dilation), axis.kernel);
}

std::vector<cpu::AxisTaps> TapsOf(const DenseTensor& x, const std::vector<WindowAxis>& window) {
  std::vector<cpu::AxisTaps> axes(window.size());
  const DDim strides = DenseStrides(x.dims());
  for (int index = 0; const WindowAxis& axis : window) {
    cpu::AxisTaps& taps = axes[index++];
    PADDLE_ENFORCE(x.dims().size() == std::ssize(window) + 2 && x.dims()[index] == axis.input,
                   errors::InvalidArgument("pool: the window does not fit shape %s", x.dims()));
    for (int64_t position = 0; position < axis.output; ++position) {
      const int64_t end = TapsBefore(axis, position, axis.input);
      for (int64_t tap = TapsBefore(axis, position, 0); tap < end; ++tap) {
        taps.Add((position * axis.stride - axis.before + tap * axis.dilation) * strides[index]);
      }
      taps.EndPosition();
    }
  }
  return axes;
}

template <typename T>
T* AllocPooled(const CPUContext& dev_ctx, const DenseTensor& x,
               const std::vector<WindowAxis>& window, DenseTensor* out) {
  int64_t numel = x.dims().at(0) * x.dims().back();
  for (const WindowAxis& axis : window) numel *= axis.output;
  return cpu::AllocDense<T>(dev_ctx, numel, out);
}

}  // namespace

template <typename T, typename Context>
void MaxPoolKernel(const Context& dev_ctx, const DenseTensor& x,
                   const std::vector<WindowAxis>& window, DenseTensor* out) {
  T* to = AllocPooled<T>(dev_ctx, x, window, out);
  const int64_t channels = x.dims().back();
  const auto maximum = cpu::GetVectorMath().maximum;
  cpu::ForEachPixel(dev_ctx, x, TapsOf(x, window), channels, [&](const cpu::Pixel& pixel) {
    maximum(pixel.rows, pixel.count, channels, to + pixel.number * channels);
  });
}

template <typename T, typename Context>
void AveragePoolKernel(const Context& dev_ctx, const DenseTensor& x,
                       const std::vector<WindowAxis>& window, bool count_padding,
                       DenseTensor* out) {
  T* to = AllocPooled<T>(dev_ctx, x, window, out);
  const int64_t channels = x.dims().back();
  const auto sum_rows = cpu::GetVectorMath().sum_rows;
  cpu::ForEachPixel(dev_ctx, x, TapsOf(x, window), channels, [&](const cpu::Pixel& pixel) {
    int64_t divisor = count_padding ? 1 : pixel.count;
    for (size_t index = 0; count_padding && index < window.size(); ++index) {
      const WindowAxis& axis = window[index];
      divisor *= TapsBefore(axis, pixel.position[index], axis.input + axis.after);
    }
    const T scale = 1 / static_cast<T>(std::max<int64_t>(divisor, 1));
    sum_rows(pixel.rows, pixel.count, channels, scale, to + pixel.number * channels);
  });
}

template <typename T, typename Context>
void MaxPoolIndicesKernel(const Context& dev_ctx, const DenseTensor& x,
                          const std::vector<WindowAxis>& window, bool column_major,
                          DenseTensor* out) {
  auto* to = AllocPooled<int64_t>(dev_ctx, x, window, out);
  PADDLE_ENFORCE_EQ(x.dims().back(), 1,
                    errors::InvalidArgument("max_pool_indices: x must have one channel"));
  cpu::ForEachPixel(dev_ctx, x, TapsOf(x, window), 1, [&](const cpu::Pixel& pixel) {
    const auto less = [](const T* a, const T* b) { return *a < *b; };
    int64_t& index = to[pixel.number] = -1;
    if (pixel.count == 0) return;
    index = *std::max_element(pixel.rows, pixel.rows + pixel.count, less) - x.data<T>();
    if (!column_major) return;
    int64_t within = 0;
    for (const WindowAxis& axis : std::views::reverse(window)) {
      within = within * axis.input + index % axis.input;
      index /= axis.input;
    }
    index = index * (x.numel() / x.dims()[0]) + within;
  });
}

}  // namespace phi

PD_REGISTER_KERNEL(max_pool, CPU, ALL_LAYOUT, phi::MaxPoolKernel, float) {}
PD_REGISTER_KERNEL(average_pool, CPU, ALL_LAYOUT, phi::AveragePoolKernel, float) {}
PD_REGISTER_KERNEL(max_pool_indices, CPU, ALL_LAYOUT, phi::MaxPoolIndicesKernel, float) {
  kernel->OutputAt(0).SetDataType(phi::DataType::INT64);
}
