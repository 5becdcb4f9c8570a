#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// A channels-first, pointwise problem of one group, whose images fill vectors well.
bool PlanarApplies(const ConvProblem& problem);

// For float32. It transposes nothing: each image is a matrix that the filter multiplies from the
// left.
std::unique_ptr<ConvPlan> PreparePlanar(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights);

}  // namespace phi::inline v1::onednn
