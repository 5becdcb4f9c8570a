#include "phi/kernels/cpu/move/trials.h"

#include <algorithm>
#include <string>
#include <utility>

namespace phi::inline v1::cpu {
namespace {

// A move that is seldom repeated would not repay the trials.
constexpr int kCallsBeforeTrials = 8;
constexpr auto kFirstTrialsCost = std::chrono::microseconds(50);
// Planning and slow rivals may add one part in this many to the time of the calls so far.
constexpr int kTimePerAllowance = 3;
// A plan's first calls wake threads and move data between caches. The last level fills slowly.
constexpr auto kShortestTrial = std::chrono::microseconds(80);
constexpr int kFewestCalls = 3;
constexpr int kCallsToRefill = 8;
constexpr int kMostCalls = 24;
// A rival wins with this share of the champion's time, and with less needs no rematch.
constexpr double kWinningShare = 0.97;
constexpr double kClearShare = 0.8;
// A rival that has stopped gaining is dropped early if it is this far behind.
constexpr double kHopelessShare = 1.05;
constexpr auto kWakingTime = std::chrono::microseconds(10);
constexpr int64_t kMostScratchBytes = 2 << 20;

}  // namespace

void Trials::Contestant::Record(Clock::duration taken) {
  pace = std::min(pace, std::max(taken, std::exchange(last, taken)));
}

Trials::Trials(const Contest& contest, const Move& timed, const Recipe& recipe,
               std::shared_ptr<const MovePlan> plan)
    : contest_(contest),
      timed_(timed),
      variations_(Variations(contest)),
      champion_{recipe, std::move(plan), kCallsBeforeTrials},
      allowance_(-kFirstTrialsCost) {}

void Trials::Run(const CPUContext& dev_ctx, const void* src, void* dst) {
  if (rival_.calls_due == 0 && champion_.calls_due == 0) {
    if (rival_.plan != nullptr) Judge();
    if (rival_.plan == nullptr && allowance_.count() > 0) FindRival(dev_ctx);
  }
  Contestant& runner = rival_.calls_due > 0 ? rival_ : champion_;
  runner.calls_due = std::max(runner.calls_due - 1, 0);
  const Clock::time_point start = Clock::now();
  runner.plan->Run(dev_ctx, src, dst);
  const Clock::duration taken = Clock::now() - start;
  allowance_ += taken / kTimePerAllowance;
  if (&runner == &rival_) {
    allowance_ -= taken - std::min(taken, champion_.pace);
    const bool gaining = taken < kWinningShare * rival_.last;
    if (!gaining && taken > kWakingTime + kHopelessShare * champion_.pace) rival_.calls_due = 0;
  }
  runner.Record(taken);
  // Until the cache is full of a rival's own stores, it does not pay for writing them back.
  if (ChangesStores() && rival_.calls_due >= kFewestCalls) rival_.pace = Clock::duration::max();
}

void Trials::FindRival(const CPUContext& dev_ctx) {
  const Clock::time_point start = Clock::now();
  if (tried_.empty()) IsNew(dev_ctx, *champion_.plan);
  champion_.recipe.threads = champion_.plan->Workers(dev_ctx);
  const std::chrono::duration<double, std::nano> pace = champion_.pace;
  contest_.bytes_per_ns = timed_.bytes() / (pace.count() * champion_.recipe.threads);
  while (rival_.plan == nullptr && !variations_.empty()) {
    Recipe recipe = champion_.recipe;
    variations_.front()(contest_, &recipe);
    variations_ = variations_.subspan(1);
    if (recipe == champion_.recipe) continue;
    std::unique_ptr<const MovePlan> plan = MovePlan::For(timed_, recipe);
    if (!IsNew(dev_ctx, *plan) || plan->ScratchBytes() > kMostScratchBytes) continue;
    rival_ = {recipe, std::move(plan)};
    rival_.calls_due = CallsPerTrial();
  }
  are_over_ = rival_.plan == nullptr;
  allowance_ -= Clock::now() - start;
}

bool Trials::IsNew(const CPUContext& dev_ctx, const MovePlan& plan) {
  const size_t hash = std::hash<std::string>()(plan.Describe(dev_ctx));
  if (std::ranges::contains(tried_, hash)) return false;
  tried_.push_back(hash);
  contest_.tried |= plan.loop();
  return true;
}

int Trials::CallsPerTrial() const {
  const int fewest = ChangesStores() ? kCallsToRefill : kFewestCalls;
  const int64_t calls = kShortestTrial / std::max(champion_.pace, Clock::duration(1));
  return static_cast<int>(std::clamp<int64_t>(calls, fewest, kMostCalls));
}

void Trials::Judge() {
  const bool was_rematch = std::exchange(rematch_, false);
  if (rival_.pace >= kWinningShare * champion_.pace) {
    rival_ = {};
  } else if (!was_rematch && rival_.pace >= kClearShare * champion_.pace) {
    // The machine may have sped up since the champion was timed.
    rematch_ = true;
    champion_.calls_due = CallsPerTrial();
  } else {
    champion_ = std::exchange(rival_, {});
    ++wins_;
  }
}

}  // namespace phi::inline v1::cpu
