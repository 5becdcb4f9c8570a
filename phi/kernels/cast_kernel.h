#pragma once

#include "phi/core/dense_tensor.h"

namespace phi {

// Converts the dense `x` into `out`, which has its dims already. A float becomes an integer by
// dropping its fraction; past the range of int64 it saturates, and NaN becomes 0.
template <typename T, typename Context>
PHI_API void CastKernel(const Context& dev_ctx, const DenseTensor& x, DataType out_dtype,
                        DenseTensor* out);

}  // namespace phi
