#pragma once

#include "phi/kernels/cpu/move/run_move.h"
#include "phi/kernels/permute/prepare_transform.h"

namespace phi::inline v1::cpu {

// Fills `transform.out`, on the context's threads. Plans are cached.
PHI_API void RunTransform(const CPUContext& dev_ctx, BoundTransform& transform);

// RunTransform, for tensors that differ from these only in their addresses and values. Empty where
// the plan is too large to keep.
KeptCall KeepTransform(const CPUContext& dev_ctx, const BoundTransform& transform);

// Runs the fills of TransformSteps.
PHI_API void RunFills(const CPUContext& dev_ctx, const std::vector<Move>& fills, void* dst);

}  // namespace phi::inline v1::cpu
