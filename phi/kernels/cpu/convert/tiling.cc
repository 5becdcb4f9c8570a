#include "phi/kernels/cpu/convert/tiling.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "phi/kernels/cpu/convert/convert_rows.h"

namespace phi::inline v1::cpu::convert {
namespace {

// A tile starts small enough for the first cache, and grows into the second only to get runs that
// the prefetcher can follow on both sides.
struct Goal {
  int64_t small_tile;  // In elements.
  int64_t large_tile;
  int64_t src_run;  // In bytes.
  int64_t dst_run;
};
constexpr Goal kCachedGoal{4096, 32768, 512, 512};
constexpr Goal kPrefetchingGoal{2048, 32768, 512, 1024};

using Stride = int64_t TransformAxis::*;

// The axes as one side's memory has them, innermost first. A broadcast axis counts as outermost.
std::vector<int> InsideOut(const std::vector<TiledAxis>& axes, Stride stride) {
  std::vector<int> order = IdentityAxes(axes.size());
  std::ranges::stable_sort(order, {}, [&](int index) {
    return static_cast<uint64_t>(std::abs(axes[index].*stride)) - 1;
  });
  return order;
}

// How far a tile runs along one side's memory, and the axis that ends the run, if any does.
struct Run {
  int64_t bytes;
  TiledAxis* limit = nullptr;
};

Run RunOf(std::vector<TiledAxis>& axes, const std::vector<int>& order, int64_t width) {
  Run run{width};
  for (const int index : order) {
    run.bytes *= axes[index].tile + axes[index].padding;
    if (axes[index].tile < axes[index].extent) return {run.bytes, &axes[index]};
  }
  return run;
}

// Doubles the shorter of the two runs until the tile is large enough.
void GrowTile(std::vector<TiledAxis>& axes, const Workload& load) {
  const Goal& goal = load.prefetches ? kPrefetchingGoal : kCachedGoal;
  const std::vector<int> src_order = InsideOut(axes, &TransformAxis::src_stride);
  const std::vector<int> dst_order = InsideOut(axes, &TransformAxis::dst_stride);
  while (true) {
    const Run src = RunOf(axes, src_order, load.src_width);
    const Run dst = RunOf(axes, dst_order, load.dst_width);
    const Run& shorter = src.bytes * goal.dst_run < dst.bytes * goal.src_run ? src : dst;
    int64_t elements = 1;
    for (const TiledAxis& axis : axes) elements *= axis.tile + axis.padding;
    const bool runs_are_long = src.bytes >= goal.src_run && dst.bytes >= goal.dst_run;
    const int64_t enough = runs_are_long ? goal.small_tile : goal.large_tile;
    if (shorter.limit == nullptr || elements >= enough) return;
    TiledAxis& axis = *shorter.limit;
    axis.tile = axis.extent < 3 * axis.tile ? axis.extent : 2 * axis.tile;  // Leaves no sliver.
  }
}

// The leading axes of a tile that one side holds densely.
struct DensePart {
  int axes = 0;
  int64_t elements = 1;
};

DensePart DensePartOf(const Tiling& tiling, Stride stride, int64_t width) {
  DensePart part;
  while (part.axes < tiling.row_axes && tiling.axes[part.axes].*stride == part.elements * width) {
    part.elements *= tiling.axes[part.axes++].tile;
  }
  return part;
}

// A row ends with the first axis that is cut. Once it has left the channels, it crosses them again
// only in its first vector, which keeps the table of coefficients small.
int MostRowAxes(const std::vector<TiledAxis>& axes) {
  int count = 0;
  int64_t length = 1;
  bool left_channels = false;
  for (const TiledAxis& axis : axes) {
    const bool returns = left_channels && axis.channel_stride != 0;
    if (axis.padding != 0 || (returns && length >= kMaxLanes)) break;
    left_channels |= axis.channel_stride == 0;
    ++count;
    length *= axis.tile;
    if (axis.tile < axis.extent) break;
  }
  return count;
}

// Walks a reversed axis, such as BGR's, forwards in the source. The rows' offsets then reverse it
// for nothing, and the gather is a plain one.
void ReadForwards(Tiling* tiling) {
  for (TiledAxis& axis : std::span(tiling->axes).subspan(tiling->row_axes)) {
    if (axis.src_stride >= 0) continue;
    tiling->src_offset += (axis.extent - 1) * axis.src_stride;
    tiling->dst_offset += (axis.extent - 1) * axis.dst_stride;
    tiling->first_channel += (axis.extent - 1) * axis.channel_stride;
    axis = {{axis.extent, -axis.src_stride, -axis.dst_stride, -axis.channel_stride}, axis.tile};
  }
}

}  // namespace

Tiling ChooseTiling(const TransformMove& move, const Workload& load) {
  std::vector<TiledAxis> axes;
  axes.reserve(move.axes.size());
  for (const TransformAxis& axis : move.axes) {
    axes.push_back({axis, axis.padding != 0 ? axis.extent : 1});
  }
  GrowTile(axes, load);

  Tiling tiling{{}, 0, false, false, move.src_offset, move.dst_offset, move.first_channel};
  const bool follows_src = load.src_width > load.dst_width && !load.reads_dst && !load.prefetches;
  for (const int index :
       InsideOut(axes, follows_src ? &TransformAxis::src_stride : &TransformAxis::dst_stride)) {
    tiling.axes.push_back(axes[index]);
  }
  const bool pads = !std::ranges::stable_partition(tiling.axes, [](const TiledAxis& axis) {
                       return axis.padding == 0;
                     }).empty();

  // A side goes through a buffer where it would cut the rows short.
  tiling.row_axes = MostRowAxes(tiling.axes);
  const DensePart src = DensePartOf(tiling, &TransformAxis::src_stride, load.src_width);
  const DensePart dst = DensePartOf(tiling, &TransformAxis::dst_stride, load.dst_width);
  const auto too_short = [&](const DensePart& part) {
    return part.axes < tiling.row_axes && part.elements < 2 * kMaxLanes;
  };
  tiling.gathers = too_short(src);
  tiling.scatters = too_short(dst) || pads;
  if (!tiling.gathers) tiling.row_axes = std::min(tiling.row_axes, src.axes);
  if (!tiling.scatters) tiling.row_axes = std::min(tiling.row_axes, dst.axes);
  if (tiling.gathers && !tiling.scatters) ReadForwards(&tiling);
  return tiling;
}

std::ostream& operator<<(std::ostream& os, const Tiling& tiling) {
  os << "tile";
  for (const TiledAxis& axis : tiling.axes) os << ' ' << axis.tile << '/' << axis.extent;
  return os << ", rows of " << tiling.row_axes << " axes" << (tiling.gathers ? ", gathered" : "")
            << (tiling.scatters ? ", scattered" : "");
}

}  // namespace phi::inline v1::cpu::convert
