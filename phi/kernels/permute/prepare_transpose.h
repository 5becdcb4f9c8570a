#pragma once

#include <memory>
#include <vector>

#include "phi/core/device_context.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1 {

// A move with its two buffers.
struct BoundMove {
  Move move;
  const void* src;
  void* dst;
  std::shared_ptr<void> src_holder;  // Set where `out` was `x` itself, and may have let go of it.
};

// What every back end's transpose of strided tensors starts with: checks `x`, infers and
// allocates `out`, and describes the move. On an error `out` is as it was.
PHI_API BoundMove PrepareTranspose(const DeviceContext& dev_ctx, DataType dtype,
                                   const DenseTensor& x, const std::vector<int>& axis,
                                   DenseTensor* out);

}  // namespace phi::inline v1
