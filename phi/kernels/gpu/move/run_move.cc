#include "phi/kernels/gpu/move/run_move.h"

#include <glog/logging.h>

#include <algorithm>
#include <limits>

#include "phi/backends/gpu/gpu_call.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/gpu/move/copy_layout.h"
#include "phi/kernels/permute/first_sight.h"

namespace phi::inline v1::gpu {
namespace {

constexpr size_t kCachedPlans = 1024;
constexpr int kTimedRuns = 3;
// Planning tiles takes the host about 100 µs. The copy needs no more for this many elements, even
// if each costs it a sector of memory.
constexpr int64_t kQuickerThanPlanning = 1 << 22;

struct PlanKey {
  MoveProblem problem;
  PlanPolicy policy;
  int device;  // Two devices that look alike may still measure differently.

  friend bool operator==(const PlanKey& a, const PlanKey& b) = default;
};

struct HashPlanKey {
  size_t operator()(const PlanKey& key) const { return key.problem.move.Hash(); }
};

MovePlan Measure(const GPUContext& dev_ctx, const MoveProblem& problem, const void* src,
                 void* dst) {
  const std::vector<MovePlan> plans = MovePlan::Candidates(problem);
  std::vector<double> seconds(plans.size(), std::numeric_limits<double>::infinity());
  // In turns, so that loading a kernel or a rising clock counts against no plan.
  for (int run = 0; run < kTimedRuns; ++run) {
    for (size_t i = 0; i < plans.size(); ++i) {
      const double time = DeviceSeconds(dev_ctx, [&] { plans[i].Run(dev_ctx, src, dst); });
      seconds[i] = std::min(seconds[i], time);
    }
  }
  for (size_t i = 0; i < plans.size(); ++i) VLOG(3) << seconds[i] << " s for " << plans[i];
  return plans[std::ranges::min_element(seconds) - seconds.begin()];
}

// With `may_put_off`, a small move is planned only when it comes a second time.
MovePlan FindPlan(const GPUContext& dev_ctx, const Move& move, const void* src, void* dst,
                  bool may_put_off) {
  static auto* const cache = new LruCache<PlanKey, MovePlan, HashPlanKey>(kCachedPlans);
  PlanKey key{MoveProblem(dev_ctx, move, src, dst), dev_ctx.plan_policy(),
              dev_ctx.GetPlace().GetDeviceId()};
  if (const auto plan = cache->Find(key)) return *plan;
  // A captured call is replayed, and must not wait.
  if (IsCapturing(dev_ctx)) {
    if (key.policy == PlanPolicy::kMeasured) key.policy = PlanPolicy::kHeuristic;
  } else if (may_put_off && key.policy == PlanPolicy::kHeuristic &&
             move.elements() <= kQuickerThanPlanning && IsFirstSight(move)) {
    return MovePlan::Choose(key.problem, PlanPolicy::kCopy);
  }
  return *cache->GetOrCreate(key, [&] {
    MovePlan plan = key.policy == PlanPolicy::kMeasured ? Measure(dev_ctx, key.problem, src, dst)
                                                        : MovePlan::Choose(key.problem, key.policy);
    VLOG(2) << "gpu move of " << key.problem.move << ": " << plan;
    return plan;
  });
}

}  // namespace

MovePlan PlanMove(const GPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  return FindPlan(dev_ctx, move, src, dst, false);
}

void RunMove(const GPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  if (move.bytes() == 0) return;
  if (!SpansOverlap(move, src, dst))
    return FindPlan(dev_ctx, move, src, dst, true).Run(dev_ctx, src, dst);

  const Move normal = Normalize(move);
  CheckDistinctTargets(normal);
  const BufferedMove halves = ThroughBuffer(normal);
  const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(normal.bytes());
  RunMove(dev_ctx, halves.into_buffer, src, buffer.get());
  RunMove(dev_ctx, halves.out_of_buffer, buffer.get(), dst);
}

void RunFill(const GPUContext& dev_ctx, const Move& move, void* dst) {
  if (move.bytes() == 0) return;
  const DeviceGuard guard(dev_ctx);
  const UnitMove units = InUnits(move, kChunkBytes, AlignmentAt(dst, move.dst_offset));
  for (const CopyLayout& copy : LayOutCopy(units, dev_ctx.info())) copy.Run(dev_ctx, nullptr, dst);
}

}  // namespace phi::inline v1::gpu
