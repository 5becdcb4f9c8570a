#pragma once

#include "phi/api/items.h"
#include "phi/infermeta/transform.h"

// Transform for the front ends, which allocate the result themselves.
namespace phi::inline v1 {

// Whether the options cast or scale items of `dtype`, which must then be native numbers.
PHI_API bool NeedsNumbers(DataType dtype, const TransformOptions& options);

// Checks the options against `x`, and returns the shape of the result. Its dtype is
// `options.dtype`, or where that is undefined the items' own.
PHI_API DDim TransformedDims(const Items& x, const TransformOptions& options);

// Items that only move may be of any kind.
PHI_API void TransformItems(const DeviceContext& dev_ctx, const Items& x,
                            const TransformOptions& options, const Items& out);

}  // namespace phi::inline v1
