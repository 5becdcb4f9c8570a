#pragma once

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1::onednn {

// Runs any move as oneDNN reorders, bit for bit. Source and destination may overlap, which costs a
// buffer of the move's size, as does each side that no memory descriptor can express.
PHI_API void RunReorder(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst);

}  // namespace phi::inline v1::onednn
