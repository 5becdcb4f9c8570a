#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/integer_math.h"

// How the arithmetic kernels cut their tensors into rows, and the rows into tasks.
namespace phi::inline v1::cpu {

// Elements in one task: enough to pay for its dispatch, and few enough to stay in the L1 cache.
inline constexpr int64_t kTaskElements = 4096;

// A dense tensor as [outer, extent, inner] around one axis.
struct AxisSplit {
  AxisSplit(const DDim& dims, int axis) : extent(dims.at(axis)) {
    for (int other = 0; other < axis; ++other) outer *= dims[other];
    for (int other = axis + 1; other < dims.size(); ++other) inner *= dims[other];
  }

  int64_t outer = 1;
  int64_t extent;
  int64_t inner = 1;
};

// Calls body(begin, end) on runs of the `rows` rows, each of which costs `row_elements`.
inline void ParallelRows(const CPUContext& dev_ctx, int64_t rows, int64_t row_elements,
                         FunctionRef<void(int64_t, int64_t)> body) {
  const int64_t run = CeilDiv(kTaskElements, std::max<int64_t>(row_elements, 1));
  dev_ctx.ParallelFor(CeilDiv(rows, run), [&](int64_t task, int) {
    body(task * run, std::min(rows, (task + 1) * run));
  });
}

// The storage of the dense `out`, whose shape rule must have given it `numel` elements.
inline void* AllocDense(const CPUContext& dev_ctx, DataType dtype, int64_t numel,
                        DenseTensor* out) {
  PADDLE_ENFORCE(out->numel() == numel && out->is_contiguous(),
                 errors::InvalidArgument("out has shape %s, but must be dense with %d elements",
                                         out->dims(), numel));
  return dev_ctx.Alloc(out, dtype);
}

template <typename T>
T* AllocDense(const CPUContext& dev_ctx, int64_t numel, DenseTensor* out) {
  return static_cast<T*>(AllocDense(dev_ctx, kDataTypeOf<T>, numel, out));
}

}  // namespace phi::inline v1::cpu
