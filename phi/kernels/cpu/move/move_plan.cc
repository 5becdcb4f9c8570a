#include "phi/kernels/cpu/move/move_plan.h"

#include <hwy/targets.h>

#include "phi/kernels/cpu/move/direct_plan.h"
#include "phi/kernels/cpu/move/streaming_plan.h"

namespace phi::inline v1::cpu {

std::unique_ptr<const MovePlan> MovePlan::For(const Move& move, const CacheSizes& caches) {
  const Move normal = Normalize(move);
  CheckDistinctTargets(normal);
  // Both tensors share the last level with other work, and a server's is too large to count on.
  // Out of the cache, direct row copies stay fair while direct transposes stall.
  const int64_t usable = std::min<int64_t>(caches.l3, 64 << 20);
  const int64_t most_cached = normal.width >= kCacheLine ? usable * 3 / 8 : usable / 4 - 1;
  if (normal.bytes() > most_cached && StreamingPlan::Suits(normal)) {
    return std::make_unique<StreamingPlan>(normal, caches);
  }
  return std::make_unique<DirectPlan>(normal, caches);
}

MovePlan::MovePlan(const Move& normal, const TileGoal& goal, int64_t runs_per_sweep)
    : move_(normal), grid_(normal, goal, runs_per_sweep) {
  ApplyIsaCap();
}

std::string MovePlan::Describe(const CPUContext& dev_ctx) const {
  return Format("move: %s\n%svectors: %s\nthreads: %d\n", move_, DescribeTiles(),
                hwy::TargetName(CurrentTarget()), Workers(dev_ctx));
}

int MovePlan::Workers(const CPUContext& dev_ctx) const {
  return static_cast<int>(std::min<int64_t>(dev_ctx.NumThreads(), useful_threads_));
}

int64_t MovePlan::Tasks(int workers) const {
  // With little to do, each worker keeps to one share, which a repeated call then finds in that
  // core's cache. With more, several tasks balance the load.
  constexpr int64_t kBytesPerTask = 1 << 20;
  constexpr int64_t kMaxTasksPerWorker = 16;
  const int64_t each = workers > 1 ? move_.bytes() / kBytesPerTask / workers : 1;
  return workers * std::clamp<int64_t>(each, 1, kMaxTasksPerWorker);
}

}  // namespace phi::inline v1::cpu
