#pragma once

#include "phi/kernels/onednn/conv/epilogue.h"

namespace phi::inline v1::onednn {

// The most input lines that one output line may read: the kernel's depth times its height.
inline constexpr int64_t kMaxDepthwiseLines = 49;

// One line of a depthwise convolution's output.
struct DepthwiseLine {
  WindowAxis width;
  int64_t channels;
  // The input lines that lie outside the padding, and where each one's taps start in a panel.
  int64_t count;
  const float* inputs[kMaxDepthwiseLines];
  int64_t taps[kMaxDepthwiseLines];
  // A panel [taps][lanes] for each vector of channels.
  const float* panels;
  int64_t panel_size;
  const float* zeros;  // One pixel of padding.
  // The input lines that the next output line adds, to be fetched meanwhile.
  const float* upcoming;
  int64_t upcoming_lines;
  int64_t offset;  // In the output.
};

// Whether there is a kernel for this window.
bool HasDepthwiseKernel(const WindowAxis& width);

void RunDepthwiseLine(const DepthwiseLine& line, const Epilogue& epilogue);

}  // namespace phi::inline v1::onednn
