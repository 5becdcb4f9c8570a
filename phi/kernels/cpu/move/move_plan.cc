#include "phi/kernels/cpu/move/move_plan.h"

#include <hwy/targets.h>

#include <cstdlib>

#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/line_writer.h"
#include "phi/kernels/cpu/move/tiling.h"

namespace phi::inline v1::cpu {
namespace {

// Less work than this on each thread does not repay handing it over.
constexpr double kCyclesPerThread = 3000;
constexpr double kCachedBytesPerCycle = 16;
// Threads that get this much can afford to balance their load in several tasks.
constexpr int64_t kBytesPerTask = 1 << 20;
constexpr int64_t kMaxTasksPerThread = 16;

// An element too wide for a tile becomes an axis of bytes, which can be cut.
Move WithNarrowElements(Move move, int64_t widest) {
  if (move.width > widest) {
    move.axes.push_back({move.width, 1, 1});
    move.width = 1;
  }
  return move;
}

// The destination's dense run: its bytes, and how many axes lie outside it.
struct DenseRun {
  int64_t bytes;
  int outer_axes;
};

DenseRun DestinationRun(const Move& move) {
  DenseRun run{move.width, move.axes.size()};
  for (; run.outer_axes > 0; --run.outer_axes) {
    const MoveAxis& axis = move.axes[run.outer_axes - 1];
    if (axis.extent > 1 && axis.dst_stride != run.bytes) break;
    run.bytes *= axis.extent;
  }
  return run;
}

// An offset in each cache line that a tile reads, however it is aligned, in the source's order.
std::vector<int64_t> SourceLines(const Move& tile) {
  int64_t first = 0;
  int64_t length = tile.width;
  AxisVector<MoveAxis> outer;
  for (const int index : SourceOrder(tile)) {
    const MoveAxis& axis = tile.axes[index];
    const int64_t reach = axis.src_stride * (axis.extent - 1);
    if (std::abs(axis.src_stride) < length + kCacheLine) {
      first += std::min<int64_t>(reach, 0);
      length += std::abs(reach);
    } else {
      outer.push_back(axis);
    }
  }
  std::ranges::reverse(outer);
  std::vector<int64_t> lines;
  for (const Offsets& run : ListOffsets(outer, {first, 0})) {
    for (int64_t at = 0; at < length - 1; at += kCacheLine) lines.push_back(run.src + at);
    lines.push_back(run.src + length - 1);
  }
  return lines;
}

}  // namespace

MovePlan::MovePlan(const Move& move, const CacheSizes& caches) : move_(Normalize(move)) {
  CheckDistinctTargets(move_);
  const int64_t bytes = move_.bytes();
  if (bytes == 0) return;
  ApplyIsaCap();

  streams_ = bytes > caches.l3 / 4 && DestinationRun(move_).bytes >= 4 * kCacheLine;
  const int64_t tile_bytes = caches.l1 / 3;
  TileGoal goal{tile_bytes, 2 * kCacheLine, 4 * kCacheLine};
  if (streams_) goal = {tile_bytes, 8 * kCacheLine, 2 * kCacheLine};
  move_ = WithNarrowElements(move_, tile_bytes / 4);
  const DDim tile = ChooseTile(move_, goal);

  int64_t longest_sweep = 1;
  if (streams_) {
    const Move first = TileGrid(move_, tile, 1).Shape(move_, 0);
    const int64_t runs = first.bytes() / DestinationRun(first).bytes;
    longest_sweep =
        std::max<int64_t>(std::min<int64_t>(caches.l2 / 4, 256 << 10) / (runs * kCacheLine), 1);
  }
  grid_.emplace(move_, tile, longest_sweep);
  for (int shape = 0; shape < grid_->shapes(); ++shape) AddPart(grid_->Shape(move_, shape));
}

void MovePlan::AddPart(const Move& shape) {
  Part& part = parts_.emplace_back();
  Move compiled = shape;
  if (streams_) {
    const DenseRun run = DestinationRun(shape);
    // Rows of a stage that lie a large power of two apart would share a few cache sets.
    int64_t stride = RoundUp(run.bytes, kCacheLine);
    if (stride % (4 * kCacheLine) == 0) stride += kCacheLine;
    AxisVector<MoveAxis> outer(shape.axes.begin(), shape.axes.begin() + run.outer_axes);
    for (int index = run.outer_axes - 1; index >= 0; --index) {
      outer[index].src_stride = compiled.axes[index].dst_stride = stride;
      stride *= outer[index].extent;
    }
    part.runs = ListOffsets(outer);
    part.run_bytes = run.bytes;
    part.src_lines = SourceLines(shape);
    stage_bytes_ = std::max(stage_bytes_, stride);
    runs_per_tile_ = std::max(runs_per_tile_, std::ssize(part.runs));
  }
  TileChoice choice = CompileTile(compiled);
  part.tile = std::move(choice.tile);
  const double cycles_per_byte = std::max(choice.cycles / shape.bytes(), 1 / kCachedBytesPerCycle);
  const auto threads = static_cast<int64_t>(cycles_per_byte * move_.bytes() / kCyclesPerThread);
  if (parts_.size() == 1) useful_threads_ = std::clamp<int64_t>(threads, 1, grid_->size());
}

// The stage with a line on each side, then the writer's slots.
int64_t MovePlan::ScratchBytes() const {
  const int64_t slots = runs_per_tile_ * grid_->sweep_length();
  return stage_bytes_ + 2 * kCacheLine + RoundUp(slots * LineWriter::kBytesPerSlot, kCacheLine);
}

void MovePlan::Run(const CPUContext& dev_ctx, const void* src, void* dst) const {
  if (is_inline()) return RunInline(src, dst);
  const auto* from = static_cast<const std::byte*>(src);
  auto* to = static_cast<std::byte*>(dst);
  const int workers = static_cast<int>(std::min<int64_t>(dev_ctx.NumThreads(), useful_threads_));
  const int64_t tasks =
      workers * std::clamp<int64_t>(move_.bytes() / kBytesPerTask / workers, 1, kMaxTasksPerThread);
  const int64_t size = grid_->size();
  if (!streams_) {
    return dev_ctx.ParallelFor(
        tasks,
        [=, this](int64_t task, int) {
          RunDirect(size * task / tasks, size * (task + 1) / tasks, from, to);
        },
        workers);
  }

  const int64_t per_worker = ScratchBytes();
  const std::shared_ptr<void> memory = dev_ctx.AllocBytes(workers * per_worker + kCacheLine);
  std::byte* scratch = static_cast<std::byte*>(memory.get());
  scratch += -reinterpret_cast<uintptr_t>(scratch) % kCacheLine;
  const auto writer_of = [&](int64_t worker) {
    return LineWriter(scratch + worker * per_worker + stage_bytes_ + 2 * kCacheLine,
                      runs_per_tile_ * grid_->sweep_length());
  };
  for (int worker = 0; worker < workers; ++worker) writer_of(worker).Clear();
  dev_ctx.ParallelFor(
      tasks,
      [&](int64_t task, int worker) {
        RunStreaming(size * task / tasks, size * (task + 1) / tasks, from, to,
                     scratch + worker * per_worker);
      },
      workers);
  dev_ctx.ParallelFor(workers, [&](int64_t worker, int) { writer_of(worker).Drain(); });
}

void MovePlan::RunInline(const void* src, void* dst) const {
  if (!grid_) return;
  const auto* from = static_cast<const std::byte*>(src);
  auto* to = static_cast<std::byte*>(dst);
  if (grid_->size() > 1) return RunDirect(0, grid_->size(), from, to);
  parts_[0].tile->Run(from + move_.src_offset, to + move_.dst_offset, {});
}

void MovePlan::RunDirect(int64_t begin, int64_t end, const std::byte* src, std::byte* dst) const {
  TileGrid::Cursor cursor(*grid_, begin, end);
  for (TileGrid::Visit tile; cursor.Next(&tile);) {
    parts_[tile.shape].tile->Run(src + tile.at.src, dst + tile.at.dst, {});
  }
}

void MovePlan::RunStreaming(int64_t begin, int64_t end, const std::byte* src, std::byte* dst,
                            std::byte* scratch) const {
  std::byte* stage = scratch + kCacheLine;
  const LineWriter writer(stage + stage_bytes_ + kCacheLine,
                          runs_per_tile_ * grid_->sweep_length());
  TileGrid::Cursor cursor(*grid_, begin, end);
  TileGrid::Visit next{};
  const int64_t share = 50;
  for (bool more = cursor.Next(&next); more;) {
    const TileGrid::Visit tile = next;
    more = cursor.Next(&next);
    const std::span<const int64_t> lines = parts_[next.shape].src_lines;
    const size_t early = lines.size() * share / 100;
    const Part& part = parts_[tile.shape];
    part.tile->Run(src + tile.at.src, stage, {src + next.at.src, lines.first(early)});
    writer.Write(part.runs, part.run_bytes, stage, dst + tile.at.dst,
                 tile.sweep_index * runs_per_tile_, {src + next.at.src, lines.subspan(early)});
  }
  LineWriter::Fence();
}

std::string MovePlan::Describe(int threads) const {
  if (!grid_) return "move: nothing\n";
  const Move tile = Normalize(grid_->Shape(move_, 0));
  const std::string stores =
      streams_ ? Format("streaming, in runs of %d bytes, with %d bytes of scratch a thread",
                        parts_[0].run_bytes, ScratchBytes())
               : "direct";
  return Format("move: %s\ntile: %d bytes, %s\nkernel: %s (%s)\nstores: %s\nthreads: %d\n",
                Normalize(move_), tile.bytes(), tile.axes, parts_[0].tile->Describe(),
                hwy::TargetName(CurrentTarget()), stores,
                std::min<int64_t>(threads, useful_threads_));
}

}  // namespace phi::inline v1::cpu
