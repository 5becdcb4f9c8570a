// Chooses tiles. Each side proposes boxes that fill its innermost axes to some length; a tile is
// the smallest box around one proposal of each, and tiles are ranked by the cache lines they touch.

#include "phi/kernels/gpu/move/tile_shape.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "phi/core/integer_math.h"
#include "phi/kernels/gpu/move/arguments.h"

namespace phi::inline v1::gpu {
namespace {

// The weights are estimates from instruction counts, not measurements.
constexpr double kRunOverheadBytes = 16;     // Longer runs keep DRAM pages open.
constexpr double kBlockOverheadBytes = 768;  // Locating a tile, and the barrier.
constexpr double kAccessCost = 0.15;         // One access for each 16 bytes.
constexpr double kGatherAxisCost = 0.04;     // One more axis in the offset of each byte.
constexpr double kIdleCost = 0.15;           // A grid of one block for each multiprocessor.
constexpr double kLargeTileCost = 0.06;      // Few blocks are resident beside a large tile.
constexpr int64_t kLargeTileBytes = 20 * 1024;

// The source or the destination of a move.
class Side {
 public:
  static Side Source(const UnitMove& move) {
    return {move, &UnitMove::Axis::src_stride, move.src_unit, move.src_alignment};
  }
  static Side Destination(const UnitMove& move) {
    return {move, &UnitMove::Axis::dst_stride, move.dst_unit, move.dst_alignment};
  }

  // An axis joins the run if it leaves at most `max_gap` bytes between its steps.
  Runs RunsOf(const Tile& tile, int64_t max_gap) const {
    Runs runs{.inside = {}, .across = {}, .bytes = unit_};
    for (const int k : order_) {
      if (tile[k] == 1) continue;
      const int64_t gap = std::abs(stride(k)) - runs.bytes;
      // Steps that overlap or interleave can be read as one run, but not written.
      if (gap > max_gap || (max_gap == 0 && (gap != 0 || !runs.across.empty()))) {
        runs.across.push_back(k);
        runs.count *= tile[k];
        continue;
      }
      runs.inside.push_back(k);
      runs.bytes += std::abs(stride(k)) * (tile[k] - 1);
      runs.lowest += std::min<int64_t>(stride(k), 0) * (tile[k] - 1);
    }
    int64_t starts = StartBits(tile, runs) | alignment_;
    for (const int k : order_) starts |= (extent(k) % tile[k]) * stride(k);  // The last tiles.
    runs.chunks = CeilDiv(runs.bytes + kChunkBytes - AlignmentOf(starts, kChunkBytes), kChunkBytes);
    return runs;
  }

  // The expected bytes of the cache lines that a tile touches.
  double Traffic(const Tile& tile) const {
    const Runs runs = RunsOf(tile, kLineBytes / 2);
    // An address that starts a chunk is taken to start a line, as allocations do.
    const int64_t base = alignment_ % kChunkBytes;
    const int alignment = AlignmentOf(StartBits(tile, runs) | base, kLineBytes);
    const int64_t lines = RoundUp(runs.bytes, alignment) + kLineBytes - alignment;
    return static_cast<double>(runs.count) * (static_cast<double>(lines) + kRunOverheadBytes);
  }

  // The box of the innermost axes with at most `units` units, and the axis that it cuts, or -1.
  std::pair<Tile, int> Fill(int64_t units) const {
    Tile tile;
    for (int k = 0; k < order_.size(); ++k) tile.push_back(1);
    for (const int k : order_) {
      tile[k] = std::min(units, extent(k));
      if (tile[k] < extent(k)) return {tile, k};
      units /= tile[k];
    }
    return {tile, -1};
  }

  std::vector<Tile> Proposals() const {
    std::vector<Tile> proposals;
    const auto propose = [&](const Tile& tile) {
      if (!std::ranges::contains(proposals, tile)) proposals.push_back(tile);
    };
    propose(Fill(1).first);
    for (int64_t bytes = 2 * kChunkBytes; bytes <= kMaxSharedBytes; bytes *= 2) {
      auto [tile, cut] = Fill(bytes / unit_);
      if (cut < 0) {
        propose(tile);
        break;
      }
      // A power of two, and equal parts of the axis in whole chunks and in whole lines.
      const int64_t most = tile[cut];
      tile[cut] = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(most)));
      propose(tile);
      for (const auto& [whole, limit] : {std::pair(kChunkBytes, most), std::pair(kLineBytes, most),
                                         std::pair(kChunkBytes, most - most / 4)}) {
        const int64_t part = CeilDiv(extent(cut), CeilDiv(extent(cut), limit));
        tile[cut] = std::min(RoundUp(part, whole / AlignmentOf(stride(cut), whole)), extent(cut));
        propose(tile);
      }
    }
    return proposals;
  }

