#pragma once

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/cpu/inplace/steps.h"

namespace phi::inline v1::cpu {

// The limits that keep all extra memory, plans included, within 5% of `bytes` plus 4 MiB.
PHI_API InPlaceLimits DefaultInPlaceLimits(int64_t bytes, int threads);

// Runs a normalised move whose source and destination both fill the bytes from `data` on. Plans are
// cached. Whatever can fail does so before the first byte changes.
PHI_API void RunMoveInPlace(const CPUContext& dev_ctx, const Move& normal, void* data);

// The same, by steps that the caller chose.
PHI_API void RunInPlaceSteps(const CPUContext& dev_ctx, const InPlaceSteps& steps, void* data);

}  // namespace phi::inline v1::cpu
