#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Normalises the dense `x` along its last axis, which `scale` and `bias` span. The outputs have
// their dims already; `out` may be `x` itself, and the other two may be null.
template <typename T, typename Context>
PHI_API void LayerNormKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& scale,
                             const DenseTensor& bias, float epsilon, DenseTensor* out,
                             DenseTensor* mean, DenseTensor* inverse_deviation);

}  // namespace phi
