#include "phi/kernels/cpu/inplace/run_in_place.h"

#include <glog/logging.h>

#include <utility>

#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/inplace/cycles.h"
#include "phi/kernels/cpu/move/direct_plan.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1::cpu {
namespace {

constexpr size_t kCachedPlans = 64;
// Up to this size, the whole tensor goes through a buffer.
constexpr int64_t kBufferedBytes = 128 << 10;

// A move by way of a buffer. Direct plans are the ones that allocate nothing when they run.
struct Detour {
  explicit Detour(const Move& move) : Detour(ThroughBuffer(move)) {}
  explicit Detour(const BufferedMove& halves)
      : load(std::make_unique<DirectPlan>(Normalize(halves.into_buffer))),
        store(std::make_unique<DirectPlan>(Normalize(halves.out_of_buffer))) {}

  std::unique_ptr<const DirectPlan> load;
  std::unique_ptr<const DirectPlan> store;
};

class ChunkPass {
 public:
  // Chunks that shift must go in the order in which each lands on what was read already.
  ChunkPass(const ChunkSteps& steps, bool last_first)
      : steps_(steps), detour_(steps.chunk), last_first_(last_first) {}

  void Run(const CPUContext& dev_ctx, std::byte* data, std::byte* scratch) const {
    const int64_t chunks = steps_.starts.elements();
    // Threads would each read what the others wrote, which costs more than they save while one
    // core's cache holds both the chunk and its buffer.
    if (chunks == 1 && 2 * steps_.chunk.bytes() <= Caches().l2) {
      detour_.load->RunInline(data, scratch);
      return detour_.store->RunInline(scratch, data);
    }
    const int64_t lane_bytes = steps_.LaneBytes();
    const auto load = [&](int64_t chunk, int64_t lane) {
      detour_.load->Run(dev_ctx, data + StartOf(chunk).src, scratch + lane * lane_bytes);
    };
    const auto store = [&](int64_t chunk, int64_t lane) {
      detour_.store->Run(dev_ctx, scratch + lane * lane_bytes, data + StartOf(chunk).dst);
    };
    if (!steps_.Shifts()) {
      const auto both = [&](int64_t chunk, int lane) {
        load(chunk, lane);
        store(chunk, lane);
      };
      return dev_ctx.ParallelFor(chunks, both, steps_.lanes);
    }
    for (int64_t done = 0; done < chunks; done += steps_.lanes) {
      const int64_t lanes = std::min<int64_t>(steps_.lanes, chunks - done);
      const int64_t first = last_first_ ? chunks - done - lanes : done;
      dev_ctx.ParallelFor(lanes, [&](int64_t lane, int) { load(first + lane, lane); });
      dev_ctx.ParallelFor(lanes, [&](int64_t lane, int) { store(first + lane, lane); });
    }
  }

 private:
  Offsets StartOf(int64_t chunk) const {
    Offsets start;
    for (int index = steps_.starts.axes.size() - 1; index >= 0; --index) {
      const MoveAxis& axis = steps_.starts.axes[index];
      start.src += chunk % axis.extent * axis.src_stride;
      start.dst += chunk % axis.extent * axis.dst_stride;
      chunk /= axis.extent;
    }
    return start;
  }

  ChunkSteps steps_;
  Detour detour_;
  bool last_first_;
};

class InPlacePlan {
 public:
  explicit InPlacePlan(const InPlaceSteps& steps) : steps_(steps) {
    for (const Move& part : steps.peeled) peeled_.emplace_back(part);
    if (steps.gather.has_value()) gather_.emplace(*steps.gather, /*last_first=*/false);
    if (steps.scatter.has_value()) scatter_.emplace(*steps.scatter, /*last_first=*/true);
  }

  void Run(const CPUContext& dev_ctx, std::byte* data) const {
    const std::shared_ptr<void> holder = dev_ctx.AllocBytes(steps_.ScratchBytes());
    auto* scratch = static_cast<std::byte*>(holder.get());
    // A pool that cannot start its threads must say so now.
    dev_ctx.ParallelFor(2, [](int64_t, int) {});

    std::byte* aside = scratch + steps_.PassScratchBytes();
    for (size_t part = 0; part < peeled_.size(); ++part) {
      peeled_[part].load->Run(dev_ctx, data, aside);
      aside += steps_.peeled[part].bytes();
    }
    if (gather_.has_value()) gather_->Run(dev_ctx, data, scratch);
    if (steps_.cycles.has_value()) {
      FollowCycles(dev_ctx, *steps_.cycles, steps_.cycle_workers, data, scratch);
    }
    if (scatter_.has_value()) scatter_->Run(dev_ctx, data, scratch);
    for (size_t part = peeled_.size(); part-- > 0;) {
      aside -= steps_.peeled[part].bytes();
      peeled_[part].store->Run(dev_ctx, aside, data);
    }
  }

 private:
  InPlaceSteps steps_;
  std::vector<Detour> peeled_;
  std::optional<ChunkPass> gather_;
  std::optional<ChunkPass> scatter_;
};

using PlanKey = std::pair<Move, int>;  // With the number of threads.

struct PlanKeyHash {
  size_t operator()(const PlanKey& key) const { return HashCombine(key.first.Hash(), key.second); }
};

}  // namespace

InPlaceLimits DefaultInPlaceLimits(int64_t bytes, int threads) {
  constexpr int64_t kScratchBeyondShare = 3 << 20;  // The fourth MiB is for plans and stacks.
  return {bytes / 20 + kScratchBeyondShare, threads, Caches().l2 / 8 * 3};
}

void RunMoveInPlace(const CPUContext& dev_ctx, const Move& normal, void* data) {
  if (normal.axes.empty()) return;
  if (normal.bytes() <= kBufferedBytes) return RunMove(dev_ctx, normal, data, data);
  static auto* const plans = new LruCache<PlanKey, InPlacePlan, PlanKeyHash>(kCachedPlans);
  const int threads = dev_ctx.NumThreads();
  const auto plan = plans->GetOrCreate({normal, threads}, [&] {
    const InPlaceSteps steps =
        ChooseInPlaceSteps(normal, DefaultInPlaceLimits(normal.bytes(), threads));
    VLOG(2) << "new plan in place\n" << steps;
    return InPlacePlan(steps);
  });
  plan->Run(dev_ctx, static_cast<std::byte*>(data));
}

void RunInPlaceSteps(const CPUContext& dev_ctx, const InPlaceSteps& steps, void* data) {
  InPlacePlan(steps).Run(dev_ctx, static_cast<std::byte*>(data));
}

}  // namespace phi::inline v1::cpu
