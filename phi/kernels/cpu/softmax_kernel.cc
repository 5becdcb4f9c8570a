#include "phi/kernels/softmax_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {

template <typename T, typename Context>
void SoftmaxKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  const cpu::AxisSplit split(x.dims(), x.dims().size() - 1);
  const T* from = x.data<T>();
  T* to = cpu::AllocDense<T>(dev_ctx, x.numel(), out);
  if (x.numel() == 0) return;
  cpu::ParallelRows(dev_ctx, split.outer, split.extent, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * split.extent; at < end * split.extent; at += split.extent) {
      cpu::GetVectorMath().softmax(from + at, split.extent, to + at);
    }
  });
}

}  // namespace phi

PD_REGISTER_KERNEL(softmax, CPU, ALL_LAYOUT, phi::SoftmaxKernel, float) {}
