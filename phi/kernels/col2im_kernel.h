#pragma once

#include <optional>
#include <vector>

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/window.h"

namespace phi {

// The second half of a transposed convolution: adds up overlapping windows, and the bias.
// `columns` is dense [N, windows, groups, taps, C / groups], and `out`, which has its dims already,
// is [N, spatial axes, C]. `window` is that of the forward convolution, whose input `out` is.
template <typename T, typename Context>
PHI_API void Col2ImKernel(const Context& dev_ctx, const DenseTensor& columns,
                          const std::optional<DenseTensor>& bias,
                          const std::vector<WindowAxis>& window, DenseTensor* out);

}  // namespace phi
