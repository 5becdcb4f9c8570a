#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Products of the last two axes; the others broadcast. `x` and `y` are dense and have the rank of
// `out`, which has the result's dims already.
template <typename T, typename Context>
PHI_API void MatmulKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& y,
                          bool transpose_x, bool transpose_y, DenseTensor* out);

}  // namespace phi
