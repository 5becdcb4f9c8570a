#pragma once

#include <array>
#include <optional>
#include <vector>

#include "phi/kernels/cpu/convert/tiling.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1::cpu::convert {

// Everything that differs between a full tile and one at an edge.
struct TileShape {
  int64_t row_length = 1;
  // Where each row starts, in bytes: in the tensor, or in the buffer that stands in for it.
  std::vector<int64_t> src_rows;
  std::vector<int64_t> dst_rows;
  std::vector<int64_t> work_rows;
  std::vector<int64_t> table_rows;  // In entries of the table of coefficients.
  std::optional<TileMove> gather;
  std::optional<TileMove> gather_dst;  // Of the old values.
  std::optional<TileMove> scatter;

  // Only where the tensors strain the caches.
  // An offset in each cache line that the tile reads.
  std::vector<int64_t> src_lines;
  std::vector<int64_t> dst_lines;
  int64_t run_bytes = 0;  // If not 0, the scatter fills a stage with runs this long.
  std::vector<int64_t> stage_runs;
  std::vector<int64_t> dst_runs;
};

struct PlacedTile {
  const TileShape* shape;
  int64_t src_offset;
  int64_t dst_offset;
  int64_t table_offset;
  int64_t phase;
};

// A tiling, worked out into addresses.
class TileGeometry {
 public:
  TileGeometry(const Tiling& tiling, const Workload& load);

  int64_t tiles() const { return tiles_; }
  PlacedTile At(int64_t index) const;

  // The channel whose coefficient each entry of the table holds, and Coefficients::period.
  const std::vector<int>& table_channels() const { return table_channels_; }
  int64_t period() const { return period_; }

  // The bytes of one worker's buffers, in whole cache lines. Those from `zeros_begin` on in the
  // destination's hold padding.
  struct Buffers {
    int64_t src = 0;
    int64_t dst = 0;
    int64_t work = 0;
    int64_t stage = 0;
    int64_t zeros_begin = 0;
  };
  const Buffers& buffers() const { return buffers_; }

 private:
  // One axis of the grid of tiles. Strides are of a whole tile.
  struct GridAxis {
    int64_t count;
    int64_t src_stride;
    int64_t dst_stride;
    int64_t table_stride;
    int64_t phase_stride;
    int edge;  // The bit that the last tile sets in the index of its shape; 0 if it is full.
  };

  std::vector<int64_t> MakeTable(const Tiling& tiling);

  std::vector<GridAxis> grid_;
  int64_t tiles_ = 1;
  int64_t src_offset_;
  int64_t dst_offset_;
  std::array<TileShape, 4> shapes_;
  std::vector<int> table_channels_;
  int64_t period_ = 0;
  Buffers buffers_;
};

}  // namespace phi::inline v1::cpu::convert
