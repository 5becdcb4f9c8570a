#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Copies `x` from the layout of its tag into `dst_layout`, and tags `out` so.
template <typename Context>
PHI_API void TransferLayoutKernel(const Context& dev_ctx, const DenseTensor& x,
                                  DataLayout dst_layout, DenseTensor* out);

}  // namespace phi
