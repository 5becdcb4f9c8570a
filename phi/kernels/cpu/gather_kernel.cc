#include "phi/kernels/gather_kernel.h"

#include <cstring>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"

namespace phi {

template <typename Context>
void GatherKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index, int axis,
                  DenseTensor* out) {
  const cpu::AxisSplit split(x.dims(), axis);
  const int64_t* indices = index.data<int64_t>();
  const int64_t count = index.numel();
  for (int64_t at = 0; at < count; ++at) {
    PADDLE_ENFORCE(indices[at] >= -split.extent && indices[at] < split.extent,
                   errors::InvalidArgument("index %d is outside an axis of extent %d", indices[at],
                                           split.extent));
  }
  const int64_t rows = split.outer * count;
  const int64_t bytes = split.inner * SizeOf(x.dtype());
  const auto* from = static_cast<const std::byte*>(x.data());
  auto* to = static_cast<std::byte*>(cpu::AllocDense(dev_ctx, x.dtype(), rows * split.inner, out));
  if (bytes == 0) return;
  cpu::ParallelRows(dev_ctx, rows, split.inner, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t slice = indices[row % count];
      const int64_t source = row / count * split.extent + slice + (slice < 0 ? split.extent : 0);
      std::memcpy(to + row * bytes, from + source * bytes, bytes);
    }
  });
}

template void GatherKernel(const CPUContext&, const DenseTensor&, const DenseTensor&, int,
                           DenseTensor*);

}  // namespace phi

PD_REGISTER_KERNEL_FOR_ALL_DTYPE(gather, CPU, ALL_LAYOUT, phi::GatherKernel<phi::CPUContext>) {
  kernel->InputAt(1).SetDataType(phi::DataType::INT64);
}
