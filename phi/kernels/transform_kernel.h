#pragma once

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/transform.h"

namespace phi {

// out = alpha * x + shift + beta * out, between two layout strings. T is the dtype of `x`. The
// kernel infers `out`'s shape, and allocates it if it has no storage. Both may be any views, and
// may overlap. With no cast and no arithmetic, bits are moved, never converted.
template <typename T, typename Context>
PHI_API void TransformKernel(const Context& dev_ctx, const DenseTensor& x,
                             const TransformOptions& options, DenseTensor* out);

}  // namespace phi
