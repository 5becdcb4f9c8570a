// Builds each destination vector with table look-ups into a few windows of the source. It serves
// whatever stays local: RGB and other tiny extents, small matrices, odd widths, steps and flips.

#include <cstdlib>
#include <limits>
#include <numeric>
#include <optional>

#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/shuffle_kernels.h"
#include "phi/kernels/cpu/move/tile.h"

namespace phi::inline v1::cpu {
namespace {

// A pattern's tables share the first-level cache with the data.
constexpr int64_t kMaxPatternVectors = 32;
constexpr int kMaxWindows = 16;
constexpr double kCyclesPerVector = 1.5;
constexpr double kCyclesPerWindow = 1.5;

// A dense run of the destination, and how it repeats: along its outermost axis, where the last
// repeat overlaps the one before it, and along the other axes.
struct Pattern {
  AxisVector<MoveAxis> axes;
  int64_t bytes = 0;
  int64_t outermost_extent = 0;
  AxisVector<MoveAxis> others;
};

std::optional<Pattern> FindPattern(const Move& move, int vector_bytes) {
  std::optional<Pattern> best;
  double least_waste = std::numeric_limits<double>::infinity();
  int64_t inner_bytes = move.width;
  for (int index = move.axes.size() - 1; index >= 0; --index) {
    const MoveAxis& axis = move.axes[index];
    if (axis.dst_stride != inner_bytes) break;
    const int64_t most = std::min(axis.extent, kMaxPatternVectors * vector_bytes / inner_bytes);
    for (int64_t taken = CeilDiv(vector_bytes, inner_bytes); taken <= most; ++taken) {
      const int64_t vectors = CeilDiv(taken * inner_bytes, vector_bytes);
      const int64_t written = CeilDiv(axis.extent, taken) * vectors * vector_bytes;
      // Stores that straddle lines are slow; longer patterns cost more to plan, and must earn it.
      const bool whole_vectors = taken * inner_bytes % vector_bytes == 0;
      const double waste = static_cast<double>(written) / (axis.extent * inner_bytes) +
                           (whole_vectors ? 0 : 0.4) + 0.01 * vectors;
      if (waste < least_waste) {
        least_waste = waste;
        const MoveAxis* split = move.axes.begin() + index;
        best = {
            {split, move.axes.end()}, taken * inner_bytes, axis.extent, {move.axes.begin(), split}};
        best->axes[0].extent = taken;
      }
      if (whole_vectors) break;
    }
    inner_bytes *= axis.extent;
  }
  return best;
}

std::vector<Offsets> ListRepeats(const Move& move, const Pattern& pattern) {
  const MoveAxis& split = pattern.axes[0];
  // Repeats that read the same source lines follow each other.
  AxisVector<MoveAxis> outer;
  AxisVector<MoveAxis> inner;
  for (const MoveAxis& axis : pattern.others) {
    (std::abs(axis.src_stride) < std::abs(split.src_stride) ? inner : outer).push_back(axis);
  }
  const std::vector<Offsets> nearby = ListOffsets(inner);
  std::vector<Offsets> repeats;
  for (const Offsets& base : ListOffsets(outer, {move.src_offset, move.dst_offset})) {
    for (int64_t next = 0; next < pattern.outermost_extent; next += split.extent) {
      const int64_t first = std::min(next, pattern.outermost_extent - split.extent);
      for (const Offsets& near : nearby) {
        repeats.push_back({base.src + first * split.src_stride + near.src,
                           base.dst + first * split.dst_stride + near.dst});
      }
    }
  }
  return repeats;
}

// The source offsets that a window may cover at every repeat, without leaving the tile's span.
struct Bounds {
  int64_t begin = 0;
  int64_t end = 0;
};

// Covers the sources of one vector's lanes with the fewest windows, and appends their offsets.
// Returns false if that takes more than `limit`.
bool AddVector(std::span<const int64_t> sources, const ShuffleKernelInfo& kernel, Bounds bounds,
               int limit, ShuffleLoop::Lanes* lanes, std::vector<int64_t>* windows) {
  constexpr int64_t kNone = std::numeric_limits<int64_t>::max();
  int64_t lowest = std::ranges::min(sources);
  while (lowest != kNone) {
    if (std::ssize(*windows) == limit) return false;
    const int64_t start = std::min(lowest, bounds.end - kernel.window_bytes);
    int64_t next = kNone;
    for (size_t lane = 0; lane < sources.size(); ++lane) {
      if (sources[lane] >= start + kernel.window_bytes) {
        next = std::min(next, sources[lane]);
      } else if (sources[lane] >= lowest) {
        lanes->position[lane * kernel.lane_bytes] =
            (sources[lane] - start) >> (kernel.lane_bytes / 2);
        lanes->window[lane * kernel.lane_bytes] = windows->size();
      }
    }
    windows->push_back(start);
    lowest = next;
  }
  return true;
}

class ShuffleTile final : public Tile {
 public:
  ShuffleTile(const ShuffleKernelInfo& kernel, ShuffleLoop loop)
      : loop_(std::move(loop)),
        function_(loop_.windows <= ShuffleKernelInfo::kUnrolledWindows
                      ? kernel.unrolled[loop_.windows - 1]
                      : kernel.any_windows),
        vector_bytes_(kernel.vector_bytes) {}

