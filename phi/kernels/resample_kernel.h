#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Slice i of `out` along `axis` is the sum over t of weights[i, t] times slice index[i, t] of the
// dense `x`. It is `fill` where all of its weights are 0. `out` has the result's dims already.
template <typename T, typename Context>
PHI_API void ResampleKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index,
                            const DenseTensor& weights, int axis, float fill, DenseTensor* out);

}  // namespace phi
