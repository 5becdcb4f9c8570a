#include "phi/kernels/cpu/move/run_move.h"

#include <glog/logging.h>

#include <array>
#include <utility>

#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/move/direct_plan.h"

namespace phi::inline v1::cpu {
namespace {

constexpr size_t kCachedPlans = 512;
constexpr size_t kRecentPlans = 16;

struct MoveHash {
  size_t operator()(const Move& move) const { return move.Hash(); }
};

struct CachedPlan {
  Move move;
  std::unique_ptr<const MovePlan> plan;
};

// Each thread looks among its recent plans first, which takes no lock and no reference count. A
// plan is out of its slot while it runs, since a host's pool may run other moves on this thread.
class PlanLoan {
 public:
  PlanLoan(const CPUContext& dev_ctx, const Move& move)
      : slot_(Recent()[move.Hash() % kRecentPlans]), cached_(std::move(slot_)) {
    if (cached_ != nullptr && cached_->move == move) return;
    static auto* const shared = new LruCache<Move, CachedPlan, MoveHash>(kCachedPlans);
    cached_ = shared->GetOrCreate(move, [&] {
      CachedPlan made{move, MovePlan::For(move, Caches())};
      VLOG(2) << "new plan\n" << made.plan->Describe(dev_ctx);
      return made;
    });
  }
  ~PlanLoan() { slot_ = std::move(cached_); }

  const MovePlan* operator->() const { return cached_->plan.get(); }

 private:
  using Slot = std::shared_ptr<const CachedPlan>;

  static std::array<Slot, kRecentPlans>& Recent() {
    thread_local std::array<Slot, kRecentPlans> recent;
    return recent;
  }

  Slot& slot_;
  Slot cached_;
};

}  // namespace

void RunMove(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  if (move.bytes() == 0) return;
  if (!SpansOverlap(move, src, dst)) return PlanLoan(dev_ctx, move)->Run(dev_ctx, src, dst);
  const BufferedMove halves = ThroughBuffer(Normalize(move));
  const PlanLoan last_half(dev_ctx, halves.out_of_buffer);  // Checks the output first.
  const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(move.bytes());
  RunMove(dev_ctx, halves.into_buffer, src, buffer.get());
  last_half->Run(dev_ctx, buffer.get(), dst);
}

std::string ExplainMove(const CPUContext& dev_ctx, const Move& move) {
  return move.bytes() == 0 ? "move: nothing\n" : PlanLoan(dev_ctx, move)->Describe(dev_ctx);
}

TileMove::TileMove(const Move& move) {
  if (move.bytes() > 0) plan_ = std::make_shared<DirectPlan>(Normalize(move), Caches());
}

void TileMove::operator()(const void* src, void* dst) const {
  if (plan_ != nullptr) plan_->RunInline(src, dst);
}

}  // namespace phi::inline v1::cpu
