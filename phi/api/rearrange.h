#pragma once

#include <string_view>

#include "phi/core/device_context.h"
#include "phi/infermeta/rearrange.h"

namespace phi::inline v1 {

// Splits, permutes and merges axes by a pattern in einops' grammar, as one transpose:
//
//   Rearrange(x, "b (h p) w -> b h (w p)", {{"p", 2}});
PHI_API DenseTensor Rearrange(const DenseTensor& x, std::string_view pattern,
                              const AxisExtents& extents = {});

// Runs on the context's back end, under Transpose's rules for `out`. On an error `out` is as it
// was.
PHI_API void Rearrange(const DeviceContext& dev_ctx, const DenseTensor& x, std::string_view pattern,
                       const AxisExtents& extents, DenseTensor* out);

}  // namespace phi::inline v1
