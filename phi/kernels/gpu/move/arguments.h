#pragma once

// What the two move kernels are told, and the index arithmetic that they share with the planner.
//
// An index i over several axes is never split into digits. With P_k the product of the extents
// inside axis k, its offset is Σ floor(i / P_k) · step_k, where step_k is the stride of axis k less
// the whole reach of the axis before it. The terms are independent, and each is two instructions.

#include <cstddef>
#include <cstdint>

#include "phi/backends/gpu/launch.h"
#include "phi/kernels/gpu/divisor.h"

namespace phi::inline v1::gpu {

// Global memory is read and written in aligned chunks, the widest access that a lane has.
inline constexpr int kChunkBytes = 16;
inline constexpr int kLineBytes = 128;

inline constexpr int kCopySteps = 4;  // Units for each thread.
inline constexpr int kTileSteps = 8;  // Chunks for each thread, at most.
inline constexpr int kMaxTileChunks = kTileSteps * kBlockThreads;
inline constexpr int kMaxSharedBytes = 32 * 1024;  // Two blocks fit an AMD compute unit.

// Every axis has an extent of two or more, so the limits on indices bound the ranks.
inline constexpr int kMaxGridAxes = 24;
inline constexpr int kMaxCopyAxes = 31;
inline constexpr int kMaxTileAxes = 15;

// The first of a thread's `steps` items, which lie a wavefront apart. Each wavefront thus takes one
// stretch of items, and shares few cache lines with the others.
PHI_HOST_DEVICE uint32_t FirstItem(uint32_t thread, uint32_t wavefront, uint32_t steps) {
  const uint32_t lane = thread & (wavefront - 1);
  return (thread - lane) * steps + lane;
}

struct CopyArguments {
  struct Axis {
    Divisor inner;
    int64_t src_step;
    int64_t dst_step;
  };

  const std::byte* src;  // Null writes zeros.
  std::byte* dst;
  uint32_t units;
  uint32_t wavefront;
  int rank;
  Axis axes[kMaxCopyAxes];
};

// An axis along which blocks step from tile to tile. Where the tile does not divide the extent, the
// last one steps back to end with the axis: every tile is whole, and a few bytes are moved twice.
struct GridAxis {
  Divisor tiles;
  uint32_t size;  // The tile's extent.
  uint32_t last;  // Where the last tile starts.
  int32_t channel_stride;
  int64_t src_stride;
  int64_t dst_stride;
};

// A tile in global memory, on one side: runs of consecutive bytes, each covered by `chunks` aligned
// chunks wherever it starts. An item is one chunk of one run.
struct TileSide {
  struct Axis {
    SmallDivisor inner;
    int32_t shared_step;
    int32_t channel_step;
    int64_t global_step;
  };
  struct Item {
    int64_t global;   // From the tile's start to the run's, plus `into_run`.
    uint32_t shared;  // From the tile's start to the run's.
    uint32_t channel;
    uint32_t into_run;  // The bytes of the run's earlier chunks.
  };

  // `kCount` items that lie `apart`. Together, they read each axis once.
  template <int kCount>
  PHI_HOST_DEVICE void Locate(uint32_t first, uint32_t apart, Item (&found)[kCount]) const {
    uint32_t runs[kCount];
    PHI_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const uint32_t item = first + i * apart;
      const uint32_t run = runs[i] = by_chunks.Divide(item);
      const uint32_t into_run = (item - run * chunks) * kChunkBytes;
      found[i] = {run * axes[0].global_step + into_run, run * axes[0].shared_step,
                  run * axes[0].channel_step, into_run};
    }
    PHI_NO_UNROLL
    for (int k = 1; k < rank; ++k) {
      const Axis axis = axes[k];
      PHI_UNROLL
      for (int i = 0; i < kCount; ++i) {
        const uint32_t count = axis.inner.Divide(runs[i]);
        found[i].global += count * axis.global_step;
        found[i].shared += count * axis.shared_step;
        found[i].channel += count * axis.channel_step;
      }
    }
  }

  PHI_HOST_DEVICE Item Locate(uint32_t item) const {
    Item found[1];
    Locate(item, 0, found);
    return found[0];
  }

  uint32_t run_bytes;
  uint32_t chunks;
  SmallDivisor by_chunks;
  uint32_t items;
  uint32_t steps;
  int rank;
  Axis axes[kMaxTileAxes];
};

// Where the units of a destination run lie in shared memory.
struct RunGather {
  struct Axis {
    SmallDivisor inner;
    int32_t step;
  };

  // The offsets of `kCount` units from the one at `first`. Those outside the run mean nothing.
  template <int kCount>
  PHI_HOST_DEVICE void Offsets(uint32_t base, uint32_t first, uint32_t (&offsets)[kCount]) const {
    base += first * axes[0].step;
    PHI_UNROLL
    for (int j = 0; j < kCount; ++j) offsets[j] = base + j * axes[0].step;
    PHI_NO_UNROLL
    for (int k = 1; k < rank; ++k) {
      const Axis axis = axes[k];
      PHI_UNROLL
      for (int j = 0; j < kCount; ++j) offsets[j] += axis.inner.Divide(first + j) * axis.step;
    }
  }

  int rank;
  Axis axes[kMaxTileAxes];
};

// Permutes the 32 banks within each 128 bytes of shared memory, by higher bits of the offset.
struct Swizzle {
  PHI_HOST_DEVICE uint32_t Flips(uint32_t offset) const { return offset >> shift & mask; }
  PHI_HOST_DEVICE uint32_t operator()(uint32_t offset) const { return offset ^ Flips(offset); }

  uint32_t shift;  // At least 2, so that a chunk stays together.
  uint32_t mask;   // Within bits 2 to 6, and none that would split a unit.
};

struct TileArguments {
  const std::byte* src;  // The lowest byte of the first tile's first run.
  std::byte* dst;
  // As offsets from `src`: the bytes that the whole move may read, and the starts of the tiles
  // whose chunks all lie among them.
  int64_t src_begin;
  int64_t src_end;
  int64_t lowest_inner_tile;
  int64_t highest_inner_tile;
  uint32_t first_unit;   // From the lowest byte of a source run to its first unit.
  uint32_t last_shared;  // The highest offset that a gather may read.
  uint32_t wavefront;
  Swizzle swizzle;
  int64_t sibling_stride;  // Between the destination runs that one gather serves.
  TileSide load;
  TileSide store;
  RunGather gather;
  RunGather channels;  // Likewise for a conversion's coefficients; of rank 0 where a run has one.
  int grid_rank;
  GridAxis grid[kMaxGridAxes];
};

// `unit` is 1, 2, 4, 8 or 16 bytes. With `siblings`, units of 1 and 2 bytes are gathered in words.
hipError_t LaunchCopy(const Launch& launch, int unit, const CopyArguments& arguments);
hipError_t LaunchTile(const Launch& launch, int unit, bool siblings,
                      const TileArguments& arguments);

}  // namespace phi::inline v1::gpu
