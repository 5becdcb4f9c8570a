#include "phi/kernels/resample_kernel.h"

#include <algorithm>
#include <vector>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {

template <typename T, typename Context>
void ResampleKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index,
                    const DenseTensor& weights, int axis, float fill, DenseTensor* out) {
  const cpu::AxisSplit split(x.dims(), axis);
  const int64_t* indices = index.data<int64_t>();
  const auto inside = [&](int64_t slice) { return slice >= 0 && slice < split.extent; };
  PADDLE_ENFORCE(index.dims().size() == 2 && index.dims() == weights.dims() &&
                     std::all_of(indices, indices + index.numel(), inside),
                 errors::InvalidArgument("resample: the tables do not fit shape %s", x.dims()));
  const int64_t slices = index.dims()[0];
  const int64_t taps = index.dims()[1];
  const T* from = x.data<T>();
  const T* factors = weights.data<T>();
  T* to = cpu::AllocDense<T>(dev_ctx, split.outer * slices * split.inner, out);
  const cpu::VectorMath& math = cpu::GetVectorMath();

  cpu::ParallelRows(dev_ctx, split.outer * slices, split.inner, [&](int64_t begin, int64_t end) {
    std::vector<const T*> rows(taps);
    std::vector<T> used(taps);
    int64_t slice = begin % slices;
    const T* plane = from + begin / slices * split.extent * split.inner;
    for (T* row = to + begin * split.inner; begin < end; ++begin, row += split.inner) {
      // A tap without weight is left out, so that an infinity there does not spread.
      int64_t count = 0;
      for (int64_t tap = slice * taps; tap < (slice + 1) * taps; ++tap) {
        rows[count] = plane + indices[tap] * split.inner;
        used[count] = factors[tap];
        count += factors[tap] != 0;
      }
      if (count == 0) {
        std::fill_n(row, split.inner, fill);
      } else if (split.inner == 1) {
        *row = 0;
        for (int64_t tap = 0; tap < count; ++tap) *row += *rows[tap] * used[tap];
      } else {
        math.weighted_sum(rows.data(), used.data(), count, split.inner, row);
      }
      if (++slice < slices) continue;
      slice = 0;
      plane += split.extent * split.inner;
    }
  });
}

}  // namespace phi

PD_REGISTER_KERNEL(resample, CPU, ALL_LAYOUT, phi::ResampleKernel, float) {
  kernel->InputAt(1).SetDataType(phi::DataType::INT64);
}
