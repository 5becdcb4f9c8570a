#pragma once

#include <vector>

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/window.h"

// Pooling of a dense `x` of shape [N, 1 to 3 spatial axes, C]. `out` has its dims already.
namespace phi {

template <typename T, typename Context>
PHI_API void MaxPoolKernel(const Context& dev_ctx, const DenseTensor& x,
                           const std::vector<WindowAxis>& window, DenseTensor* out);

// `count_padding` makes the padding count in the divisor. What ceil mode adds never does.
template <typename T, typename Context>
PHI_API void AveragePoolKernel(const Context& dev_ctx, const DenseTensor& x,
                               const std::vector<WindowAxis>& window, bool count_padding,
                               DenseTensor* out);

// Where in `x`, which has one channel, each window's first maximum lies, as a flat int64 index.
// `column_major` counts the spatial axes first to last.
template <typename T, typename Context>
PHI_API void MaxPoolIndicesKernel(const Context& dev_ctx, const DenseTensor& x,
                                  const std::vector<WindowAxis>& window, bool column_major,
                                  DenseTensor* out);

}  // namespace phi
