#include "bench/race.h"

#include <benchmark/benchmark.h>

#include <utility>

namespace phi::inline v1::bench {

void AddContestant(const std::string& name, const std::string& contestant, int64_t bytes,
                   std::function<std::function<void()>()> plan) {
  const std::string title = name + "/" + contestant;
  const auto time = [=, plan = std::move(plan)](benchmark::State& state) {
    // The library calls this several times in a row. One contestant's memory is held at a time.
    static std::string planned;
    static std::function<void()> job;
    if (std::exchange(planned, title) != title) {
      job = nullptr;
      job = plan();
    }
    if (!job) return state.SkipWithMessage("unsupported");
    for ([[maybe_unused]] const auto iteration : state) job();
    state.SetBytesProcessed(bytes * state.iterations());
    state.counters["bytes"] = static_cast<double>(bytes);
  };
  benchmark::RegisterBenchmark(title, time)->UseRealTime();
}

}  // namespace phi::inline v1::bench
