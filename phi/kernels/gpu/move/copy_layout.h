#pragma once

#include <vector>

#include "phi/backends/gpu/gpu_context.h"
#include "phi/kernels/gpu/move/unit_move.h"

namespace phi::inline v1::gpu {

inline constexpr int64_t kCopyBlockUnits = kBlockThreads * kCopySteps;

// One launch of the copy kernel, but for its two pointers.
struct CopyLayout {
  // The context's device must be current. A null source writes zeros.
  void Run(const GPUContext& dev_ctx, const void* src, void* dst) const;

  CopyArguments arguments;
  int unit;
  int64_t src_offset;
  int64_t dst_offset;
};

std::vector<CopyLayout> LayOutCopy(const UnitMove& move, const GPUInfo& device);

}  // namespace phi::inline v1::gpu
