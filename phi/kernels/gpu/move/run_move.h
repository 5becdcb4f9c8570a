#pragma once

#include "phi/kernels/gpu/move/move_plan.h"

namespace phi::inline v1::gpu {

// Queues any move on the context's stream. Source and destination may overlap, which costs a
// buffer of the move's size.
PHI_API void RunMove(const GPUContext& dev_ctx, const Move& move, const void* src, void* dst);

// Queues zeros for the destination of a move.
void RunFill(const GPUContext& dev_ctx, const Move& move, void* dst);

// The cached plan that RunMove settles on for buffers that do not overlap, by the context's policy.
// Measuring one runs the move, and waits for the stream.
PHI_API MovePlan PlanMove(const GPUContext& dev_ctx, const Move& move, const void* src, void* dst);

}  // namespace phi::inline v1::gpu
