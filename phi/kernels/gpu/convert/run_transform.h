#pragma once

#include "phi/backends/gpu/gpu_context.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi::inline v1::gpu {

// Queues a transform on the context's stream. Plans are cached.
void RunTransform(const GPUContext& dev_ctx, BoundTransform& transform);

}  // namespace phi::inline v1::gpu
