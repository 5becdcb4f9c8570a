#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// The mean of the dense `x`, or of its squares, along `axis`. `out` has the result's dims already.
template <typename T, typename Context>
PHI_API void MeanKernel(const Context& dev_ctx, const DenseTensor& x, int axis, bool of_squares,
                        DenseTensor* out);

}  // namespace phi
