#include "phi/kernels/cpu/move/plain_loops.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "phi/backends/cpu/cpu_info.h"

namespace phi::inline v1::cpu {
namespace {

// kWidth is 0 where only `width` tells.
template <size_t kWidth>
void Copy(std::span<const MoveAxis> axes, size_t width, const std::byte* src, std::byte* dst) {
  const auto [extent, src_stride, dst_stride] = axes.front();
  if (axes.size() > 1) {
    for (int64_t i = 0; i < extent; ++i) {
      Copy<kWidth>(axes.subspan(1), width, src + i * src_stride, dst + i * dst_stride);
    }
    return;
  }
  for (int64_t i = 0; i < extent; ++i) {
    std::memcpy(dst + i * dst_stride, src + i * src_stride, kWidth > 0 ? kWidth : width);
  }
}

template <size_t kWidth = 16>
auto CopyFor(size_t width) {
  if constexpr (kWidth == 0) {
    return Copy<0>;
  } else {
    return width == kWidth ? Copy<kWidth> : CopyFor<kWidth / 2>(width);
  }
}

}  // namespace

bool IsQuickerThanPlanning(const Move& move) {
  return move.bytes() <= 128 << 10 && Normalize(move).elements() <= 8192;
}

void RunPlainLoops(const Move& move, const void* src, void* dst) {
  Move normal = Normalize(move);
  CheckDistinctTargets(normal);
  ApplyIsaCap();  // A bad setting is reported by the first call, as it is where there is a plan.
  if (normal.axes.empty()) normal.axes.push_back({1, 0, 0});
  // All of it fits the cache, so the longest loop goes innermost.
  std::iter_swap(std::ranges::max_element(normal.axes, {}, &MoveAxis::extent), &normal.axes.back());
  CopyFor(normal.width)(normal.axes, normal.width,
                        static_cast<const std::byte*>(src) + normal.src_offset,
                        static_cast<std::byte*>(dst) + normal.dst_offset);
}

}  // namespace phi::inline v1::cpu
