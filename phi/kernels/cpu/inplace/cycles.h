#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1::cpu {

inline constexpr int64_t kMaxCycleElements = (int64_t{1} << 31) - 1;

int64_t CycleScratchBytes(const Move& normal, int workers);

// Runs a dense move of wide elements in place, by following the cycles of its permutation. The
// workers take equal shares however long the cycles are. It allocates nothing.
void FollowCycles(const CPUContext& dev_ctx, const Move& normal, int workers, std::byte* data,
                  std::byte* scratch);

}  // namespace phi::inline v1::cpu
