#include "phi/kernels/cpu/convert/tile_geometry.h"

#include <algorithm>
#include <numeric>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/convert/convert_rows.h"

namespace phi::inline v1::cpu::convert {
namespace {

using Values = std::vector<int64_t>;  // One for each axis of a tiling.

Values Column(const Tiling& tiling, int64_t TiledAxis::* member) {
  Values values;
  for (const TiledAxis& axis : tiling.axes) values.push_back(axis.*member);
  return values;
}

// Follows `offsets` with copies of itself, each `stride` further on, for one more outer axis.
template <typename Offset>
void Repeat(std::vector<Offset>* offsets, int64_t extent, int64_t stride) {
  const size_t count = offsets->size();
  offsets->resize(count * extent);
  for (size_t i = count; i < offsets->size(); ++i) (*offsets)[i] = (*offsets)[i - count] + stride;
}

// The byte strides of a buffer that holds a full tile, and then its size. Long rows lie an odd
// number of cache lines apart, so that they do not compete for cache sets.
Values BufferStrides(const Tiling& tiling, int64_t width) {
  Values strides{width};
  for (const TiledAxis& axis : tiling.axes) {
    int64_t bytes = strides.back() * (axis.tile + axis.padding);
    if (std::ssize(strides) == tiling.row_axes && bytes >= 4 * kCacheLine) {
      bytes = RoundUp(bytes, kCacheLine) | kCacheLine;
    }
    strides.push_back(bytes);
  }
  return strides;
}

TileMove MoveBetween(const Values& extents, const Values& from, const Values& to, int64_t width) {
  Move move;
  move.width = width;
  for (size_t i = 0; i < extents.size(); ++i) move.axes.push_back({extents[i], from[i], to[i]});
  return TileMove(move);
}

// A tile as one side's memory has it: runs of bytes without a gap, and the axes outside them.
struct Runs {
  int64_t bytes;
  std::vector<int64_t> starts = {0};
  Values packed_strides;  // For each axis, were the runs laid end to end.
};

// With a `widest_gap`, runs may also hold gaps, and elements in any order.
Runs RunsOf(const Values& extents, const Values& strides, int64_t width, int64_t widest_gap) {
  std::vector<size_t> order(extents.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](size_t axis) { return std::abs(strides[axis]); });
  Runs runs{width, {0}, strides};
  for (const size_t axis : order) {
    const int64_t step = std::abs(strides[axis]);
    const bool continues =
        widest_gap > 0 ? step <= runs.bytes + widest_gap : strides[axis] == runs.bytes;
    if (runs.starts.size() == 1 && continues) {
      runs.starts[0] += std::min<int64_t>(strides[axis], 0) * (extents[axis] - 1);
      runs.bytes += step * (extents[axis] - 1);
    } else {
      runs.packed_strides[axis] = runs.bytes * std::ssize(runs.starts);
      Repeat(&runs.starts, extents[axis], strides[axis]);
    }
  }
  return runs;
}

std::vector<int64_t> LinesOf(const Runs& runs) {
  std::vector<int64_t> lines;
  for (const int64_t start : runs.starts) {
    for (int64_t at = 0; at < runs.bytes - 1; at += kCacheLine) lines.push_back(start + at);
    lines.push_back(start + runs.bytes - 1);
  }
  return lines;
}

// `extents` include the padding.
void PlanScatter(const Values& extents, const Values& buffer, const Values& dst,
                 const Workload& load, TileShape* shape) {
  const Runs runs = RunsOf(extents, dst, load.dst_width, 0);

  const bool staged = load.streams && runs.bytes >= kShortestStreamedRow;
  shape->scatter = MoveBetween(extents, buffer, staged ? runs.packed_strides : dst, load.dst_width);
  if (!staged) return;
  shape->run_bytes = runs.bytes;
  shape->dst_runs = runs.starts;
  shape->stage_runs = {0};
  Repeat(&shape->stage_runs, std::ssize(runs.starts), runs.bytes);
}

TileShape MakeShape(const Tiling& tiling, Values extents, const Values& table_strides,
                    const Workload& load) {
  const Values src = Column(tiling, &TiledAxis::src_stride);
  const Values dst = Column(tiling, &TiledAxis::dst_stride);
  const Values src_buffer = BufferStrides(tiling, load.src_width);
  const Values dst_buffer = BufferStrides(tiling, load.dst_width);
  const auto rows = [&](const Values& strides) {
    std::vector<int64_t> offsets{0};
    for (size_t i = tiling.row_axes; i < extents.size(); ++i) {
      Repeat(&offsets, extents[i], strides[i]);
    }
    return offsets;
  };

  TileShape shape;
  if (load.work_width != 0) {
    for (int i = 0; i < tiling.row_axes; ++i) shape.row_length *= extents[i];
    shape.src_rows = rows(tiling.gathers ? src_buffer : src);
    shape.dst_rows = rows(tiling.scatters ? dst_buffer : dst);
    shape.table_rows = rows(table_strides);
    shape.work_rows = {0};
    Repeat(&shape.work_rows, std::ssize(shape.src_rows), shape.row_length * load.work_width);
  }
  if (tiling.gathers || load.work_width == 0) {
    shape.gather = MoveBetween(extents, src, src_buffer, load.src_width);
  }
  if (load.prefetches) {
    shape.src_lines = LinesOf(RunsOf(extents, src, load.src_width, kCacheLine));
    if (load.reads_dst) shape.dst_lines = LinesOf(RunsOf(extents, dst, load.dst_width, kCacheLine));
  }
  if (tiling.scatters) {
    if (load.reads_dst) shape.gather_dst = MoveBetween(extents, dst, dst_buffer, load.dst_width);
    for (size_t i = 0; i < extents.size(); ++i) extents[i] += tiling.axes[i].padding;
    PlanScatter(extents, dst_buffer, dst, load, &shape);
  }
  return shape;
}

TileGeometry::Buffers SizeBuffers(const Tiling& tiling, const Workload& load) {
  TileGeometry::Buffers buffers;
  if (tiling.gathers && load.work_width != 0) {
    buffers.src = RoundUp(BufferStrides(tiling, load.src_width).back(), kCacheLine);
  }
  if (tiling.scatters) {
    const Values strides = BufferStrides(tiling, load.dst_width);
    const TiledAxis& outermost = tiling.axes.back();
    buffers.dst = RoundUp(strides.back(), kCacheLine);
    buffers.stage = load.streams ? buffers.dst : 0;
    buffers.zeros_begin =
        outermost.padding != 0 ? strides[tiling.axes.size() - 1] * outermost.extent : buffers.dst;
  }
  int64_t elements = 1;
  for (const TiledAxis& axis : tiling.axes) elements *= axis.tile;
  buffers.work = RoundUp(elements, kMaxLanes) * load.work_width;
  return buffers;
}

}  // namespace

