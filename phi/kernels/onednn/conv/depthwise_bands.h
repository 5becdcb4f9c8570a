#pragma once

#include "phi/kernels/onednn/conv/epilogue.h"

namespace phi::inline v1::onednn {

inline constexpr int kBandRows = 7;
// Whole vectors are loaded, up to this many floats before and after a row, and then masked.
inline constexpr int64_t kRowMargin = 48;
// The most input rows that a band reads.
inline constexpr int64_t kMaxBandSpan = 19;

// A run of a channels-first depthwise convolution. Bands of output rows are counted through all
// of the planes.
struct DepthwiseBands {
  const ConvProblem* problem;
  int64_t begin;
  int64_t end;
  const float* x;
  const float* filters;
  const float* zeros;  // A row of padding, with its margins.
  float* spare_rows;   // Room for kMaxBandSpan rows, likewise.
};

void RunDepthwiseBands(const DepthwiseBands& bands, const Epilogue& epilogue);

}  // namespace phi::inline v1::onednn
