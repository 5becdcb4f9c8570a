#pragma once

// The first half of a tile kernel: the source's runs go to shared memory as they are.
//
// Each run starts in shared memory at the same offset within a chunk as it does in global memory.
// So aligned chunks go to aligned chunks whatever the extents and pointers, and a unit's place is
// still linear in its indices. The price is a few bytes read on either side of a run, and ignored.

#include "phi/backends/gpu/device.h"
#include "phi/kernels/gpu/move/arguments.h"

namespace phi::inline v1::gpu {

// How far an address lies past the start of its chunk.
PHI_DEVICE uint32_t SkewOf(const std::byte* address) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address)) & (kChunkBytes - 1);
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
    const uint32_t index = rest - outer * axis.tiles.value;
    const bool is_last = index + 1 == axis.tiles.value;
    origin.src += index * axis.src_step - (is_last ? axis.src_back : 0);
    origin.dst += index * axis.dst_step - (is_last ? axis.dst_back : 0);
    origin.channel += index * axis.channel_step - (is_last ? axis.channel_back : 0);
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

struct SourceChunk {
  int64_t global;  // From args.src.
  uint32_t shared;
  bool is_needed;  // A run that starts early in its first chunk may not reach its last.
};

PHI_DEVICE SourceChunk LocateSourceChunk(const TileArguments& args, int64_t tile, uint32_t item) {
  const TileSide::Item found = args.load.Locate(item);
  const uint32_t run = SkewOf(args.src + tile) + found.shared;
  const auto into_run = static_cast<int32_t>(found.chunk * kChunkBytes - run % kChunkBytes);
  return {tile + found.global + into_run, run + into_run,
          into_run < static_cast<int32_t>(args.load.run_bytes)};
}

// For the few tiles whose chunks stick out of the source, of which no byte may be read.
PHI_DEVICE void LoadTileAtEdge(const TileArguments& args, int64_t tile) {
  PHI_NO_UNROLL
  for (uint32_t item = threadIdx.x; item < args.load.items; item += kBlockThreads) {
    const SourceChunk chunk = LocateSourceChunk(args, tile, item);
    if (chunk.global >= args.src_begin && chunk.global + kChunkBytes <= args.src_end) {
      StoreSwizzled(args.swizzle, chunk.shared, LoadGlobal<uint4>(args.src + chunk.global));
      continue;
    }
    PHI_NO_UNROLL
    for (int j = 0; j < kChunkBytes; ++j) {
      if (chunk.global + j < args.src_begin || chunk.global + j >= args.src_end) continue;
      StoreShared(args.swizzle(chunk.shared + j), LoadGlobal<uint8_t>(args.src + chunk.global + j));
    }
  }
}

PHI_DEVICE void LoadInnerTile(const TileArguments& args, int64_t tile) {
  const uint32_t first = FirstItem(threadIdx.x, args.wavefront, args.load.steps);
  const auto is_mine = [&](uint32_t step) {
    return step < args.load.steps && first + step * args.wavefront < args.load.items;
  };
  // All of the loads are in flight before the first store waits for one.
  uint4 chunks[kTileSteps] = {};
  uint32_t places[kTileSteps] = {};
  PHI_UNROLL
  for (int step = 0; step < kTileSteps; ++step) {
    if (!is_mine(step)) continue;
    const SourceChunk chunk = LocateSourceChunk(args, tile, first + step * args.wavefront);
    places[step] = chunk.shared;
    if (chunk.is_needed) chunks[step] = LoadGlobal<uint4>(args.src + chunk.global);
  }
  PHI_UNROLL
  for (int step = 0; step < kTileSteps; ++step) {
    if (is_mine(step)) StoreSwizzled(args.swizzle, places[step], chunks[step]);
  }
}

// Loads the tile, waits for the block, and returns the shared offset of the tile's first unit.
PHI_DEVICE uint32_t LoadTile(const TileArguments& args, int64_t tile) {
  const int64_t begin = tile + args.tile_begin;
  const int64_t end = tile + args.tile_end;
  if (begin - SkewOf(args.src + begin) >= args.src_begin &&
      end + (-SkewOf(args.src + end) & (kChunkBytes - 1)) <= args.src_end) {
    LoadInnerTile(args, tile);
  } else {
    LoadTileAtEdge(args, tile);
  }
  __syncthreads();
  return SkewOf(args.src + tile) + args.first_unit;
}

}  // namespace phi::inline v1::gpu
