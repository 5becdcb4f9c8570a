#pragma once

#include <vector>

#include "phi/kernels/cpu/inplace/steps.h"

namespace phi::inline v1::cpu {

// One side's chunks: `block` indices of `axis`, and all of each axis inside it on that side.
struct Cut {
  int axis;
  int64_t block;

  friend bool operator==(const Cut& a, const Cut& b) = default;
};

// The cuts worth trying on the side that `stride` names: between axes, and within them at sizes
// that double, each with as little left over as can be.
std::vector<Cut> ListCuts(const Move& normal, int64_t MoveAxis::* stride,
                          const InPlaceLimits& limits);

// The passes that two cuts call for, on one thread.
InPlaceSteps StepsForCuts(const Move& normal, Cut src_cut, Cut dst_cut);

}  // namespace phi::inline v1::cpu
