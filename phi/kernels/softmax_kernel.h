#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Softmax along the last axis of the dense `x`. `out` has its dims already, and may be `x` itself.
template <typename T, typename Context>
PHI_API void SoftmaxKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out);

}  // namespace phi
