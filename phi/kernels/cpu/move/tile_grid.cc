#include "phi/kernels/cpu/move/tile_grid.h"

#include <cmath>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu {

TileGrid::TileGrid(const Move& normal, const TileGoal& goal, int64_t runs_per_sweep,
                   int64_t src_past_line)
    : move_(normal), origin_{normal.src_offset, normal.dst_offset} {
  // An element too wide for a tile becomes an axis of bytes, which can be cut.
  if (move_.width > 2 * goal.bytes) {
    move_.axes.push_back({move_.width, 1, 1});
    move_.width = 1;
  }
  tile_ = ChooseTile(move_, goal);
  const Move first = Shape(0);
  const int64_t runs_per_tile = first.bytes() / DestinationRun(first).bytes;
  const int64_t longest_sweep = std::max<int64_t>(runs_per_sweep / runs_per_tile, 1);

  const auto is_cut = [&](int axis) { return tile_[axis] < move_.axes[axis].extent; };
  const AxisVector<int> src_order = SourceOrder(move_);
  const int* swept_axis = std::ranges::find_if(src_order, is_cut);

  loops_.push_back({1, {}});
  for (int axis = move_.axes.size() - 1; axis >= 0; --axis) {
    if (!is_cut(axis)) continue;
    auto [extent, src_stride, dst_stride] = move_.axes[axis];
    // The axis is tiled as if it started earlier, and its first tile is that much shorter.
    if (const int64_t lack =
            axis == *swept_axis ? AligningShortfall(src_order, swept_axis, src_past_line) : 0) {
      uneven_.push_back({axis, loops_.size(), 0, -lack, {lack * src_stride, lack * dst_stride}});
      origin_ = {origin_.src - lack * src_stride, origin_.dst - lack * dst_stride};
      extent += lack;
    }
    Loop loop{extent / tile_[axis], {tile_[axis] * src_stride, tile_[axis] * dst_stride}};
    if (extent % tile_[axis] != 0) {
      uneven_.push_back({axis, loops_.size(), loop.count - 1, extent % tile_[axis], {}});
    }
    // The destination's innermost loop follows the source without any help.
    if (axis == *swept_axis && loops_.size() > 1) {
      swept_loop_ = loops_.size();
      swept_tiles_ = loop.count;
      const int64_t length = CeilDiv(loop.count, CeilDiv(loop.count, longest_sweep));
      loops_[0] = {length, loop.step};
      loop = {CeilDiv(loop.count, length), {length * loop.step.src, length * loop.step.dst}};
    }
    loops_.push_back(loop);
    surplus_ = static_cast<double>(extent * dst_stride) / loop.step.dst - loop.count;
  }
  for (const Loop& loop : loops_) size_ *= loop.count;
}

// Loads that straddle two lines cost a fifth of a move's speed, and NumPy's arrays cause them.
// Returns how much shorter the first tile on `axis` must be for the others to start a line, or 0.
int64_t TileGrid::AligningShortfall(const AxisVector<int>& src_order, const int* axis,
                                    int64_t past_line) const {
  const auto is_whole_lines = [&](int index) {
    return move_.axes[index].src_stride % kCacheLine == 0;
  };
  const int64_t stride = move_.axes[*axis].src_stride;
  const bool is_long = move_.axes[*axis].extent * stride >= 32 * kCacheLine;
  if (!is_long || tile_[*axis] * stride % kCacheLine != 0 ||
      !std::all_of(axis + 1, src_order.end(), is_whole_lines)) {
    return 0;
  }
  for (int64_t lack = 0; lack < std::min(tile_[*axis], kCacheLine); ++lack) {
    if ((past_line - lack * stride) % kCacheLine != 0) continue;
    Move first = Shape(0);
    first.axes[*axis].extent -= lack;
    return DestinationRun(first).bytes >= kCacheLine ? lack : 0;
  }
  return 0;
}

int64_t TileGrid::Split(double share) const {
  if (share >= 1) return size_;
  const auto passes = static_cast<double>(loops_.back().count);
  double done = (passes + surplus_) * share;
  if (done > passes - 1) done = passes - 1 + (done - passes + 1) / (1 + surplus_);
  return std::llround(done / passes * size_);
}

Move TileGrid::Shape(int shape) const {
  Move part;
  part.width = move_.width;
  part.axes = move_.axes;
  for (int axis = 0; axis < part.axes.size(); ++axis) part.axes[axis].extent = tile_[axis];
  for (int bit = 0; bit < uneven_.size(); ++bit) {
    if ((shape >> bit & 1) != 0) part.axes[uneven_[bit].axis].extent += uneven_[bit].extra;
  }
  return part;
}

TileGrid::Cursor::Cursor(const TileGrid& grid, int64_t begin, int64_t end)
    : grid_(grid), at_(grid.origin_), left_(end - begin) {
  for (const Loop& loop : grid.loops_) {
    indices_.push_back(begin % loop.count);
    begin /= loop.count;
    at_.src += indices_.back() * loop.step.src;
    at_.dst += indices_.back() * loop.step.dst;
  }
}

bool TileGrid::Cursor::Next(Visit* visit) {
  const auto tile_index = [this](int loop) {
    return loop == grid_.swept_loop_ ? indices_[loop] * grid_.sweep_length() + indices_[0]
                                     : indices_[loop];
  };
  // The last sweep along an axis may be shorter than the others.
  while (left_ > 0 && tile_index(grid_.swept_loop_) >= grid_.swept_tiles_) Advance();
  if (left_ == 0) return false;
  *visit = {at_, 0, indices_[0]};
  for (int bit = 0; bit < grid_.uneven_.size(); ++bit) {
    const UnevenTile& uneven = grid_.uneven_[bit];
    if (tile_index(uneven.loop) != uneven.index) continue;
    visit->shape |= 1 << bit;
    visit->at = {visit->at.src + uneven.shift.src, visit->at.dst + uneven.shift.dst};
  }
  Advance();
  return true;
}

void TileGrid::Cursor::Advance() {
  --left_;
  for (int level = 0; level < indices_.size(); ++level) {
    const Loop& loop = grid_.loops_[level];
    const bool wraps = ++indices_[level] == loop.count;
    const int64_t steps = wraps ? 1 - loop.count : 1;
    at_.src += steps * loop.step.src;
    at_.dst += steps * loop.step.dst;
    if (!wraps) return;
    indices_[level] = 0;
  }
}

}  // namespace phi::inline v1::cpu
