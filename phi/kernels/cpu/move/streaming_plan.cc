#include "phi/kernels/cpu/move/streaming_plan.h"

#include <bit>

#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/tiling.h"

namespace phi::inline v1::cpu {
namespace {

constexpr int64_t kSliceBytes = 2048;
// How far prefetching leads. A tile's first slice may read all of its rows, so it is whole tiles.
constexpr int64_t kBytesAhead = 16 << 10;
constexpr int64_t kBytesPerThread = 256 << 10;

// A long run is cut, so that it too can be sliced.
void AddRun(Offsets at, int64_t bytes, int64_t slot, std::vector<LineWriter::Run>* runs) {
  while (bytes > 0) {
    const int64_t piece = bytes < 2 * kSliceBytes ? bytes : kSliceBytes;
    runs->push_back({at, static_cast<int32_t>(piece), static_cast<int32_t>(slot)});
    at = {at.src + piece, at.dst + piece};
    bytes -= piece;
  }
}

}  // namespace

StreamingPlan::StreamingPlan(const Move& normal, const Recipe& recipe) : MovePlan(normal, recipe) {
  for (int shape = 0; shape < grid_.shapes(); ++shape) {
    const Move part = grid_.Shape(shape);
    parts_.push_back({nullptr, ListSourceLines(part, grid_.InnermostLoop()), {}});
    recipe.stages ? AddStagedPart(part, recipe.hints) : AddUnstagedPart(part);
    slots_per_tile_ = std::max<int64_t>(slots_per_tile_, parts_.back().runs.back().slot + 1);
  }
  slice_shift_ = std::bit_width(static_cast<uint64_t>(grid_.Shape(0).bytes() / kSliceBytes / 2));
  tiles_ahead_ = CeilDiv(kBytesAhead, grid_.Shape(0).bytes());
  useful_threads_ = std::clamp<int64_t>(normal.bytes() / kBytesPerThread, 1, grid_.size());
}

void StreamingPlan::AddStagedPart(const Move& shape, const TileHints& hints) {
  const DenseRun run = DestinationRun(shape);
  // Rows of a stage that lie a large power of two apart would share a few cache sets.
  int64_t stride = RoundUp(run.bytes, kCacheLine);
  if (stride % (4 * kCacheLine) == 0) stride += kCacheLine;
  Move into_stage = shape;
  AxisVector<MoveAxis> out_of_stage(shape.axes.begin(), shape.axes.begin() + run.outer_axes);
  for (int index = run.outer_axes - 1; index >= 0; --index) {
    out_of_stage[index].src_stride = into_stage.axes[index].dst_stride = stride;
    stride *= shape.axes[index].extent;
  }
  stage_bytes_ = std::max(stage_bytes_, stride);

  Part& part = parts_.back();
  TileChoice choice = CompileTile(into_stage, hints);
  part.tile = std::move(choice.tile);
  if (parts_.size() == 1) loop_ = choice.loop;
  int64_t slot = 0;
  for (const Offsets& at : ListOffsets(out_of_stage)) AddRun(at, run.bytes, slot++, &part.runs);
}

void StreamingPlan::AddUnstagedPart(const Move& shape) {
  const Move rows = Normalize(shape);
  const int64_t rows_per_slot = DestinationRun(rows).bytes / rows.width;
  int64_t row = 0;
  for (const Offsets& at : ListOffsets(rows.axes)) {
    AddRun(at, rows.width, row++ / rows_per_slot, &parts_.back().runs);
  }
}

int64_t StreamingPlan::ScratchBytes() const {
  return StagesBytes() + LineWriter::MemoryBytes(Slots());
}

void StreamingPlan::Run(const CPUContext& dev_ctx, const void* src, void* dst) const {
  const int workers = Workers(dev_ctx);
  const std::shared_ptr<void> memory = dev_ctx.AllocBytes(workers * ScratchBytes() + kCacheLine);
  const auto scratch_of = [&](int64_t worker) {
    const uintptr_t to_next_line = -reinterpret_cast<uintptr_t>(memory.get()) % kCacheLine;
    return static_cast<std::byte*>(memory.get()) + to_next_line + worker * ScratchBytes();
  };

  for (int worker = 0; worker < workers; ++worker) WriterIn(scratch_of(worker)).Clear();
  ShareOut(dev_ctx, workers, [&](int64_t begin, int64_t end, int worker) {
    RunTiles({grid_, begin, end}, static_cast<const std::byte*>(src), static_cast<std::byte*>(dst),
             scratch_of(worker));
    LineWriter::Fence();
  });
  dev_ctx.ParallelFor(workers, [&](int64_t worker, int) { WriterIn(scratch_of(worker)).Drain(); });
}

void StreamingPlan::RunTiles(TileGrid::Cursor cursor, const std::byte* src, std::byte* dst,
                             std::byte* scratch) const {
  const LineWriter writer = WriterIn(scratch);
  const bool staged = stage_bytes_ > 0;
  const ByteRange read = move_.SourceRange();
  LineWriter::Job job{};
  job.readable_begin = staged ? scratch : src + read.begin;
  job.readable_end = staged ? scratch + StagesBytes() : src + read.end;
  std::byte* stages[] = {scratch + kCacheLine, scratch + kCacheLine + stage_bytes_};

  TileGrid::Cursor scout = cursor;
  TileGrid::Visit ahead{};
  for (int64_t i = 0; i < tiles_ahead_; ++i) scout.Next(&ahead);
  TileGrid::Visit next{};
  unsigned turn = 0;
  for (bool more = cursor.Next(&next); more;) {
    const Part& part = parts_[next.shape];
    const std::byte* from = src + next.at.src;
    std::byte* to = dst + next.at.dst;
    const int64_t first_slot = next.sweep_index * slots_per_tile_;
    more = cursor.Next(&next);
    scout.Next(&ahead);
    job.lines_ahead = &parts_[ahead.shape].src_lines[turn++ % kPrefetchTurns];
    job.src_ahead = src + ahead.at.src;

    for (Slice slice{0, slice_shift_}; staged && slice.index >> slice_shift_ == 0; ++slice.index) {
      part.tile->Run(from, stages[0], slice);
      if (job.runs != nullptr) writer.Write(job, slice);
    }
    job.runs = &part.runs;
    job.src = staged ? stages[0] : from;
    job.dst = to;
    job.first_slot = first_slot;
    std::swap(stages[0], stages[1]);
    if (!staged || !more) writer.Write(job, {});
  }
}

std::string StreamingPlan::DescribeTiles() const {
  return Format("tile: %s\nkernel: %s\nstores: streaming, with %d bytes of scratch a thread\n",
                Normalize(grid_.Shape(0)),
                stage_bytes_ > 0 ? parts_[0].tile->Describe() : "whole lines", ScratchBytes());
}

}  // namespace phi::inline v1::cpu
