#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "phi/kernels/cpu/move/move_plan.h"
#include "phi/kernels/cpu/move/variations.h"

namespace phi::inline v1::cpu {

// Finds the fastest recipe for a move by timing real calls. Each variation of the fastest so far,
// the champion, serves a few as its rival. For one thread at a time.
class Trials {
 public:
  // `plan` follows `recipe` on `timed`, which is the contest's move or a piece of it.
  Trials(const Contest& contest, const Move& timed, const Recipe& recipe,
         std::shared_ptr<const MovePlan> plan);

  // Runs `timed` once.
  void Run(const CPUContext& dev_ctx, const void* src, void* dst);

  bool are_over() const { return are_over_; }
  int wins() const { return wins_; }  // Of rivals.
  const Recipe& best_recipe() const { return champion_.recipe; }
  const std::shared_ptr<const MovePlan>& best_plan() const { return champion_.plan; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Contestant {
    void Record(Clock::duration taken);

    Recipe recipe;
    std::shared_ptr<const MovePlan> plan;
    int calls_due = 0;
    // The least time that two calls in a row both kept to. Disturbances only add time, and a
    // single call can be lucky.
    Clock::duration pace = Clock::duration::max();
    Clock::duration last = Clock::duration::max();
  };

  void FindRival(const CPUContext& dev_ctx);
  bool IsNew(const CPUContext& dev_ctx, const MovePlan& plan);
  bool ChangesStores() const { return rival_.recipe.streams != champion_.recipe.streams; }
  int CallsPerTrial() const;
  void Judge();

  Contest contest_;
  Move timed_;
  std::span<const Variation> variations_;  // Those still to try.
  std::vector<size_t> tried_;              // Hashes of plans' descriptions.
  Contestant champion_;
  Contestant rival_;  // Has no plan between trials.
  bool rematch_ = false;
  bool are_over_ = false;
  int wins_ = 0;
  Clock::duration allowance_;  // What trials may yet cost.
};

}  // namespace phi::inline v1::cpu
