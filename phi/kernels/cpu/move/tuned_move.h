#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "phi/kernels/cpu/move/trials.h"

namespace phi::inline v1::cpu {

// A move that gets faster as it is repeated. No cost model knows where the data is or how this
// processor's caches collide, so rivals of the first plan each serve a few real calls, and the
// fastest stays. Where the move is too large to cache, each serves a few pieces of one call. Every
// call runs the move once, and every plan gives the same bytes.
class PHI_API TunedMove {
 public:
  // Under this size the call is most of the cost, and the first plan stays.
  static constexpr int64_t kSmallestTuned = 32 << 10;

  // Throws if the destination overlaps itself.
  TunedMove(const Move& move, const Setting& setting);

  // Source and destination must not overlap. Threads may call at once.
  void Run(const CPUContext& dev_ctx, const void* src, void* dst) {
    settled() ? best().Run(dev_ctx, src, dst) : RunAndLearn(dev_ctx, src, dst);
  }

  const MovePlan& best() const { return *best_.load(std::memory_order_acquire); }
  bool settled() const { return settled_.load(std::memory_order_relaxed); }

 private:
  void RunAndLearn(const CPUContext& dev_ctx, const void* src, void* dst);
  void StartTrials(const CPUContext& dev_ctx);

  std::atomic<const MovePlan*> best_;
  std::atomic<bool> settled_;
  // Held by the one call that is being timed. It guards all that follows.
  std::atomic_flag learning_;

  Contest contest_;
  Recipe first_recipe_;
  std::vector<std::shared_ptr<const MovePlan>> plans_;  // Other threads may still run older ones.
  bool has_run_ = false;
  std::vector<Offsets> pieces_;
  std::unique_ptr<Trials> trials_;
};

}  // namespace phi::inline v1::cpu
