#include "phi/kernels/cpu/move/run_move.h"

#include <glog/logging.h>

#include <array>
#include <limits>

#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/move/move_plan.h"

namespace phi::inline v1::cpu {
namespace {

constexpr size_t kCachedPlans = 512;
constexpr size_t kRecentPlans = 16;

struct MoveHash {
  size_t operator()(const Move& move) const { return move.Hash(); }
};

struct CachedPlan {
  Move move;
  MovePlan plan;
};

// Each thread looks among its recent plans first, which takes no lock and no reference count.
const std::shared_ptr<const CachedPlan>& PlanFor(const Move& move) {
  thread_local std::array<std::shared_ptr<const CachedPlan>, kRecentPlans> recent;
  std::shared_ptr<const CachedPlan>& slot = recent[move.Hash() % kRecentPlans];
  if (slot != nullptr && slot->move == move) return slot;

  static auto* const shared = new LruCache<Move, CachedPlan, MoveHash>(kCachedPlans);
  slot = shared->GetOrCreate(move, [&] {
    CachedPlan made{move, MovePlan(move, Caches())};
    VLOG(2) << "new plan\n" << made.plan.Describe(GetNumThreads());
    return made;
  });
  return slot;
}

}  // namespace

void RunMove(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  const std::shared_ptr<const CachedPlan>& cached = PlanFor(move);
  if (SpansOverlap(move, src, dst)) {
    const BufferedMove halves = ThroughBuffer(Normalize(move));
    const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(move.bytes());
    RunMove(dev_ctx, halves.into_buffer, src, buffer.get());
    RunMove(dev_ctx, halves.out_of_buffer, buffer.get(), dst);
  } else if (cached->plan.is_inline()) {
    cached->plan.RunInline(src, dst);
  } else {
    // A host's pool may run other moves on this thread meanwhile, and they may take the slot.
    std::shared_ptr<const CachedPlan>(cached)->plan.Run(dev_ctx, src, dst);
  }
}

std::string ExplainMove(const CPUContext& dev_ctx, const Move& move) {
  return PlanFor(move)->plan.Describe(dev_ctx.NumThreads());
}

TileMove::TileMove(const Move& move) {
  CacheSizes never_streams = Caches();
  never_streams.l3 = std::numeric_limits<int64_t>::max();
  plan_ = std::make_shared<MovePlan>(move, never_streams);
}

void TileMove::operator()(const void* src, void* dst) const { plan_->RunInline(src, dst); }

}  // namespace phi::inline v1::cpu
