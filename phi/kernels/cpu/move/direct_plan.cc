#include "phi/kernels/cpu/move/direct_plan.h"

namespace phi::inline v1::cpu {
namespace {

// Less work than this on each thread does not repay handing it over.
constexpr double kCyclesPerThread = 3000;
constexpr double kCachedBytesPerCycle = 16;

}  // namespace

DirectPlan::DirectPlan(const Move& normal, const Recipe& recipe) : MovePlan(normal, recipe) {
  for (int shape = 0; shape < grid_.shapes(); ++shape) {
    const Move part = grid_.Shape(shape);
    TileChoice choice = CompileTile(part, recipe.hints);
    tiles_.push_back(std::move(choice.tile));
    if (shape > 0) continue;
    const double per_byte = std::max(choice.cycles / part.bytes(), 1 / kCachedBytesPerCycle);
    const auto threads = static_cast<int64_t>(per_byte * normal.bytes() / kCyclesPerThread);
    useful_threads_ =
        std::clamp<int64_t>(recipe.threads > 0 ? recipe.threads : threads, 1, grid_.size());
    loop_ = choice.loop;
  }
}

void DirectPlan::Run(const CPUContext& dev_ctx, const void* src, void* dst) const {
  const int workers = useful_threads_ > 1 ? Workers(dev_ctx) : 1;
  if (workers == 1) return RunInline(src, dst);
  if (Tasks(workers) > workers) {
    return ShareOut(dev_ctx, workers,
                    [&](int64_t begin, int64_t end, int) { RunTiles(begin, end, src, dst); });
  }
  dev_ctx.GetThreadPool().RunSmall(workers, SmallJob([=, this](int worker) {
                                     RunTiles(Start(worker, workers), Start(worker + 1, workers),
                                              src, dst);
                                   }));
}

void DirectPlan::RunInline(const void* src, void* dst) const {
  if (grid_.size() > 1) return RunTiles(0, grid_.size(), src, dst);
  tiles_[0]->Run(static_cast<const std::byte*>(src) + move_.src_offset,
                 static_cast<std::byte*>(dst) + move_.dst_offset, {});
}

void DirectPlan::RunTiles(int64_t begin, int64_t end, const void* src, void* dst) const {
  TileGrid::Cursor cursor(grid_, begin, end);
  for (TileGrid::Visit tile; cursor.Next(&tile);) {
    tiles_[tile.shape]->Run(static_cast<const std::byte*>(src) + tile.at.src,
                            static_cast<std::byte*>(dst) + tile.at.dst, {});
  }
}

std::string DirectPlan::DescribeTiles() const {
  return Format("tile: %s\nkernel: %s\nstores: direct\n", Normalize(grid_.Shape(0)),
                tiles_[0]->Describe());
}

}  // namespace phi::inline v1::cpu