// Returns each axis's stride in the table.
std::vector<int64_t> TileGeometry::MakeTable(const Tiling& tiling) {
  int period_axes = tiling.row_axes;
  while (period_axes > 0 && tiling.axes[period_axes - 1].channel_stride == 0) --period_axes;

  Values strides(tiling.axes.size());
  table_channels_ = {static_cast<int>(tiling.first_channel)};
  for (int i = 0; i < std::ssize(strides); ++i) {
    const TiledAxis& axis = tiling.axes[i];
    if (i >= period_axes && axis.channel_stride == 0) continue;
    strides[i] = std::ssize(table_channels_);
    Repeat(&table_channels_, axis.extent, axis.channel_stride);
    if (i + 1 != period_axes) continue;
    period_ = std::ssize(table_channels_);
    for (int lane = 0; lane < kMaxLanes; ++lane) {
      table_channels_.push_back(int{table_channels_[lane]});
    }
  }
  return strides;
}

TileGeometry::TileGeometry(const Tiling& tiling, const Workload& load)
    : src_offset_(tiling.src_offset),
      dst_offset_(tiling.dst_offset),
      buffers_(SizeBuffers(tiling, load)) {
  const Values table_strides = MakeTable(tiling);
  std::vector<Values> extents{Column(tiling, &TiledAxis::tile)};  // Of each shape.
  for (int i = 0; i < std::ssize(tiling.axes); ++i) {
    const TiledAxis& axis = tiling.axes[i];
    if (axis.tile == axis.extent) continue;
    const int64_t entries = axis.tile * table_strides[i];
    const bool in_row = i < tiling.row_axes;
    const int edge = axis.extent % axis.tile != 0 ? static_cast<int>(extents.size()) : 0;
    for (int shape = 0; shape < edge; ++shape) {
      extents.emplace_back(Values(extents[shape]))[i] = axis.extent % axis.tile;
    }
    grid_.push_back({CeilDiv(axis.extent, axis.tile), axis.tile * axis.src_stride,
                     axis.tile * axis.dst_stride, in_row ? 0 : entries, in_row ? entries : 0,
                     edge});
    tiles_ *= grid_.back().count;
  }
  for (size_t shape = 0; shape < extents.size(); ++shape) {
    shapes_.at(shape) = MakeShape(tiling, extents[shape], table_strides, load);
  }
}

PlacedTile TileGeometry::At(int64_t index) const {
  PlacedTile tile{shapes_.data(), src_offset_, dst_offset_, 0, 0};
  for (const GridAxis& axis : grid_) {
    const int64_t position = index % axis.count;
    index /= axis.count;
    tile.src_offset += position * axis.src_stride;
    tile.dst_offset += position * axis.dst_stride;
    tile.table_offset += position * axis.table_stride;
    tile.phase += position * axis.phase_stride;
    if (position + 1 == axis.count) tile.shape += axis.edge;
  }
  return tile;
}

}  // namespace phi::inline v1::cpu::convert
