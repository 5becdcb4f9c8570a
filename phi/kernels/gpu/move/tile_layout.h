#pragma once

#include <cstdint>

#include "phi/kernels/gpu/move/arguments.h"
#include "phi/kernels/gpu/move/tile_shape.h"

namespace phi::inline v1::gpu {

// One launch of a tile kernel, but for its two pointers.
struct TileLayout {
  TileArguments Bind(const void* src, void* dst) const;

  TileArguments arguments;
  int64_t src_offset;
  int64_t dst_offset;
  int64_t first_channel;
  uint32_t blocks;
  uint32_t shared_bytes;
  bool siblings;
};

// Lays a tile that RankTiles gave out in shared memory, with the fewest bank conflicts found.
TileLayout LayOutTile(const UnitMove& move, const Tile& tile, int wavefront, bool allow_siblings);

}  // namespace phi::inline v1::gpu
