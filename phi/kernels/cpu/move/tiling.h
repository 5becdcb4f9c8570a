#pragma once

#include <cstdint>

#include "phi/kernels/permute/move.h"

namespace phi::inline v1::cpu {

struct TileGoal {
  int64_t bytes;
  // The source's runs grow to this length before the destination's grow past `dst_run`.
  int64_t src_run;
  int64_t dst_run;
  int64_t enough_bytes;  // Suffices for a tile that has both runs, or writes a single one.

  friend bool operator==(const TileGoal& a, const TileGoal& b) = default;
};

// The extent of a tile on each axis of `move`. A tile takes the inner axes of both sides, so that
// it reads and writes whole cache lines, and cuts through at most two axes.
DDim ChooseTile(const Move& move, const TileGoal& goal);

// The destination's dense run: its bytes, and how many axes lie outside it.
struct DenseRun {
  int64_t bytes;
  int outer_axes;
};
DenseRun DestinationRun(const Move& move);

// Of `rows` lines that lie `stride` bytes apart, how many fall in one set of the first-level cache.
int64_t RowsPerCacheSet(int64_t stride, int64_t rows);
// A set has 8 to 12 ways, so from this many lines on they start to evict each other.
inline constexpr int64_t kCrowdedSet = 8;

// The indices of a normalised move's axes, innermost first on one side.
AxisVector<int> SourceOrder(const Move& move);
AxisVector<int> DestinationOrder(const Move& move);

}  // namespace phi::inline v1::cpu
