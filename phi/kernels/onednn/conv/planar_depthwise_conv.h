#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// A channels-first, 2-D depthwise problem with one stride, and less padding than the kernel's size.
bool PlanarDepthwiseApplies(const ConvProblem& problem);

// For float32. It transposes nothing: vectors run along the rows of each plane.
std::unique_ptr<ConvPlan> PreparePlanarDepthwise(const DeviceContext& dev_ctx,
                                                 const ConvProblem& problem,
                                                 const ConvWeights& weights);

}  // namespace phi::inline v1::onednn
