#pragma once

#include "phi/infermeta/conv.h"

namespace phi::inline v1::onednn {

// A block of the matrix that has a row for each output pixel of the batch, and a column for each
// tap and channel of one group, in that order.
struct WindowBlock {
  int64_t first_row;
  int64_t rows;
  int64_t first_column;
  int64_t columns;
  int64_t group;
};

// Writes the block from the channels-last `x`. `stride` leaves a spare vector after each row.
void GatherWindows(const ConvProblem& problem, const float* x, const WindowBlock& block, float* out,
                   int64_t stride);

// Copies `rows` rows of `columns` floats, `stride` apart, and pads each with zeros to whole
// vectors.
void CopyRows(const float* from, int64_t stride, int64_t rows, int64_t columns, float* out);

}  // namespace phi::inline v1::onednn
