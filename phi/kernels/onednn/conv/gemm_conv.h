#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// Whether each output pixel reads the input pixel of the same index, and no other.
bool IsPointwise(const ConvProblem& problem);

// Any float32, channels-last convolution as a matrix product with packed weights. A 1×1 kernel
// reads its input in place; other windows are gathered a cache-sized block at a time.
std::unique_ptr<ConvPlan> PrepareGemm(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                      const ConvWeights& weights);

}  // namespace phi::inline v1::onednn
