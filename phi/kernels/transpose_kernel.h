#pragma once

#include <vector>

#include "phi/core/dense_tensor.h"

namespace phi {

// Axis i of `out` is axis `axis[i]` of `x`; negative axes count from the end. The kernel infers
// `out`'s shape, and allocates it if it has no storage. Bits are moved, never converted.
template <typename T, typename Context>
PHI_API void TransposeKernel(const Context& dev_ctx, const DenseTensor& x,
                             const std::vector<int>& axis, DenseTensor* out);

}  // namespace phi
