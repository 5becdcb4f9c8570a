#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::cpu {

// The portable convolution, for float and double: windows are gathered a bounded tile at a time,
// and multiplied with the filter as it lies.
template <typename T>
std::unique_ptr<ConvPlan> PrepareIm2col(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights);

}  // namespace phi::inline v1::cpu
