#pragma once

// The second half of a tile kernel: each lane gathers the units of one aligned chunk of the
// destination, and stores them at once. Only a chunk that sticks out of its run goes unit by unit.

#include "phi/kernels/gpu/move/tile_load.h"

namespace phi::inline v1::gpu {

template <typename Unit>
struct alignas(kChunkBytes) UnitsOfChunk {
  static constexpr int kCount = kChunkBytes / sizeof(Unit);
  Unit at[kCount];
};

template <typename Unit>
struct TargetChunk {
  static constexpr int kCount = UnitsOfChunk<Unit>::kCount;

  PHI_DEVICE bool Holds(uint32_t j) const { return first + j < run_units; }
  PHI_DEVICE bool IsWhole() const { return Holds(0) && Holds(kCount - 1); }

  PHI_DEVICE UnitsOfChunk<Unit> Load() const {
    if (IsWhole()) return BitCast<UnitsOfChunk<Unit>>(LoadGlobal<uint4>(address));
    UnitsOfChunk<Unit> units{};
    PHI_UNROLL
    for (int j = 0; j < kCount; ++j) {
      if (Holds(j)) units.at[j] = LoadGlobal<Unit>(address + j * sizeof(Unit));
    }
    return units;
  }

  PHI_DEVICE void Store(const UnitsOfChunk<Unit>& units, int64_t shift = 0) const {
    if (IsWhole()) return StoreGlobal(address + shift, BitCast<uint4>(units));
    PHI_UNROLL
    for (int j = 0; j < kCount; ++j) {
      if (Holds(j)) StoreGlobal(address + shift + j * sizeof(Unit), units.at[j]);
    }
  }

  std::byte* address;
  uint32_t first;  // The first unit's place in the run. It wraps where that is before the run.
  uint32_t run_units;
  uint32_t channel;          // The run's first.
  uint32_t offsets[kCount];  // Of the units' sources, in shared memory.
};

// Offsets from outside a run are clamped rather than skipped, so that the lanes stay together.
template <typename T>
PHI_DEVICE T Gather(const TileArguments& args, uint32_t offset) {
  return LoadShared<T>(args.swizzle(Lesser(offset, args.last_shared)));
}

// Loads this block's tile, and calls `write` with each of this thread's chunks of the destination.
template <typename Unit, typename Write>
PHI_DEVICE void ForEachTargetChunk(const TileArguments& args, const Write& write) {
  constexpr uint32_t kUnit = sizeof(Unit);
  const TileOrigin tile = LocateTile(args);
  const uint32_t base = LoadTile(args, tile.src);

  const OwnItems own(args, args.store);
  PHI_NO_UNROLL
  for (uint32_t item = own.first; item < own.end; item += args.wavefront) {
    const TileSide::Item found = args.store.Locate(item);
    std::byte* const place = args.dst + tile.dst + found.global;
    TargetChunk<Unit> chunk;
    chunk.address = ChunkAround(place);
    chunk.first = found.into_run / kUnit - SkewOf(place) / kUnit;
    chunk.run_units = args.store.run_bytes / kUnit;
    chunk.channel = tile.channel + found.channel;
    args.gather.Offsets(base + found.shared, chunk.first, chunk.offsets);
    write(chunk);
  }
}

}  // namespace phi::inline v1::gpu
