#include "phi/kernels/mean_kernel.h"

#include <algorithm>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {
namespace {

// Long axes are summed in pieces, and the pieces again: that spreads the work and bounds the
// rounding error. The pieces do not depend on the threads, so neither does the result.
void ScaledSum(const CPUContext& dev_ctx, const float* x, cpu::AxisSplit split, bool squares,
               float scale, float* out) {
  constexpr int64_t kLeastPiece = 32;
  const int64_t piece = std::max(kLeastPiece, cpu::kTaskElements / split.inner);
  const int64_t pieces = std::max<int64_t>(CeilDiv(split.extent, piece), 1);
  const int64_t sums = split.outer * pieces;
  const std::shared_ptr<void> scratch =
      pieces > 1 ? dev_ctx.AllocBytes(sums * split.inner * SizeOf(DataType::FLOAT32)) : nullptr;
  float* const to = pieces > 1 ? static_cast<float*>(scratch.get()) : out;
  const float factor = pieces > 1 ? 1 : scale;
  const cpu::VectorMath& math = cpu::GetVectorMath();

  const int64_t cost = std::min(piece, split.extent) * split.inner;
  cpu::ParallelRows(dev_ctx, sums, cost, [&](int64_t begin, int64_t end) {
    for (int64_t sum = begin; sum < end; ++sum) {
      const int64_t first = split.extent * (sum % pieces) / pieces;
      const int64_t rows = split.extent * (sum % pieces + 1) / pieces - first;
      const float* from = x + (sum / pieces * split.extent + first) * split.inner;
      if (split.inner == 1) {
        to[sum] = math.sum(from, rows, squares) * factor;
      } else {
        math.sum_columns(from, rows, split.inner, squares, factor, to + sum * split.inner);
      }
    }
  });
  split.extent = pieces;
  if (pieces > 1) ScaledSum(dev_ctx, to, split, false, scale, out);
}

}  // namespace

template <typename T, typename Context>
void MeanKernel(const Context& dev_ctx, const DenseTensor& x, int axis, bool of_squares,
                DenseTensor* out) {
  const cpu::AxisSplit split(x.dims(), axis);
  T* means = cpu::AllocDense<T>(dev_ctx, split.outer * split.inner, out);
  if (out->numel() == 0) return;
  ScaledSum(dev_ctx, x.data<T>(), split, of_squares, 1 / static_cast<T>(split.extent), means);
}

}  // namespace phi

PD_REGISTER_KERNEL(mean, CPU, ALL_LAYOUT, phi::MeanKernel, float) {}
