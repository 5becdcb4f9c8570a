#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/cpu/move/tile_grid.h"

namespace phi::inline v1::cpu {

// How the CPU runs one move. It depends on strides, widths and cache sizes alone, and so serves any
// buffers and any number of threads.
//
// The move is cut into tiles that fit the first-level cache, and each shape of tile is compiled to
// the cheapest vector loop that can run it (tile.h). Then there are two ways to run the tiles:
//
// - Direct, while both tensors fit the last-level cache: each tile writes to the destination.
// - Streaming, past that. Each tile writes to a small stage, from which a LineWriter sends whole
//   lines to memory, and meanwhile the next tile's source is prefetched.
class PHI_API MovePlan {
 public:
  // Throws if the destination overlaps itself.
  MovePlan(const Move& move, const CacheSizes& caches);

  // Source and destination must not overlap.
  void Run(const CPUContext& dev_ctx, const void* src, void* dst) const;
  // On the calling thread, for a plan that does not stream.
  void RunInline(const void* src, void* dst) const;

  // Whether Run is RunInline, and so calls nothing of the host's.
  bool is_inline() const { return useful_threads_ < 2 && !streams_; }
  std::string Describe(int threads) const;

 private:
  // One shape of tile.
  struct Part {
    std::unique_ptr<const Tile> tile;
    std::vector<int64_t> src_lines;
    std::vector<Offsets> runs;  // From the stage to the destination.
    int64_t run_bytes = 0;
  };

  void AddPart(const Move& shape);
  void RunDirect(int64_t begin, int64_t end, const std::byte* src, std::byte* dst) const;
  void RunStreaming(int64_t begin, int64_t end, const std::byte* src, std::byte* dst,
                    std::byte* scratch) const;
  int64_t ScratchBytes() const;

  Move move_;
  std::optional<TileGrid> grid_;  // None for an empty move.
  std::vector<Part> parts_;
  bool streams_ = false;
  int64_t stage_bytes_ = 0;
  int64_t runs_per_tile_ = 0;
  int64_t useful_threads_ = 1;
};

}  // namespace phi::inline v1::cpu
