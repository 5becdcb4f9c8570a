#include "phi/kernels/gpu/move/unit_move.h"

#include <algorithm>

#include "phi/core/integer_math.h"

namespace phi::inline v1::gpu {

int64_t UnitMove::units() const {
  int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.extent;
  return count;
}

int64_t UnitMove::CountTiles(const Tile& tile) const {
  int64_t count = 1;
  for (int k = 0; k < tile.size(); ++k) count *= CeilDiv(axes[k].extent, tile[k]);
  return count;
}

UnitMove UnitMove::Slice(int axis, int64_t begin, int64_t end) const {
  UnitMove slice = *this;
  slice.axes[axis].extent = end - begin;
  slice.src_offset += begin * axes[axis].src_stride;
  slice.dst_offset += begin * axes[axis].dst_stride;
  slice.first_channel += begin * axes[axis].channel_stride;
  slice.src_alignment = AlignmentOf(begin * axes[axis].src_stride, src_alignment);
  slice.dst_alignment = AlignmentOf(begin * axes[axis].dst_stride, dst_alignment);
  return slice;
}

UnitMove InUnits(const Move& move, int src_alignment, int dst_alignment) {
  int64_t bits = move.width | src_alignment | dst_alignment;
  for (const MoveAxis& axis : move.axes) bits |= axis.src_stride | axis.dst_stride;
  const int unit = AlignmentOf(bits, kChunkBytes);

  UnitMove result{{}, unit, unit, src_alignment, dst_alignment, move.src_offset, move.dst_offset};
  if (move.width > unit) result.axes.push_back({move.width / unit, unit, unit});
  for (int k = move.axes.size() - 1; k >= 0; --k) {
    result.axes.push_back({move.axes[k].extent, move.axes[k].src_stride, move.axes[k].dst_stride});
  }
  return result;
}

std::vector<UnitMove> SplitForLaunches(const UnitMove& move, const Tile& tile, int64_t max_tiles) {
  // A block finds its place along an axis in 32 bits.
  const bool is_short =
      std::ranges::all_of(move.axes, [](const auto& axis) { return axis.extent <= INT32_MAX; });
  if (is_short && move.CountTiles(tile) <= max_tiles) return {move};
  int axis = tile.size() - 1;
  while (move.axes[axis].extent <= (is_short ? tile[axis] : INT32_MAX)) --axis;
  const int64_t extent = move.axes[axis].extent;
  const int64_t middle = CeilDiv(extent, tile[axis]) / 2 * tile[axis];

  std::vector<UnitMove> parts = SplitForLaunches(move.Slice(axis, 0, middle), tile, max_tiles);
  const UnitMove rest = move.Slice(axis, std::min(middle, extent - tile[axis]), extent);
  for (UnitMove& part : SplitForLaunches(rest, tile, max_tiles)) parts.push_back(std::move(part));
  return parts;
}

}  // namespace phi::inline v1::gpu
