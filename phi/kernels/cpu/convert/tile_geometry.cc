#include "phi/kernels/cpu/convert/tile_geometry.h"

#include <algorithm>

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

TileShape MakeShape(const Tiling& tiling, Values extents, const Values& table_strides,
                    Widths widths, bool reads_dst) {
  const Values src = Column(tiling, &TiledAxis::src_stride);
  const Values dst = Column(tiling, &TiledAxis::dst_stride);
  const Values src_buffer = BufferStrides(tiling, widths.src);
  const Values dst_buffer = BufferStrides(tiling, widths.dst);
  const auto rows = [&](const Values& strides) {
    std::vector<int64_t> offsets{0};
    for (size_t i = tiling.row_axes; i < extents.size(); ++i) {
      Repeat(&offsets, extents[i], strides[i]);
    }
    return offsets;
  };

  TileShape shape;
  if (widths.work != 0) {
    for (int i = 0; i < tiling.row_axes; ++i) shape.row_length *= extents[i];
    shape.src_rows = rows(tiling.gathers ? src_buffer : src);
    shape.dst_rows = rows(tiling.scatters ? dst_buffer : dst);
    shape.table_rows = rows(table_strides);
    shape.work_rows = {0};
    Repeat(&shape.work_rows, std::ssize(shape.src_rows), shape.row_length * widths.work);
  }
  if (tiling.gathers || widths.work == 0) {
    shape.gather = MoveBetween(extents, src, src_buffer, widths.src);
  }
  if (tiling.scatters) {
    if (reads_dst) shape.gather_dst = MoveBetween(extents, dst, dst_buffer, widths.dst);
    for (size_t i = 0; i < extents.size(); ++i) extents[i] += tiling.axes[i].padding;
    shape.scatter = MoveBetween(extents, dst_buffer, dst, widths.dst);
  }
  return shape;
}

TileGeometry::Buffers SizeBuffers(const Tiling& tiling, Widths widths) {
  TileGeometry::Buffers buffers;
  if (tiling.gathers && widths.work != 0) {
    buffers.src = RoundUp(BufferStrides(tiling, widths.src).back(), kCacheLine);
  }
  if (tiling.scatters) {
    const Values strides = BufferStrides(tiling, widths.dst);
    const TiledAxis& outermost = tiling.axes.back();
    buffers.dst = RoundUp(strides.back(), kCacheLine);
    buffers.zeros_begin =
        outermost.padding != 0 ? strides[tiling.axes.size() - 1] * outermost.extent : buffers.dst;
  }
  int64_t elements = 1;
  for (const TiledAxis& axis : tiling.axes) elements *= axis.tile;
  buffers.work = RoundUp(elements, kMaxLanes) * widths.work;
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

TileGeometry::TileGeometry(const Tiling& tiling, Widths widths, bool reads_dst)
    : src_offset_(tiling.src_offset),
      dst_offset_(tiling.dst_offset),
      buffers_(SizeBuffers(tiling, widths)) {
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
    shapes_.at(shape) = MakeShape(tiling, extents[shape], table_strides, widths, reads_dst);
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
