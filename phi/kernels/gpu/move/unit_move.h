#pragma once

#include <cstdint>
#include <vector>

#include "phi/kernels/gpu/move/arguments.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1::gpu {

// An extent for each axis of a UnitMove.
using Tile = AxisVector<int64_t>;

// A move in units that one access can carry: 1, 2, 4, 8 or 16 bytes, and aligned.
struct UnitMove {
  struct Axis {
    int64_t extent;
    int64_t src_stride;
    int64_t dst_stride;
    int64_t channel_stride = 0;  // Through a conversion's coefficients.

    friend bool operator==(const Axis& a, const Axis& b) = default;
  };

  int64_t units() const;
  // How many tiles cover the move.
  int64_t CountTiles(const Tile& tile) const;
  // The indices of one axis from `begin` up to `end`.
  UnitMove Slice(int axis, int64_t begin, int64_t end) const;

  std::vector<Axis> axes;  // The destination's innermost first.
  int src_unit = 1;
  int dst_unit = 1;
  // What the addresses of the first unit are multiples of, up to a chunk.
  int src_alignment = 1;
  int dst_alignment = 1;
  int64_t src_offset = 0;
  int64_t dst_offset = 0;
  int64_t first_channel = 0;

  friend bool operator==(const UnitMove& a, const UnitMove& b) = default;
};

// The largest power of two, up to `limit`, that divides every number whose bits are in `bits`.
constexpr int AlignmentOf(int64_t bits, int limit) {
  bits |= limit;
  return static_cast<int>(bits & -bits);
}

inline int AlignmentAt(const void* base, int64_t offset) {
  return AlignmentOf(static_cast<int64_t>(reinterpret_cast<uintptr_t>(base)) + offset, kChunkBytes);
}

// A normalised move in its widest units. An element of several units gains an axis.
UnitMove InUnits(const Move& move, int src_alignment, int dst_alignment);

// Parts of at most `max_tiles` tiles each, which are nowhere smaller than a tile.
std::vector<UnitMove> SplitForLaunches(const UnitMove& move, const Tile& tile, int64_t max_tiles);

}  // namespace phi::inline v1::gpu