  void Run(const std::byte* src, std::byte* dst, Slice slice) const override {
    function_(loop_, src, dst, slice);
  }

  std::string Describe() const override {
    return Format("shuffles into a pattern of %d %d-byte vectors, from %d loads each",
                  loop_.lanes.size(), vector_bytes_, loop_.windows);
  }

 private:
  ShuffleLoop loop_;
  ShuffleKernelInfo::Function function_;
  int vector_bytes_;
};

bool FitsLanes(const Move& move, int lane_bytes) {
  const auto fits = [=](const MoveAxis& axis) { return axis.src_stride % lane_bytes == 0; };
  return move.width % lane_bytes == 0 && std::ranges::all_of(move.axes, fits);
}

void Offer(const Move& move, const ShuffleKernelInfo& kernel, Loops id, TileChoice* best) {
  const double least_cycles = kCyclesPerVector + 2 * kCyclesPerWindow;
  if (move.bytes() * least_cycles >= best->cycles * kernel.vector_bytes) return;
  if (!FitsLanes(move, kernel.lane_bytes)) return;
  const std::optional<Pattern> pattern = FindPattern(move, kernel.vector_bytes);
  if (!pattern) return;

  const int64_t repeats = move.bytes() / (pattern->bytes / pattern->axes[0].extent) /
                          pattern->outermost_extent *
                          CeilDiv(pattern->outermost_extent, pattern->axes[0].extent);
  const int64_t vectors = CeilDiv(pattern->bytes, kernel.vector_bytes);
  const double affordable =
      (best->cycles / (repeats * vectors) - kCyclesPerVector) / kCyclesPerWindow;
  if (affordable < 1) return;
  const int limit = static_cast<int>(std::min<double>(affordable, kMaxWindows));

  std::vector<int64_t> sources;  // Of each lane of the pattern.
  sources.reserve(pattern->bytes / kernel.lane_bytes);
  for (const Offsets& element : ListOffsets(pattern->axes)) {
    for (int64_t at = 0; at < move.width; at += kernel.lane_bytes)
      sources.push_back(element.src + at);
  }
  const auto [lowest, highest] = std::ranges::minmax(sources);
  const Bounds bounds{lowest, highest + kernel.lane_bytes};
  if (bounds.end - bounds.begin < kernel.window_bytes) return;

  ShuffleLoop loop;
  loop.lanes.resize(vectors);
  std::vector<std::vector<int64_t>> windows(vectors);
  const auto start_of = [&](int64_t vector) {
    return std::min(vector * kernel.vector_bytes, pattern->bytes - kernel.vector_bytes);
  };
  for (int64_t vector = 0; vector < vectors; ++vector) {
    const std::span<const int64_t> own(&sources[start_of(vector) / kernel.lane_bytes],
                                       kernel.vector_bytes / kernel.lane_bytes);
    if (!AddVector(own, kernel, bounds, limit, &loop.lanes[vector], &windows[vector])) return;
    loop.windows = std::max<int>(loop.windows, windows[vector].size());
  }
  for (int64_t vector = 0; vector < vectors; ++vector) {
    windows[vector].resize(loop.windows, windows[vector].front());
    loop.offsets.push_back(start_of(vector));
    loop.offsets.insert(loop.offsets.end(), windows[vector].begin(), windows[vector].end());
  }
  loop.steps = ListRepeats(move, *pattern);
  const double cycles = repeats * vectors * (kCyclesPerVector + loop.windows * kCyclesPerWindow);
  *best = {std::make_unique<ShuffleTile>(kernel, std::move(loop)), cycles, id};
}

}  // namespace

void OfferShuffleTile(const Move& move, Loops barred, TileChoice* best) {
  Loops loop = kFirstShuffleLoop;
  for (const ShuffleKernelInfo& kernel : ShuffleKernels()) {
    if ((barred & loop) == 0) Offer(move, kernel, loop, best);
    loop <<= 1;
  }
}

}  // namespace phi::inline v1::cpu
