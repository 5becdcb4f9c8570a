#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <vector>

#include "phi/kernels/cpu/move/move_plan.h"
#include "phi/kernels/cpu/move/variations.h"

namespace phi::inline v1::cpu {

// A move that gets faster as it is repeated. No cost model knows where the data is or how this
// processor's caches collide, so rivals of the first plan each serve a few real calls, and the
// fastest stays. Every call runs the move exactly once, and every plan gives the same bytes.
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
  using Clock = std::chrono::steady_clock;

  struct Contestant {
    void Record(Clock::duration taken);

    Recipe recipe;
    std::unique_ptr<const MovePlan> plan;
    int calls_due = 0;
    // The least time that two calls in a row both kept to. Disturbances only add time, and a
    // single call can be lucky.
    Clock::duration pace = Clock::duration::max();
    Clock::duration last = Clock::duration::max();
  };

  void RunAndLearn(const CPUContext& dev_ctx, const void* src, void* dst);
  void FindRival(const CPUContext& dev_ctx);
  bool IsNew(const CPUContext& dev_ctx, const MovePlan& plan);
  int CallsPerTrial() const;
  void Judge(const CPUContext& dev_ctx);

  std::atomic<const MovePlan*> best_;
  std::atomic<bool> settled_;
  // Held by the one call that is being timed. It guards all that follows.
  std::atomic_flag learning_;

  Contest contest_;
  std::span<const Variation> variations_ = Variations();  // Those still to try.
  std::vector<size_t> tried_;                             // Hashes of plans' descriptions.
  Contestant champion_;
  Contestant rival_;  // Has no plan between trials.
  bool rematch_ = false;
  std::vector<std::unique_ptr<const MovePlan>> retired_;  // Other threads may still run them.
  Clock::duration allowance_;                             // What trials may yet cost.
};

}  // namespace phi::inline v1::cpu
