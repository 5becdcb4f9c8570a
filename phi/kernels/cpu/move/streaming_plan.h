#pragma once

#include <vector>

#include "phi/kernels/cpu/move/line_writer.h"
#include "phi/kernels/cpu/move/move_plan.h"
#include "phi/kernels/cpu/move/source_lines.h"

namespace phi::inline v1::cpu {

// For a move that outgrows the caches. Three tiles are under way at once, a slice of each in turn,
// so that memory is read and written without a pause: a later one's source is prefetched, this
// one is rearranged into a stage, and the last one's stage is streamed out. Wide elements need no
// rearranging, and stream straight from the source.
class StreamingPlan final : public MovePlan {
 public:
  StreamingPlan(const Move& normal, const Recipe& recipe);

  void Run(const CPUContext& dev_ctx, const void* src, void* dst) const override;
  int64_t ScratchBytes() const override;

 private:
  // One shape of tile.
  struct Part {
    std::unique_ptr<const Tile> tile;  // Into the stage; null if there is none.
    SourceLines src_lines;
    std::vector<LineWriter::Run> runs;  // From the stage, or else from the source.
  };

  void AddStagedPart(const Move& shape, const TileHints& hints);
  void AddUnstagedPart(const Move& shape);
  void RunTiles(TileGrid::Cursor cursor, const std::byte* src, std::byte* dst,
                std::byte* scratch) const;
  std::string DescribeTiles() const override;

  // A worker's scratch memory holds two stages with a line on each side, then the writer's slots.
  int64_t StagesBytes() const { return 2 * stage_bytes_ + 2 * kCacheLine; }
  int64_t Slots() const { return slots_per_tile_ * grid_.sweep_length(); }
  LineWriter WriterIn(std::byte* scratch) const { return {scratch + StagesBytes(), Slots()}; }

  std::vector<Part> parts_;
  int64_t stage_bytes_ = 0;
  int64_t slots_per_tile_ = 0;
  uint32_t slice_shift_ = 0;
  int64_t tiles_ahead_ = 0;
};

}  // namespace phi::inline v1::cpu
