#pragma once

#include <cstdint>

namespace phi::inline v1::gpu {

// Turns the strides of nested axes, innermost first, into the steps that arguments.h describes.
class StepChain {
 public:
  // The product of the extents so far, which is the next axis's divisor.
  uint32_t inner() const { return inner_; }

  int64_t Next(int64_t extent, int64_t stride) {
    const int64_t step = stride - reach_;
    reach_ = extent * stride;
    inner_ *= extent;
    return step;
  }

 private:
  uint32_t inner_ = 1;
  int64_t reach_ = 0;
};

}  // namespace phi::inline v1::gpu
