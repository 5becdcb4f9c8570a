#include "phi/kernels/cpu/move/tuned_move.h"

#include <glog/logging.h>

#include <utility>

#include "phi/kernels/cpu/move/pieces.h"

namespace phi::inline v1::cpu {

TunedMove::TunedMove(const Move& move, const Setting& setting)
    : settled_(move.bytes() < kSmallestTuned), contest_{Normalize(move), setting} {
  CheckDistinctTargets(contest_.normal);
  first_recipe_ = LikelyRecipe(contest_.normal, setting);
  best_ = plans_.emplace_back(MovePlan::For(contest_.normal, first_recipe_)).get();
}

void TunedMove::RunAndLearn(const CPUContext& dev_ctx, const void* src, void* dst) {
  if (learning_.test_and_set(std::memory_order_acquire)) return best().Run(dev_ctx, src, dst);
  const auto release = [](std::atomic_flag* flag) { flag->clear(std::memory_order_release); };
  const std::unique_ptr<std::atomic_flag, decltype(release)> turn(&learning_, release);

  // A first call may be the only one, and often meets page faults.
  if (settled() || !std::exchange(has_run_, true)) return best().Run(dev_ctx, src, dst);
  if (trials_ == nullptr) StartTrials(dev_ctx);
  const int wins = trials_->wins();
  for (const Offsets& at : pieces_) {
    trials_->Run(dev_ctx, static_cast<const std::byte*>(src) + at.src,
                 static_cast<std::byte*>(dst) + at.dst);
  }
  if (trials_->wins() > wins) {
    plans_.push_back(pieces_.size() == 1 ? trials_->best_plan()
                                         : MovePlan::For(contest_.normal, trials_->best_recipe()));
    best_.store(plans_.back().get(), std::memory_order_release);
    VLOG(2) << "faster plan\n" << best().Describe(dev_ctx);
  }
  settled_ = trials_->are_over();
  if (settled()) trials_.reset();
}

void TunedMove::StartTrials(const CPUContext& dev_ctx) {
  constexpr int64_t kBytesPerThread = 2 << 20;
  const Move& normal = contest_.normal;
  // A cached move's speed depends on what the last call left in the caches.
  const int64_t least_bytes = MayBeCached(normal, contest_.setting.caches)
                                  ? normal.bytes()
                                  : dev_ctx.NumThreads() * kBytesPerThread;
  Pieces pieces = CutIntoPieces(normal, least_bytes);
  pieces_ = std::move(pieces.starts);
  trials_ = std::make_unique<Trials>(
      contest_, pieces.shape, first_recipe_,
      pieces_.size() == 1 ? plans_[0] : MovePlan::For(pieces.shape, first_recipe_));
}

}  // namespace phi::inline v1::cpu
