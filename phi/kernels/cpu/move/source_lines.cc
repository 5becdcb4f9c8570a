#include "phi/kernels/cpu/move/source_lines.h"

#include <cstdlib>

#include "phi/backends/cpu/cpu_info.h"

namespace phi::inline v1::cpu {
namespace {

// Rows a multiple of this apart fall in few sets of the second-level cache.
constexpr int64_t kCrowdedStride = 8 << 10;
constexpr size_t kCrowdedRows = 32;

}  // namespace

SourceLines ListSourceLines(const Move& tile, const TileGrid::Loop& next) {
  int64_t first = 0;
  int64_t length = tile.width;
  AxisVector<MoveAxis> outer;
  for (const int index : SourceOrder(tile)) {
    const MoveAxis& axis = tile.axes[index];
    const int64_t reach = axis.src_stride * (axis.extent - 1);
    if (std::abs(axis.src_stride) < length + kCacheLine) {
      first += std::min<int64_t>(reach, 0);
      length += std::abs(reach);
    } else if (axis.extent > 1) {
      outer.push_back(axis);
    }
  }
  std::ranges::reverse(outer);
  const std::vector<Offsets> rows = ListOffsets(outer, {first, 0});

  // Where tiles continue each other's rows, a row's first line has come already. Crowded rows then
  // take turns, each for several tiles at once, which spreads the lines in flight over more sets.
  const bool continued = next.step.src == length && next.count >= 2 * kPrefetchTurns;
  const bool take_turns = continued && rows.size() >= kCrowdedRows && length <= 4 * kCacheLine &&
                          outer.back().src_stride % kCrowdedStride == 0;
  const int64_t fetched = take_turns ? length * kPrefetchTurns : length;
  SourceLines lines;
  for (size_t row = 0; row < rows.size(); ++row) {
    std::vector<int64_t>& list = lines[take_turns ? row % kPrefetchTurns : 0];
    if (!continued) list.push_back(rows[row].src);
    for (int64_t at = (fetched - 1) % kCacheLine; at < fetched; at += kCacheLine) {
      list.push_back(rows[row].src + at);
    }
  }
  if (!take_turns) std::fill(lines.begin() + 1, lines.end(), lines[0]);
  return lines;
}

}  // namespace phi::inline v1::cpu
