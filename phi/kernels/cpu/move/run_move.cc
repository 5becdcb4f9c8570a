#include "phi/kernels/cpu/move/run_move.h"

#include <glog/logging.h>

#include <array>
#include <utility>

#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/move/direct_plan.h"
#include "phi/kernels/cpu/move/plain_loops.h"
#include "phi/kernels/cpu/move/tuned_move.h"
#include "phi/kernels/permute/first_sight.h"

namespace phi::inline v1::cpu {
namespace {

constexpr size_t kCachedPlans = 512;
constexpr size_t kRecentPlans = 16;

// What a tuned plan suits. Small moves are not tuned, and have one plan for all.
struct Circumstances {
  int threads = 0;
  int64_t src_past_line = 0;
  bool dst_aligned = true;

  friend bool operator==(const Circumstances& a, const Circumstances& b) = default;
};

Circumstances CircumstancesOf(const CPUContext& dev_ctx, const Move& move, const void* src,
                              const void* dst) {
  if (move.bytes() < TunedMove::kSmallestTuned) return {};
  return {dev_ctx.NumThreads(), (PastLine(src) + move.src_offset) & (kCacheLine - 1),
          (PastLine(dst) + move.dst_offset) % kCacheLine == 0};
}

using Key = std::pair<Move, Circumstances>;

struct KeyHash {
  size_t operator()(const Key& key) const { return key.first.Hash(); }
};

struct CachedPlan {
  Key key;
  std::unique_ptr<TunedMove> plan;
};

// Each thread looks among its recent plans first, which takes no lock and no reference count. A
// plan is out of its slot while it runs, since a host's pool may run other moves on this thread.
class PlanLoan {
 public:
  explicit PlanLoan(const Move& move)
      : move_(move), slot_(Recent()[move.Hash() % kRecentPlans]), cached_(std::move(slot_)) {}
  ~PlanLoan() { slot_ = std::move(cached_); }

  // Null if the plan is not at hand.
  TunedMove* Find(const Circumstances& now) const {
    const bool fits =
        cached_ != nullptr && cached_->key.first == move_ && cached_->key.second == now;
    return fits ? cached_->plan.get() : nullptr;
  }

  const std::shared_ptr<const CachedPlan>& Fetch(const CPUContext& dev_ctx,
                                                 const Circumstances& now) {
    static auto* const shared = new LruCache<Key, CachedPlan, KeyHash>(kCachedPlans);
    const Key key(move_, now);
    cached_ = shared->GetOrCreate(key, [&] {
      const Setting setting{Caches(), now.src_past_line, now.dst_aligned};
      CachedPlan made{key, std::make_unique<TunedMove>(move_, setting)};
      VLOG(2) << "new plan\n" << made.plan->best().Describe(dev_ctx);
      return made;
    });
    return cached_;
  }

 private:
  using Slot = std::shared_ptr<const CachedPlan>;

  static std::array<Slot, kRecentPlans>& Recent() {
    thread_local std::array<Slot, kRecentPlans> recent;
    return recent;
  }

  const Move& move_;
  Slot& slot_;
  Slot cached_;
};

void RunApart(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  const Circumstances now = CircumstancesOf(dev_ctx, move, src, dst);
  PlanLoan loan(move);
  if (TunedMove* plan = loan.Find(now)) return plan->Run(dev_ctx, src, dst);
  if (IsFirstSight(move) && IsQuickerThanPlanning(move)) return RunPlainLoops(move, src, dst);
  loan.Fetch(dev_ctx, now)->plan->Run(dev_ctx, src, dst);
}

}  // namespace

void RunMove(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  if (move.bytes() == 0) return;
  if (!SpansOverlap(move, src, dst)) return RunApart(dev_ctx, move, src, dst);
  const Move normal = Normalize(move);
  CheckDistinctTargets(normal);  // Such a move may be far larger than its memory.
  const BufferedMove halves = ThroughBuffer(normal);
  const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(move.bytes());
  RunApart(dev_ctx, halves.into_buffer, src, buffer.get());
  RunApart(dev_ctx, halves.out_of_buffer, buffer.get(), dst);
}

KeptCall KeepMove(const CPUContext& dev_ctx, const Move& move) {
  // A large move's plan depends on its buffers.
  if (move.bytes() >= TunedMove::kSmallestTuned) {
    return [move](const CPUContext& context, const void* src, void* dst) {
      RunApart(context, move, src, dst);
    };
  }
  return [cached = PlanLoan(move).Fetch(dev_ctx, {})](const CPUContext& context, const void* src,
                                                      void* dst) {
    cached->plan->Run(context, src, dst);
  };
}

std::string ExplainMove(const CPUContext& dev_ctx, const Move& move) {
  if (move.bytes() == 0) return "move: nothing\n";
  const Circumstances aligned = CircumstancesOf(dev_ctx, move, nullptr, nullptr);
  return PlanLoan(move).Fetch(dev_ctx, aligned)->plan->best().Describe(dev_ctx);
}

TileMove::TileMove(const Move& move) {
  if (move.bytes() > 0) plan_ = std::make_shared<DirectPlan>(Normalize(move));
}

void TileMove::operator()(const void* src, void* dst) const {
  if (plan_ != nullptr) plan_->RunInline(src, dst);
}

}  // namespace phi::inline v1::cpu
