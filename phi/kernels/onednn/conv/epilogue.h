#pragma once

#include <limits>

#include "phi/infermeta/conv.h"

namespace phi::inline v1::onednn {

// Floats in a vector of the instruction set that the kernels dispatch to.
int64_t VectorLanes();

// What happens to a sum while it is still in a register: clamp(sum + bias + addend).
struct FusedSteps {
  const float* bias = nullptr;    // One value for each channel, or null.
  const float* addend = nullptr;  // Laid out as the output, which it may be; or null.
  bool clamps = false;
  float low = 0;
  float high = std::numeric_limits<float>::infinity();
};

// Rows of a channels-last output. `offset` counts elements, and `stride` the channels of a pixel.
struct OutputBlock {
  int64_t offset;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

// A problem's bias, residual and activation, split into the steps that kernels fuse, and the rest,
// which is a second pass over a block that is still in the cache.
class Epilogue {
 public:
  Epilogue(const ConvProblem& problem, const void* bias, const void* residual, void* out);

  // For the output element at `offset`, which is of `channel`.
  FusedSteps FusedAt(int64_t offset, int64_t channel) const {
    FusedSteps steps = fused_;
    if (steps.bias != nullptr) steps.bias += channel;
    if (steps.addend != nullptr) steps.addend += offset;
    return steps;
  }
  float* out() const { return out_; }
  void Finish(const OutputBlock& block) const;

 private:
  FusedSteps fused_;
  Activation deferred_;
  const float* added_last_ = nullptr;
  float* out_;
};

}  // namespace phi::inline v1::onednn
