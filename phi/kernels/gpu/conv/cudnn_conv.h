#pragma once

#include <vector>

#include "phi/backends/gpu/gpu_context.h"
#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::gpu {

// Appends those of cuDNN's forward algorithms that can run `problem`, if cuDNN is installed.
void AddCudnnAlgorithms(const GPUContext& dev_ctx, const ConvProblem& problem,
                        std::vector<ConvAlgorithm>* algorithms);

}  // namespace phi::inline v1::gpu
