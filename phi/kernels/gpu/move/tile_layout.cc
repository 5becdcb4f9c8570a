#include "phi/kernels/gpu/move/tile_layout.h"

#include <algorithm>
#include <cstdlib>

#include "phi/core/integer_math.h"
#include "phi/kernels/gpu/move/bank_conflicts.h"
#include "phi/kernels/gpu/move/step_chain.h"

namespace phi::inline v1::gpu {
namespace {

constexpr int kWordBytes = 4;

// Neighbouring blocks take the tiles that lie closest, which share the lines at their edges.
AxisList GridAxes(const UnitMove& move, const Tile& tile) {
  AxisList axes;
  for (int k = 0; k < tile.size(); ++k) {
    if (tile[k] < move.axes[k].extent) axes.push_back(k);
  }
  std::ranges::sort(axes, {}, [&](int k) {
    const UnitMove::Axis& axis = move.axes[k];
    return std::pair(tile[k] * std::min(std::abs(axis.src_stride), axis.dst_stride), k);
  });
  return axes;
}

// The axis along which the units of a source word go to different runs that are aligned alike.
int SiblingAxis(const UnitMove& move, const TileShape& shape) {
  const int count = kWordBytes / move.src_unit;
  if (count < 2 || move.src_alignment < kWordBytes || shape.src.inside.empty()) return -1;
  const int sibling = shape.src.inside[0];
  const UnitMove::Axis& axis = move.axes[sibling];
  for (const UnitMove::Axis& other : move.axes) {
    if (&other != &axis && other.src_stride % kWordBytes != 0) return -1;
  }
  const bool applies = axis.src_stride == move.src_unit && axis.dst_stride % kChunkBytes == 0 &&
                       axis.extent % count == 0 && shape.tile[sibling] % count == 0 &&
                       std::ranges::contains(shape.dst.across, sibling);
  return applies ? sibling : -1;
}

struct SideAxis {
  int64_t extent;
  int64_t pitch;
  int64_t stride;
  int64_t channel_stride = 0;
};

TileSide MakeSide(const Runs& runs, const std::vector<SideAxis>& axes) {
  TileSide side{};
  side.run_bytes = runs.bytes;
  side.chunks = runs.chunks;
  side.by_chunks = SmallDivisor::By(runs.chunks);
  StepChain shared;
  StepChain global;
  StepChain channel;
  for (const SideAxis& axis : axes) {
    TileSide::Axis& entry = side.axes[side.rank++];
    entry.inner = SmallDivisor::By(shared.inner());
    entry.shared_step = static_cast<int32_t>(shared.Next(axis.extent, axis.pitch));
    entry.channel_step = static_cast<int32_t>(channel.Next(axis.extent, axis.channel_stride));
    entry.global_step = global.Next(axis.extent, axis.stride);
  }
  side.items = shared.inner() * side.chunks;
  side.steps = CeilDiv(side.items, kBlockThreads);
  return side;
}

RunGather MakeGather(const TileShape& shape, const Tile& strides) {
  RunGather gather{};
  StepChain chain;
  for (const int k : shape.dst.inside) {
    RunGather::Axis& entry = gather.axes[gather.rank++];
    entry.inner = SmallDivisor::By(chain.inner());
    entry.step = static_cast<int32_t>(chain.Next(shape.tile[k], strides[k]));
  }
  return gather;
}

// Fills in what depends on shared memory's layout, where each run is followed by `padding` chunks.
// Returns the bytes that it takes.
int64_t PlaceRuns(const UnitMove& move, const TileShape& shape, int sibling, int padding,
                  TileArguments& args) {
  Tile pitches;
  for (const UnitMove::Axis& axis : move.axes) pitches.push_back(axis.src_stride);

  // In the destination's order, the runs that neighbouring lanes gather from are evenly spaced.
  AxisList rows = shape.src.across;
  std::ranges::sort(rows);
  std::vector<SideAxis> axes;
  int64_t bytes = (shape.src.chunks + padding) * kChunkBytes;
  for (const int k : rows) {
    const int64_t stride = move.axes[k].src_stride;
    pitches[k] = bytes + ((stride - bytes) & (kChunkBytes - 1));
    bytes = pitches[k] * shape.tile[k];
    axes.push_back({shape.tile[k], pitches[k], stride});
  }
  args.load = MakeSide(shape.src, axes);

  rows = shape.dst.across;
  if (!shape.dst.inside.empty()) {
    // Lanes on neighbouring runs then read neighbouring bytes, often of one word.
    std::ranges::sort(rows, {},
                      [&](int k) { return std::pair(std::abs(move.axes[k].src_stride), k); });
  }
  axes.clear();
  for (const int k : rows) {
    const int64_t group = k == sibling ? kWordBytes / move.src_unit : 1;
    axes.push_back({shape.tile[k] / group, pitches[k] * group, move.axes[k].dst_stride * group,
                    move.axes[k].channel_stride});
  }
  args.store = MakeSide(shape.dst, axes);

  args.gather = MakeGather(shape, pitches);
  return RoundUp(bytes, kLineBytes);
}

void PlaceGrid(const UnitMove& move, const TileShape& shape, TileArguments& args) {
  for (const int k : GridAxes(move, shape.tile)) {
    const UnitMove::Axis& axis = move.axes[k];
    const int64_t size = shape.tile[k];
    args.grid[args.grid_rank++] = {Divisor::By(CeilDiv(axis.extent, size)),
                                   static_cast<uint32_t>(size),
                                   static_cast<uint32_t>(axis.extent - size),
                                   static_cast<int32_t>(axis.channel_stride),
                                   axis.src_stride,
                                   axis.dst_stride};
  }
  args.first_unit = -shape.src.lowest;
  args.src_begin = args.first_unit;
  args.src_end = args.first_unit + move.src_unit;
  for (int k = 0; k < shape.tile.size(); ++k) {
    const int64_t stride = move.axes[k].src_stride;
    (stride < 0 ? args.src_begin : args.src_end) += stride * (move.axes[k].extent - 1);
    (stride < 0 ? args.lowest_inner_tile : args.highest_inner_tile) +=
        stride * (move.axes[k].extent - shape.tile[k]);
  }
}

}  // namespace

TileArguments TileLayout::Bind(const void* src, void* dst) const {
  TileArguments bound = arguments;
  bound.src = static_cast<const std::byte*>(src) + src_offset;
  bound.dst = static_cast<std::byte*>(dst) + dst_offset;
  // Only where the source starts or ends within a chunk can a tile's chunks stick out of it.
  const auto address = static_cast<int64_t>(reinterpret_cast<uintptr_t>(bound.src));
  bound.lowest_inner_tile += -(address + bound.src_begin) & (kChunkBytes - 1);
  bound.highest_inner_tile -= (address + bound.src_end) & (kChunkBytes - 1);
  return bound;
}

TileLayout LayOutTile(const UnitMove& move, const Tile& tile, int wavefront, bool allow_siblings) {
  const TileShape shape(move, tile);
  const int sibling = allow_siblings ? SiblingAxis(move, shape) : -1;
  const int word = sibling < 0 ? move.src_unit : kWordBytes;

  TileLayout layout{};
  layout.src_offset = move.src_offset + shape.src.lowest;
  layout.dst_offset = move.dst_offset;
  layout.blocks = move.CountTiles(tile);
  layout.siblings = sibling >= 0;
  layout.first_channel = move.first_channel;
  Tile channel_strides;
  for (const UnitMove::Axis& axis : move.axes) channel_strides.push_back(axis.channel_stride);
  if (std::ranges::any_of(shape.dst.inside, [&](int k) { return channel_strides[k] != 0; })) {
    layout.arguments.channels = MakeGather(shape, channel_strides);
  }
  layout.arguments.wavefront = wavefront;
  layout.arguments.sibling_stride = sibling < 0 ? 0 : move.axes[sibling].dst_stride;
  PlaceGrid(move, shape, layout.arguments);

  TileLayout best{};
  int fewest = INT32_MAX;
  const int paddings = shape.src.across.empty() ? 1 : kLineBytes / kChunkBytes;
  for (int padding = 0; padding < paddings && fewest > 0; ++padding) {
    const int64_t bytes = PlaceRuns(move, shape, sibling, padding, layout.arguments);
    if (padding > 0 && bytes > kMaxSharedBytes) break;
    layout.shared_bytes = bytes;
    layout.arguments.last_shared = bytes - word;
    const int conflicts = ChooseSwizzle(word, move.dst_unit, fewest, &layout.arguments);
    if (conflicts >= fewest) continue;
    fewest = conflicts;
    best = layout;
  }
  return best;
}

}  // namespace phi::inline v1::gpu
