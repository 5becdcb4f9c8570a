#pragma once

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi::inline v1::cpu {

// Fills `transform.out`, on the context's threads. Plans are cached.
PHI_API void RunTransform(const CPUContext& dev_ctx, BoundTransform& transform);

// Runs the fills of TransformSteps.
PHI_API void RunFills(const CPUContext& dev_ctx, const std::vector<Move>& fills, void* dst);

}  // namespace phi::inline v1::cpu
