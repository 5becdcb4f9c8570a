#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// One filter for each channel, 3, 5 or 7 wide, at a stride of 1 or 2 along the width.
bool DepthwiseApplies(const ConvProblem& problem);

// For a float32, channels-last problem.
std::unique_ptr<ConvPlan> PrepareDepthwise(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                           const ConvWeights& weights);

}  // namespace phi::inline v1::onednn
