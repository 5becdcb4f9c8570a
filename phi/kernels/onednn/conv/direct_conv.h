#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// Whether oneDNN has fast code for the dtype on this CPU, and the problem fits its 32-bit fields.
bool DirectApplies(const ConvProblem& problem);

// oneDNN's own convolution, for a channels-last problem.
std::unique_ptr<ConvPlan> PrepareDirect(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights);

}  // namespace phi::inline v1::onednn
