#pragma once

#include <ostream>
#include <vector>

#include "phi/kernels/permute/prepare_transform.h"

namespace phi::inline v1 {

// Blocks that do not divide each other, and channel orders with no pattern, cost a move for each
// evenly spaced run. A transform that needs more than this is refused.
inline constexpr int64_t kMaxTransformSteps = 1 << 16;

// A MoveAxis that also steps through the coefficients.
struct TransformAxis {
  int64_t extent;
  int64_t src_stride;
  int64_t dst_stride;
  int64_t channel_stride = 0;  // 0 unless the arithmetic is per channel.
  int64_t padding = 0;  // With Padding::kAttached: this many more indices are written as zeros.
};

// A Move between two dtypes. The element at an index takes the coefficients of the channel
// first_channel + Σ index·channel_stride. The axes are as MergeAxes leaves them.
struct PHI_API TransformMove {
  // The same without arithmetic or padding, for elements of `width` bytes.
  Move AsMove(int64_t width) const;

  std::vector<TransformAxis> axes;
  int64_t src_offset = 0;
  int64_t dst_offset = 0;
  int64_t first_channel = 0;
};

// Together the steps write each element of the result once, so they may run in any order.
struct TransformSteps {
  // Normalised moves out of `width` zero bytes: their source offset and strides are 0.
  std::vector<Move> fills;
  std::vector<TransformMove> moves;
};

// Whether the zeros of the innermost padded axis are fills, or are left to the moves beside them,
// for a back end that can then write whole blocks. Attached, a move has at most one axis with
// padding, which may have extent 1 and a negative destination stride.
enum class Padding { kFilled, kAttached };

// Pure: it looks at shapes, strides and dtypes alone.
PHI_API TransformSteps LowerTransform(const BoundTransform& transform,
                                      Padding padding = Padding::kFilled);

PHI_API std::ostream& operator<<(std::ostream& os, const TransformSteps& steps);

}  // namespace phi::inline v1
