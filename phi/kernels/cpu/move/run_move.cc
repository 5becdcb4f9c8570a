#include "phi/kernels/cpu/move/run_move.h"

#include <glog/logging.h>

#include <array>
#include <utility>

#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/move/direct_plan.h"
#include "phi/kernels/cpu/move/tuned_move.h"

namespace phi::inline v1::cpu {
namespace {

constexpr size_t kCachedPlans = 512;
constexpr size_t kRecentPlans = 16;

// What a tuned plan suits. Small moves are not tuned, and have one plan for all.
struct Circumstances {
  int threads = 0;
  bool src_aligned = true;
  bool dst_aligned = true;

  friend bool operator==(const Circumstances& a, const Circumstances& b) = default;
};

Circumstances CircumstancesOf(const CPUContext& dev_ctx, const Move& move, const void* src,
                              const void* dst) {
  if (move.bytes() < TunedMove::kSmallestTuned) return {};
  const auto aligned = [](const void* buffer, int64_t offset) {
    return (reinterpret_cast<uintptr_t>(buffer) + offset) % kCacheLine == 0;
  };
  return {dev_ctx.NumThreads(), aligned(src, move.src_offset), aligned(dst, move.dst_offset)};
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
  PlanLoan(const CPUContext& dev_ctx, const Move& move, const void* src, const void* dst)
      : slot_(Recent()[move.Hash() % kRecentPlans]), cached_(std::move(slot_)) {
    const Circumstances now = CircumstancesOf(dev_ctx, move, src, dst);
    if (cached_ != nullptr && cached_->key.first == move && cached_->key.second == now) return;
    static auto* const shared = new LruCache<Key, CachedPlan, KeyHash>(kCachedPlans);
    const Key key(move, now);
    cached_ = shared->GetOrCreate(key, [&] {
      const Setting setting{Caches(), now.dst_aligned};
      CachedPlan made{key, std::make_unique<TunedMove>(move, setting)};
      VLOG(2) << "new plan\n" << made.plan->best().Describe(dev_ctx);
      return made;
    });
  }
  ~PlanLoan() { slot_ = std::move(cached_); }

  TunedMove* operator->() const { return cached_->plan.get(); }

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
  if (!SpansOverlap(move, src, dst))
    return PlanLoan(dev_ctx, move, src, dst)->Run(dev_ctx, src, dst);
  const BufferedMove halves = ThroughBuffer(Normalize(move));
  const PlanLoan last_half(dev_ctx, halves.out_of_buffer, nullptr,
                           dst);  // Checks the output first.
  const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(move.bytes());
  RunMove(dev_ctx, halves.into_buffer, src, buffer.get());
  last_half->Run(dev_ctx, buffer.get(), dst);
}

std::string ExplainMove(const CPUContext& dev_ctx, const Move& move) {
  if (move.bytes() == 0) return "move: nothing\n";
  return PlanLoan(dev_ctx, move, nullptr, nullptr)->best().Describe(dev_ctx);
}

TileMove::TileMove(const Move& move) {
  if (move.bytes() > 0) plan_ = std::make_shared<DirectPlan>(Normalize(move));
}

void TileMove::operator()(const void* src, void* dst) const {
  if (plan_ != nullptr) plan_->RunInline(src, dst);
}

}  // namespace phi::inline v1::cpu
