#pragma once

#include <string_view>

#include "phi/api/items.h"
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

// The same in two steps, for a caller that allocates the result itself, with the spec's `out_dims`.
PHI_API RearrangeSpec PlanRearrange(const DDim& x_dims, std::string_view pattern,
                                    const AxisExtents& extents);
PHI_API void RearrangeItems(const DeviceContext& dev_ctx, const Items& x, const RearrangeSpec& spec,
                            const Items& out);

// The same items, with the axes that a side of the pattern splits them into.
Items SplitItems(Items items, const SplitShape& shape);

}  // namespace phi::inline v1
