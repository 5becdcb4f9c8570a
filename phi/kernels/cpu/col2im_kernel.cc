#include "phi/kernels/col2im_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/taps.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {

// Each pixel gathers from the windows that cover it, so that no two threads add to one element.
template <typename T, typename Context>
void Col2ImKernel(const Context& dev_ctx, const DenseTensor& columns,
                  const std::optional<DenseTensor>& bias, const std::vector<WindowAxis>& window,
                  DenseTensor* out) {
  const int64_t groups = columns.dims().at(2);
  const int64_t width = columns.dims().at(4);
  const int64_t group_stride = columns.dims()[3] * width;
  std::vector<cpu::AxisTaps> axes(window.size());
  int64_t window_stride = groups * group_stride;
  int64_t tap_stride = width;
  int64_t numel = columns.dims()[0] * groups * width;
  for (size_t index = window.size(); index-- > 0;) {
    const WindowAxis& axis = window[index];
    for (int64_t position = 0; position < axis.input; ++position) {
      for (int64_t tap = 0; tap < axis.kernel; ++tap) {
        const int64_t start = position + axis.before - tap * axis.dilation;
        if (start < 0 || start % axis.stride != 0 || start / axis.stride >= axis.output) continue;
        axes[index].Add(start / axis.stride * window_stride + tap * tap_stride);
      }
      axes[index].EndPosition();
    }
    window_stride *= axis.output;
    tap_stride *= axis.kernel;
    numel *= axis.input;
  }
  PADDLE_ENFORCE(tap_stride == group_stride &&
                     window_stride * columns.dims()[0] == columns.numel() &&
                     (!bias || bias->numel() == groups * width),
                 errors::InvalidArgument("col2im: the window or the bias does not fit shape %s",
                                         columns.dims()));

  T* to = cpu::AllocDense<T>(dev_ctx, numel, out);
  const T* shift = bias ? bias->data<T>() : nullptr;
  const auto sum_rows = cpu::GetVectorMath().sum_rows;
  cpu::ForEachPixel(dev_ctx, columns, axes, groups * width, [&](const cpu::Pixel& pixel) {
    for (int64_t group = 0; group < groups; ++group) {
      for (int64_t row = 0; row < pixel.count && group > 0; ++row) pixel.rows[row] += group_stride;
      if (bias) pixel.rows[pixel.count] = shift + group * width;
      sum_rows(pixel.rows, pixel.count + (bias ? 1 : 0), width, 1,
               to + (pixel.number * groups + group) * width);
    }
  });
}

}  // namespace phi

PD_REGISTER_KERNEL(col2im, CPU, ALL_LAYOUT, phi::Col2ImKernel, float) {}
