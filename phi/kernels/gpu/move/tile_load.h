#pragma once

// The first half of a tile kernel: the source's runs go to shared memory as they are.
//
// Each run starts in shared memory at the same offset within a chunk as it does in global memory.
// So aligned chunks go to aligned chunks whatever the extents and pointers, and a unit's place is
// still linear in its indices. The price is a few bytes read on either side of a run, and ignored.

#include "phi/backends/gpu/device.h"
#include "phi/kernels/gpu/move/arguments.h"

namespace phi::inline v1::gpu {

PHI_DEVICE uint32_t Lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }

// How far an address lies past the start of its chunk.
PHI_DEVICE uint32_t SkewOf(const std::byte* address) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address)) & (kChunkBytes - 1);
}

template <typename Byte>
PHI_DEVICE Byte* ChunkAround(Byte* address) {
  return address - (reinterpret_cast<uintptr_t>(address) & (kChunkBytes - 1));
}

// This block's tile, as offsets from the first tile.
struct TileOrigin {
  int64_t src;
  int64_t dst;
  uint32_t channel;
};

PHI_DEVICE TileOrigin LocateTile(const TileArguments& args) {
  TileOrigin origin{0, 0, 0};
  uint32_t rest = blockIdx.x;
  PHI_NO_UNROLL
  for (int k = 0; k < args.grid_rank; ++k) {
    const GridAxis& axis = args.grid[k];
    const uint32_t outer = axis.tiles.Divide(rest);
    const uint32_t next = (rest - outer * axis.tiles.value) * axis.size;
    const uint32_t start = Lesser(next, axis.last);
    origin.src += start * axis.src_stride;
    origin.dst += start * axis.dst_stride;
    origin.channel += start * axis.channel_stride;
    rest = outer;
  }
  return origin;
}

// The swizzle's two low bits reorder the words within the chunk, which is done in registers.
PHI_DEVICE void StoreSwizzled(const Swizzle& swizzle, uint32_t offset, uint4 chunk) {
  const uint32_t flips = swizzle.Flips(offset);
  const bool swap_words = (flips & 4) != 0;
  const bool swap_halves = (flips & 8) != 0;
  const uint32_t x = swap_words ? chunk.y : chunk.x;
  const uint32_t y = swap_words ? chunk.x : chunk.y;
  const uint32_t z = swap_words ? chunk.w : chunk.z;
  const uint32_t w = swap_words ? chunk.z : chunk.w;
  StoreShared(offset ^ (flips & ~(kChunkBytes - 1)),
              make_uint4(swap_halves ? z : x, swap_halves ? w : y, swap_halves ? x : z,
                         swap_halves ? y : w));
}

// This thread's items on one side, a wavefront apart.
struct OwnItems {
  PHI_DEVICE OwnItems(const TileArguments& args, const TileSide& side)
      : first(FirstItem(threadIdx.x, args.wavefront, side.steps)),
        end(Lesser(first + side.steps * args.wavefront, side.items)) {}

  uint32_t first;
  uint32_t end;
};

struct SourceChunk {
  PHI_DEVICE SourceChunk(const TileArguments& args, const std::byte* tile,
                         const TileSide::Item& item) {
    const uint32_t place = SkewOf(tile) + item.shared + item.into_run;
    address = ChunkAround(tile + item.global);
    shared = place - place % kChunkBytes;
    is_needed = item.into_run < args.load.run_bytes + place % kChunkBytes;
  }

  const std::byte* address;
  uint32_t shared;
  bool is_needed;  // A run that starts early in its first chunk may not reach its last.
};

// For the few tiles whose chunks stick out of the source, of which no byte may be read.
PHI_DEVICE void LoadTileAtEdge(const TileArguments& args, const std::byte* tile) {
  PHI_NO_UNROLL
  for (uint32_t item = threadIdx.x; item < args.load.items; item += kBlockThreads) {
    const SourceChunk chunk(args, tile, args.load.Locate(item));
    const int64_t offset = chunk.address - args.src;
    if (offset >= args.src_begin && offset + kChunkBytes <= args.src_end) {
      StoreSwizzled(args.swizzle, chunk.shared, LoadGlobal<uint4>(chunk.address));
      continue;
    }
    PHI_NO_UNROLL
    for (int j = 0; j < kChunkBytes; ++j) {
      if (offset + j < args.src_begin || offset + j >= args.src_end) continue;
      StoreShared(args.swizzle(chunk.shared + j), LoadGlobal<uint8_t>(chunk.address + j));
    }
  }
}

// Some of a thread's chunks, on their way to shared memory.
class ChunksInFlight {
 public:
  static constexpr int kCount = 4;

  PHI_DEVICE void Load(const TileArguments& args, const std::byte* tile, const OwnItems& own) {
    TileSide::Item items[kCount];
    args.load.Locate(own.first, args.wavefront, items);
    PHI_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const SourceChunk chunk(args, tile, items[i]);
      const bool is_mine = chunk.is_needed && own.first + i * args.wavefront < own.end;
      places_[i] = is_mine ? chunk.shared : kNowhere;
      if (is_mine) chunks_[i] = LoadGlobal<uint4>(chunk.address);
    }
  }

  PHI_DEVICE void Store(const Swizzle& swizzle) const {
    PHI_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (places_[i] != kNowhere) StoreSwizzled(swizzle, places_[i], chunks_[i]);
    }
  }

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  uint4 chunks_[kCount] = {};
  uint32_t places_[kCount];
};

// All of the loads are in flight before the first store waits for one.
PHI_DEVICE void LoadInnerTile(const TileArguments& args, const std::byte* tile) {
  OwnItems own(args, args.load);
  static_assert(2 * ChunksInFlight::kCount == kTileSteps);
  ChunksInFlight early;
  early.Load(args, tile, own);
  own.first += ChunksInFlight::kCount * args.wavefront;
  if (own.first < own.end) {
    ChunksInFlight late;
    late.Load(args, tile, own);
    early.Store(args.swizzle);
    late.Store(args.swizzle);
  } else {
    early.Store(args.swizzle);
  }
}

// Loads the tile, waits for the block, and returns the shared offset of the tile's first unit.
PHI_DEVICE uint32_t LoadTile(const TileArguments& args, int64_t tile) {
  if (tile >= args.lowest_inner_tile && tile <= args.highest_inner_tile) {
    LoadInnerTile(args, args.src + tile);
  } else {
    LoadTileAtEdge(args, args.src + tile);
  }
  __syncthreads();
  return SkewOf(args.src + tile) + args.first_unit;
}

}  // namespace phi::inline v1::gpu
