#include "phi/kernels/cpu/move/move_plan.h"

#include <hwy/targets.h>

#include "phi/kernels/cpu/move/direct_plan.h"
#include "phi/kernels/cpu/move/streaming_plan.h"

namespace phi::inline v1::cpu {

std::unique_ptr<const MovePlan> MovePlan::For(const Move& normal, const Recipe& recipe) {
  if (recipe.streams) return std::make_unique<StreamingPlan>(normal, recipe);
  return std::make_unique<DirectPlan>(normal, recipe);
}

MovePlan::MovePlan(const Move& normal, const Recipe& recipe)
    : move_(normal), grid_(normal, recipe.goal, recipe.runs_per_sweep, recipe.src_past_line) {
  ApplyIsaCap();
}

std::string MovePlan::Describe(const CPUContext& dev_ctx) const {
  return Format("move: %s\n%stile shapes: %d\nsweep: %d tiles\nvectors: %s\nthreads: %d\n", move_,
                DescribeTiles(), grid_.shapes(), grid_.sweep_length(),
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

int64_t MovePlan::Start(int64_t task, int64_t tasks) const {
  // The caller takes the first task, and moves this much while the others hear of theirs.
  constexpr double kHeadStartBytes = 24 << 10;
  const double head_start = std::min(kHeadStartBytes / move_.bytes(), 0.5);
  return task == 0 ? 0 : grid_.Split(1 - (1 - head_start) * (tasks - task) / tasks);
}

}  // namespace phi::inline v1::cpu
