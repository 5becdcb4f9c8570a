#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include "phi/kernels/permute/lower_transform.h"

// A move with arithmetic runs tile by tile, in up to three steps that meet in the cache:
//
//   source --gather--> rows --convert--> rows --scatter--> destination
//
// Only dense rows are converted. They follow the side with the wider dtype, which is then read or
// written where it lies, so that the move engine shuffles the narrower elements. A move with
// padding keeps the padded axis outermost in its tile: rows of zeros follow the data, and one
// scatter writes whole blocks.
//
// Near the size of the caches, rows follow the destination, while the next tile's source is
// prefetched. Past it they stream too. A scatter then writes to a stage, which streams out in turn.

namespace phi::inline v1::cpu::convert {

// What a move does with each element.
struct Workload {
  int64_t src_width;
  int64_t dst_width;
  int64_t work_width;  // What the arithmetic computes in; 0 for a move that only pads.
  bool reads_dst;
  bool prefetches;  // The tensors strain the caches.
  bool streams;     // They outgrow them, and the destination is not read.
};

struct TiledAxis : TransformAxis {
  int64_t tile;  // The indices in a full tile. At most two axes are cut: 1 < tile < extent.
};

struct Tiling {
  std::vector<TiledAxis> axes;  // In the order of a tile's memory, innermost first.
  int row_axes = 0;             // So many of them make one row.
  bool gathers = false;
  bool scatters = false;
  int64_t src_offset = 0;
  int64_t dst_offset = 0;
  int64_t first_channel = 0;
};

Tiling ChooseTiling(const TransformMove& move, const Workload& load);

std::ostream& operator<<(std::ostream& os, const Tiling& tiling);

}  // namespace phi::inline v1::cpu::convert
