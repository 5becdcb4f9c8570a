#pragma once

#include <cstdint>
#include <vector>

#include "phi/backends/onednn/onednn_context.h"

namespace phi::inline v1::funcs {

// The strides, one for each axis of `dims`, under which a copy of a tensor is its transpose by
// `axis`, dense and in C order.
PHI_API std::vector<int64_t> FakeTransposeStrides(const std::vector<int64_t>& dims,
                                                  const std::vector<int>& axis);

// The plain tensor `x` in oneDNN's layout: its dims are in NCHW order, and it remembers the tag of
// `x` as the layout that its user sees. With a `channel_block` of 4, 8 or 16 the channels are
// blocked, and padded with zeros. With none, a dense `x` shares its storage with the result.
PHI_API DenseTensor ToOneDNNLayout(const OneDNNContext& dev_ctx, const DenseTensor& x,
                                   int channel_block = 0);

// Writes `x`, which is in oneDNN's layout, into `out` as a plain tensor: channels first or last as
// `layout` says, or with ALL_LAYOUT as its user sees it. `out` follows Transpose's rules.
PHI_API void FromOneDNNLayout(const OneDNNContext& dev_ctx, const DenseTensor& x, DataLayout layout,
                              DenseTensor* out);

// The same, and transposed: `axis` indexes the axes that `x` has in `layout`.
PHI_API void FromOneDNNLayout(const OneDNNContext& dev_ctx, const DenseTensor& x, DataLayout layout,
                              const std::vector<int>& axis, DenseTensor* out);

// The layout that the user of `x` sees, and the dims that it has there. Both take plain tensors
// too.
PHI_API DataLayout UserLayout(const DenseTensor& x);
PHI_API DDim UserDims(const DenseTensor& x);

}  // namespace phi::inline v1::funcs
