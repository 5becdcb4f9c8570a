#include "phi/kernels/cpu/move/direct_plan.h"

#include "phi/kernels/cpu/move/tiling.h"

namespace phi::inline v1::cpu {
namespace {

// Less work than this on each thread does not repay handing it over.
constexpr double kCyclesPerThread = 3000;
constexpr double kCachedBytesPerCycle = 16;

// Long runs in the destination matter most, since stores stall and threads fight over lines.
TileGoal GoalFor(const Move& move, const CacheSizes& caches) {
  const int64_t small = caches.l1 / 3;
  const int64_t large = 4 * small;
  if (!move.axes.empty() && move.width < kCacheLine && move.bytes() >= 4 * caches.l1) {
    const MoveAxis& down = move.axes.back();
    const int64_t rows = std::min(kCacheLine / move.width, down.extent);
    // Long runs in the source spread crowded rows over more sets.
    if (RowsPerCacheSet(down.src_stride, rows) >= kCrowdedSet) {
      return {large, 4 * kCacheLine, 8 * kCacheLine, large};
    }
    // They also share fewer lines with the next tile, where rows start within one.
    const bool unaligned = down.src_stride % kCacheLine != 0 && down.src_stride > 4 * kCacheLine;
    if (unaligned && move.bytes() >= 10 * large)
      return {large, 2 * kCacheLine, 64 * kCacheLine, large};
  }
  // Row copies need no blocking, and one tile is quicker than several.
  if (move.width >= kCacheLine && move.bytes() <= large)
    return {2 * large, large, large, 2 * large};
  // An element of several lines is a long enough run in the source.
  return {small, kCacheLine, 64 * kCacheLine, move.width >= 4 * kCacheLine ? small / 4 : small};
}

}  // namespace

DirectPlan::DirectPlan(const Move& normal, const CacheSizes& caches)
    : MovePlan(normal, GoalFor(normal, caches), /*runs_per_sweep=*/0) {
  for (int shape = 0; shape < grid_.shapes(); ++shape) {
    const Move part = grid_.Shape(shape);
    TileChoice choice = CompileTile(part);
    tiles_.push_back(std::move(choice.tile));
    if (shape > 0) continue;
    const double per_byte = std::max(choice.cycles / part.bytes(), 1 / kCachedBytesPerCycle);
    const auto threads = static_cast<int64_t>(per_byte * normal.bytes() / kCyclesPerThread);
    useful_threads_ = std::clamp<int64_t>(threads, 1, grid_.size());
  }
}

void DirectPlan::Run(const CPUContext& dev_ctx, const void* src, void* dst) const {
  if (useful_threads_ == 1) return RunInline(src, dst);
  ShareOut(dev_ctx, Workers(dev_ctx),
           [=, this](int64_t begin, int64_t end, int) { RunTiles(begin, end, src, dst); });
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
