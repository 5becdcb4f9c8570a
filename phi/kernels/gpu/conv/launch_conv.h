#pragma once

#include <memory>

#include "phi/backends/gpu/gpu_context.h"
#include "phi/kernels/conv/conv_plan.h"
#include "phi/kernels/gpu/conv/arguments.h"

namespace phi::inline v1::gpu {

// Whether the kernels' 32-bit indices reach over one image. A batch may be of any size.
bool FitsIndices(const ConvProblem& problem);

// How many blocks `method` takes for some images.
int64_t CountBlocks(const ConvProblem& problem, ConvMethod method, int64_t images);

// The filter, seen as [O, C / groups, taps], with its axes in another order.
std::shared_ptr<const void> PackFilter(const GPUContext& dev_ctx, const ConvProblem& problem,
                                       const ConvWeights& weights, const std::vector<int>& order);

// Throws unless the buffers' addresses suit their dtype.
void CheckAligned(const ConvProblem& problem, const ConvBuffers& buffers, const void* bias);

// `filter` is packed in the order (2, 1, 0). ConvMethod::kFinish needs none.
void LaunchConv(const GPUContext& dev_ctx, const ConvProblem& problem, ConvMethod method,
                const void* filter, const void* bias, const ConvBuffers& buffers);

}  // namespace phi::inline v1::gpu