 private:
  Side(const UnitMove& move, int64_t UnitMove::Axis::* member, int unit, int alignment)
      : move_(move), member_(member), unit_(unit), alignment_(alignment) {
    for (int k = 0; k < static_cast<int>(move.axes.size()); ++k) order_.push_back(k);
    // An axis that repeats the same bytes lengthens no run, so it comes last.
    std::ranges::sort(order_, {}, [this](int k) {
      return std::pair(stride(k) == 0 ? INT64_MAX : std::abs(stride(k)), k);
    });
  }

  int64_t extent(int k) const { return move_.axes[k].extent; }
  int64_t stride(int k) const { return move_.axes[k].*member_; }

  // The bits of the distances between the starts of runs, in all but the last tiles.
  int64_t StartBits(const Tile& tile, const Runs& runs) const {
    int64_t bits = runs.lowest;
    for (const int k : runs.across) bits |= stride(k);
    for (const int k : order_) bits |= tile[k] < extent(k) ? tile[k] * stride(k) : 0;
    return bits;
  }

  const UnitMove& move_;
  int64_t UnitMove::Axis::* member_;
  int unit_;
  int alignment_;
  AxisList order_;
};

constexpr int64_t kMaxSourceGap = kChunkBytes;

int64_t Volume(const Tile& tile) {
  int64_t volume = 1;
  for (const int64_t extent : tile) volume *= extent;
  return volume;
}

// No less than the layout takes without padding. Rows that are off the chunk grid cost their skew.
int64_t SharedBytes(const UnitMove& move, const Tile& tile, const Runs& src) {
  int64_t bytes = src.chunks * kChunkBytes;
  AxisList rows = src.across;
  std::ranges::sort(rows);
  for (const int k : rows) bytes = (bytes + ((move.axes[k].src_stride - bytes) & 15)) * tile[k];
  return bytes;
}

}  // namespace

TileShape::TileShape(const UnitMove& move, const Tile& extents)
    : tile(extents),
      src(Side::Source(move).RunsOf(extents, kMaxSourceGap)),
      dst(Side::Destination(move).RunsOf(extents, 0)) {}

std::vector<RankedTile> RankTiles(const UnitMove& move, const GPUInfo& device, int count) {
  const Side source = Side::Source(move);
  const Side destination = Side::Destination(move);
  const double unit = (move.src_unit + move.dst_unit) / 2.0;
  const std::vector<Tile> for_destination = destination.Proposals();

  std::vector<RankedTile> ranked;
  for (const Tile& for_source : source.Proposals()) {
    for (Tile tile : for_destination) {
      for (int k = 0; k < tile.size(); ++k) tile[k] = std::max(tile[k], for_source[k]);
      const int64_t volume = Volume(tile);
      if (volume * move.dst_unit > kMaxTileChunks * kChunkBytes) continue;
      const Runs src = source.RunsOf(tile, kMaxSourceGap);
      const Runs dst = destination.RunsOf(tile, 0);
      const int64_t shared = SharedBytes(move, tile, src);
      if (shared > kMaxSharedBytes || dst.count * dst.chunks > kMaxTileChunks) continue;

      const int64_t accesses = RoundUp(src.count * src.chunks, kBlockThreads) +
                               RoundUp(dst.count * dst.chunks, kBlockThreads);
      const double per_tile = source.Traffic(tile) + destination.Traffic(tile) +
                              kAccessCost * kChunkBytes * accesses + kBlockOverheadBytes;
      const double tiles = move.CountTiles(tile);
      const double cost = per_tile * tiles / (move.units() * unit) +
                          kGatherAxisCost * std::max(dst.inside.size() - 1, 0) / unit +
                          kIdleCost * device.multiprocessors / tiles +
                          (shared > kLargeTileBytes ? kLargeTileCost : 0);

      const auto place = std::ranges::upper_bound(ranked, cost, {}, &RankedTile::cost);
      if (place - ranked.begin() >= count) continue;
      if (std::ranges::contains(ranked, tile, &RankedTile::tile)) continue;
      ranked.insert(place, {tile, cost});
      if (std::ssize(ranked) > count) ranked.pop_back();
    }
  }
  return ranked;
}

double CostOfCopy(const UnitMove& move) {
  // With no shared memory, only what one instruction of 32 lanes takes is coalesced.
  const Side destination = Side::Destination(move);
  const Tile tile = destination.Fill(32).first;
  const double bytes = Volume(tile) * move.dst_unit;
  const bool is_dense = TileShape(move, destination.Fill(kBlockThreads).first).dst.count == 1;
  const double written = is_dense ? bytes : destination.Traffic(tile);
  return (Side::Source(move).Traffic(tile) + written) / bytes +
         kAccessCost * kChunkBytes / move.dst_unit;
}

}  // namespace phi::inline v1::gpu
