#include "phi/kernels/cpu/convert/run_transform.h"

#include <glog/logging.h>

#include <cstring>

#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/convert/tiled_move.h"

namespace phi::inline v1::cpu {
namespace {

using convert::TiledMove;

constexpr size_t kCachedPlans = 128;
// A larger transform is planned one move at a time, on each call: that bounds the cache's memory.
constexpr size_t kMaxPlannedMoves = 32;
constexpr size_t kMaxPlannedChannels = 8192;

class TransformPlan {
 public:
  explicit TransformPlan(const BoundTransform& transform)
      : steps_(LowerTransform(transform, Padding::kAttached)) {
    const TransformSpec& spec = transform.spec;
    const size_t channels =
        std::max(spec.channel_order.size(), spec.arithmetic ? spec.arithmetic->alpha.size() : 0);
    is_small_ = steps_.moves.size() + steps_.fills.size() <= kMaxPlannedMoves &&
                channels <= kMaxPlannedChannels;
    VLOG(2) << "transform " << spec.src << " to " << spec.dst << ":\n" << steps_;
    if (!is_small()) return;
    for (const TransformMove& move : steps_.moves) tiled_.push_back(PlanTiles(move, transform));
  }

  bool is_small() const { return is_small_; }

  // Null unless the whole transform is one plain move.
  const TransformMove* OnlyMove() const {
    const bool is_one = is_small() && steps_.fills.empty() && tiled_.size() == 1;
    return is_one && tiled_[0] == nullptr ? steps_.moves.data() : nullptr;
  }

  // Takes all but the addresses from `transform`.
  void Run(const CPUContext& dev_ctx, const BoundTransform& transform, const void* src,
           void* dst) const {
    for (size_t index = 0; index < steps_.moves.size(); ++index) {
      const TransformMove& move = steps_.moves[index];
      const auto made_now = is_small() ? nullptr : PlanTiles(move, transform);
      if (const TiledMove* tiled = is_small() ? tiled_[index].get() : made_now.get()) {
        tiled->Run(dev_ctx, transform.spec.arithmetic, src, dst);
      } else {
        RunMove(dev_ctx, move.AsMove(SizeOf(transform.x.dtype())), src, dst);
      }
    }
    RunFills(dev_ctx, steps_.fills, dst);
  }

 private:
  // Null for a plain move.
  static std::unique_ptr<TiledMove> PlanTiles(const TransformMove& move,
                                              const BoundTransform& transform) {
    const bool pads = std::ranges::any_of(move.axes, &TransformAxis::padding);
    if (!pads && !transform.spec.arithmetic) return nullptr;
    return std::make_unique<TiledMove>(move, transform);
  }

  TransformSteps steps_;
  bool is_small_;
  std::vector<std::unique_ptr<TiledMove>> tiled_;
};

std::shared_ptr<const TransformPlan> PlanFor(const BoundTransform& transform) {
  static auto* const cache = new LruCache<std::string, TransformPlan>(kCachedPlans);
  const std::string key = GeometryKey(transform);
  std::shared_ptr<const TransformPlan> plan = cache->Find(key);
  if (plan == nullptr) {
    plan = std::make_shared<const TransformPlan>(transform);
    if (plan->is_small()) cache->Insert(key, plan);
  }
  return plan;
}

}  // namespace

void RunFills(const CPUContext& dev_ctx, const std::vector<Move>& fills, void* dst) {
  for (const Move& fill : fills) {
    const std::shared_ptr<void> zeros = dev_ctx.AllocBytes(fill.width);
    std::memset(zeros.get(), 0, fill.width);
    RunMove(dev_ctx, fill, zeros.get(), dst);
  }
}

void RunTransform(const CPUContext& dev_ctx, BoundTransform& transform) {
  PlanFor(transform)->Run(dev_ctx, transform, transform.x.data(), transform.out.data());
}

KeptCall KeepTransform(const CPUContext& dev_ctx, const BoundTransform& transform) {
  const std::shared_ptr<const TransformPlan> plan = PlanFor(transform);
  if (!plan->is_small()) return {};
  if (const TransformMove* move = plan->OnlyMove()) {
    return KeepMove(dev_ctx, move->AsMove(SizeOf(transform.x.dtype())));
  }
  return [plan, transform](const CPUContext& context, const void* src, void* dst) {
    plan->Run(context, transform, src, dst);
  };
}

}  // namespace phi::inline v1::cpu
