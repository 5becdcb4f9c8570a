#pragma once

#include "phi/core/function_ref.h"
#include "phi/kernels/onednn/conv/epilogue.h"

namespace phi::inline v1::onednn {

// The outputs of one tile: `side` (2 or 4) along the height and the width, and `depth` slices of
// them. A depth of 1 stands for a kernel that has no depth either.
struct TileShape {
  int side;
  int depth;

  // Both the inputs of a tile and the points that it is evaluated at.
  constexpr int points_across() const { return side + 2; }
  constexpr int points_deep() const { return depth == 1 ? 1 : depth + 2; }
  constexpr int points() const { return points_deep() * points_across() * points_across(); }
};

inline constexpr int kMaxTilePoints = TileShape{4, 4}.points();

// In these transforms each point holds a row of channels, padded to whole vectors, and rows are
// `point_stride` floats apart.

// `taps` has 9 or 27 such rows of `size` floats, one after another.
void TransformFilter(TileShape shape, const float* taps, int64_t size, float* points,
                     int64_t point_stride);

// `pixels` has the address of each of the tile's inputs, in C order.
void TransformInput(TileShape shape, const float* const* pixels, int64_t channels, float* points,
                    int64_t point_stride);

// Where a tile's outputs go.
struct OutputTile {
  int64_t offset;  // Of its first pixel and channel.
  int64_t first_channel;
  int64_t channels;
  int64_t extents[3];  // Less than the tile's at the edges of the image.
  int64_t strides[3];
  // The plain sum of one output: slice, row, column and channel, counted from the tile's first.
  // The transforms spread a NaN or an infinity over the tile, so such sums are taken again.
  FunctionRef<float(int64_t, int64_t, int64_t, int64_t)> plain_sum;
};

void TransformOutput(TileShape shape, const float* points, int64_t point_stride,
                     const OutputTile& tile, const Epilogue& epilogue);

}  // namespace phi::inline v1::onednn
