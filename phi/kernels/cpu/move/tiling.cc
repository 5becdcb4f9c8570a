#include "phi/kernels/cpu/move/tiling.h"

#include <cstdlib>
#include <numeric>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu {
namespace {

// What the two sides ask of one axis.
struct Demand {
  int64_t extent = 1;
  int64_t multiple = 1;
};

// Asks for the axes in `order` until they make a run of `target` bytes.
void DemandRun(const Move& move, const AxisVector<int>& order, int64_t target,
               AxisVector<Demand>* demands) {
  int64_t run = move.width;
  for (const int index : order) {
    if (run >= target) return;
    // A run of whole lines suits every kernel, if it is not too long.
    int64_t multiple = kCacheLine / std::gcd(run, kCacheLine);
    while (multiple > 1 && multiple * run > std::max(2 * target, 4 * kCacheLine)) multiple /= 2;
    Demand& demand = (*demands)[index];
    demand = {std::max(demand.extent, CeilDiv(target, run)), std::max(demand.multiple, multiple)};
    run *= move.axes[index].extent;
  }
}

// The bytes of a tile on the axes in `order`, up to the first that it cuts.
int64_t RunIn(const Move& move, const DDim& tile, const AxisVector<int>& order) {
  int64_t run = move.width;
  for (const int index : order) {
    run *= tile[index];
    if (tile[index] < move.axes[index].extent) break;
  }
  return run;
}

}  // namespace

DenseRun DestinationRun(const Move& move) {
  DenseRun run{move.width, move.axes.size()};
  for (; run.outer_axes > 0; --run.outer_axes) {
    const MoveAxis& axis = move.axes[run.outer_axes - 1];
    if (axis.extent > 1 && axis.dst_stride != run.bytes) break;
    run.bytes *= axis.extent;
  }
  return run;
}

int64_t RowsPerCacheSet(int64_t stride, int64_t rows) {
  constexpr int64_t kWayBytes = 4096;
  const int64_t distance = std::abs(stride);
  if (distance < kWayBytes / 16) return 1;
  // Rows come back to the same set every `period`, drifting by a few bytes each time.
  int64_t crowd = 1;
  for (int64_t period = 1; period < rows && period <= 16; period *= 2) {
    const int64_t phase = distance % kWayBytes * period % kWayBytes;
    const int64_t drift = std::min(phase, kWayBytes - phase);
    crowd = std::max(crowd, std::min(rows / period, drift == 0 ? rows : kCacheLine / drift));
  }
  return crowd;
}

AxisVector<int> SourceOrder(const Move& move) {
  AxisVector<int> order = DestinationOrder(move);
  // A broadcast axis reads nothing new, and comes last.
  std::ranges::sort(order, {}, [&](int index) {
    return static_cast<uint64_t>(std::abs(move.axes[index].src_stride)) - 1;
  });
  return order;
}

AxisVector<int> DestinationOrder(const Move& move) {
  AxisVector<int> order;
  for (int index = move.axes.size() - 1; index >= 0; --index) order.push_back(index);
  return order;
}

DDim ChooseTile(const Move& move, const TileGoal& goal) {
  const AxisVector<int> src_order = SourceOrder(move);
  const AxisVector<int> dst_order = DestinationOrder(move);

  int64_t src_run = kCacheLine;
  int64_t dst_run = kCacheLine;
  while (true) {
    AxisVector<Demand> demands;
    for (int index = 0; index < move.axes.size(); ++index) demands.push_back({});
    DemandRun(move, src_order, src_run, &demands);
    DemandRun(move, dst_order, dst_run, &demands);

    DDim tile;
    for (int index = 0; index < move.axes.size(); ++index) {
      const int64_t extent = RoundUp(demands[index].extent, demands[index].multiple);
      // What is left over joins the last tile, so an axis is cut only if it holds two.
      tile.push_back(2 * extent > move.axes[index].extent ? move.axes[index].extent : extent);
    }
    const int64_t bytes = product(tile) * move.width;
    const int64_t written = RunIn(move, tile, dst_order);
    const bool has_runs = written == bytes ||
                          (RunIn(move, tile, src_order) >= goal.src_run && written >= goal.dst_run);
    if (4 * bytes >= 3 * (has_runs ? goal.enough_bytes : goal.bytes) || bytes == move.bytes())
      return tile;
    const bool source_next = dst_run >= goal.dst_run && src_run < std::max(goal.src_run, dst_run);
    (source_next ? src_run : dst_run) *= 2;
  }
}

}  // namespace phi::inline v1::cpu
