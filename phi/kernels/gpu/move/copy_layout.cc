#include "phi/kernels/gpu/move/copy_layout.h"

#include <algorithm>

#include "phi/backends/gpu/gpu_call.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/gpu/move/step_chain.h"

namespace phi::inline v1::gpu {

void CopyLayout::Run(const GPUContext& dev_ctx, const void* src, void* dst) const {
  CopyArguments args = arguments;
  args.src = src == nullptr ? nullptr : static_cast<const std::byte*>(src) + src_offset;
  args.dst = static_cast<std::byte*>(dst) + dst_offset;
  const auto blocks = static_cast<uint32_t>(CeilDiv(args.units, kCopyBlockUnits));
  Check(LaunchCopy({blocks, 0, StreamOf(dev_ctx)}, unit, args), "launch the copy kernel");
}

std::vector<CopyLayout> LayOutCopy(const UnitMove& move, const GPUInfo& device) {
  const std::vector<int64_t> ones(move.axes.size(), 1);
  // The indices of a launch's last block must stay below 2^31 too.
  const int64_t max_blocks = std::min(device.max_blocks, INT32_MAX / kCopyBlockUnits);
  std::vector<CopyLayout> layouts;
  for (const UnitMove& part :
       SplitForLaunches(move, Tile(ones.begin(), ones.end()), max_blocks * kCopyBlockUnits)) {
    CopyArguments args{};
    args.units = part.units();
    args.wavefront = device.wavefront;
    StepChain src;
    StepChain dst;
    for (const UnitMove::Axis& axis : part.axes) {
      if (axis.extent == 1) continue;
      args.axes[args.rank++] = {Divisor::By(src.inner()), src.Next(axis.extent, axis.src_stride),
                                dst.Next(axis.extent, axis.dst_stride)};
    }
    layouts.push_back({args, move.dst_unit, part.src_offset, part.dst_offset});
  }
  return layouts;
}

}  // namespace phi::inline v1::gpu
