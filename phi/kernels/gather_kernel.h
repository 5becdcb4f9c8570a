#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Takes the slices of the dense `x` along `axis` that the int64 `index` lists. Negative indices
// count from the end. `out` has the result's dims already.
template <typename Context>
PHI_API void GatherKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index,
                          int axis, DenseTensor* out);

}  // namespace phi
