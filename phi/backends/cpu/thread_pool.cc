// Eigen's pool owns the threads, and puts them to sleep. Waking one costs more than a mid-sized
// transpose, so a woken helper lingers for a moment and takes further rounds from a shared slot.
// The caller never waits for a helper to arrive: it runs whatever job is still unclaimed.

#include "phi/backends/cpu/thread_pool.h"

#include <hwy/cache_control.h>
#include <pthread.h>
#include <sched.h>

#include <Eigen/ThreadPool>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "phi/core/enforce.h"

namespace phi::inline v1 {
namespace {

constexpr auto kLinger = std::chrono::microseconds(200);
constexpr int kSpinsPerYield = 256;
constexpr size_t kApart = 128;  // Processors fetch cache lines in pairs.

// The scheduler often wakes a helper on its caller's core, and leaves the two taking turns there
// while another core idles. Barring that core for an instant moves the helper, and pins nothing.
void LeaveCore(int core, int threads) {
  cpu_set_t allowed;
  if (core < 0 || sched_getcpu() != core || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return;
  if (CPU_COUNT(&allowed) < threads) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  sched_setaffinity(0, sizeof(others), &others);
  sched_setaffinity(0, sizeof(allowed), &allowed);
}

class Team {
 public:
  explicit Team(int size) : seats_(size), threads_(size - 1, /*allow_spinning=*/false) {}

  int size() const { return static_cast<int>(seats_.size()); }

  // One round: seat s runs the jobs s, s + size, ...; the same thread takes it each time, so that
  // repeated calls find their data in that core's cache.
  void Run(int jobs, const SmallJob& job) {
    const int seats = std::min(jobs, size());
    const int core = sched_getcpu();
    ++round_;
    for (int index = 1; index < seats; ++index) {
      Seat& seat = seats_[index];
      seat.job = job;
      seat.jobs = jobs;
      seat.callers_core.store(core, std::memory_order_relaxed);
      seat.offered.store(round_, std::memory_order_release);
      if (seat.asleep.load(std::memory_order_relaxed) && seat.asleep.exchange(false)) Wake(index);
    }
    RunJobs(0, jobs, job);
    for (int index = 1; index < seats; ++index) {
      Seat& seat = seats_[index];
      if (seat.progress.load(std::memory_order_relaxed) >= Started(round_) || !seat.Claim(round_))
        continue;
      RunJobs(index, jobs, job);
      seat.progress.store(Done(round_), std::memory_order_relaxed);
    }
    for (int index = 1; index < seats; ++index) {
      for (int spins = 1; seats_[index].progress != Done(round_); ++spins) Relax(spins);
    }
  }

 private:
  // A line takes up to 200 ns to change cores, so each has one usual writer, and the usual round
  // waits for two: the offer and the progress.
  struct Seat {
    bool Claim(int64_t round) {
      int64_t seen = claimed;
      return seen < round && claimed.compare_exchange_strong(seen, round);
    }

    alignas(kApart) std::atomic<int64_t> offered = 0;
    SmallJob job;
    int jobs = 0;
    std::atomic<int> callers_core = -1;
    alignas(kApart) std::atomic<int64_t> claimed = 0;
    alignas(kApart) std::atomic<int64_t> progress = 0;
    alignas(kApart) std::atomic<bool> asleep = true;
  };

  static int64_t Started(int64_t round) { return 2 * round - 1; }
  static int64_t Done(int64_t round) { return 2 * round; }

  // Yielding matters where the thread that we wait for needs this core.
  static void Relax(int spins) {
    spins % kSpinsPerYield == 0 ? std::this_thread::yield() : hwy::Pause();
  }

  void RunJobs(int first, int jobs, const SmallJob& job) const {
    for (int index = first; index < jobs; index += size()) job(index);
  }

  void Wake(int index) {
    threads_.ScheduleWithHint([this, index] { Linger(index); }, index - 1, index);
  }

  void Linger(int index) {
    using Clock = std::chrono::steady_clock;
    Seat& seat = seats_[index];
    auto deadline = Clock::time_point::max();
    int64_t seen = 0;
    bool leaving = false;
    for (int spins = 1;; ++spins) {
      if (spins % kSpinsPerYield == 1) LeaveCore(seat.callers_core, size());
      if (const int64_t round = seat.offered; std::exchange(seen, round) != round) {
        // A caller that saw this helper leave has sent for another.
        if (std::exchange(leaving, false) && !seat.asleep.exchange(false)) return;
        spins = 0;
        if (!seat.Claim(round)) continue;
        seat.progress.store(Started(round), std::memory_order_relaxed);
        RunJobs(index, seat.jobs, seat.job);
        seat.progress.store(Done(round), std::memory_order_release);
        continue;
      }
      Relax(spins);
      if (spins % kSpinsPerYield != 0) continue;
      if (spins == kSpinsPerYield) deadline = Clock::now() + kLinger;
      // It stays a little after saying so, for an offer that is on its way. To miss one only leaves
      // the jobs to the caller.
      if (leaving) return;
      if (Clock::now() > deadline) seat.asleep = leaving = true;
    }
  }

  std::vector<Seat> seats_;
  Eigen::ThreadPool threads_;  // After the seats, so that it joins before they go.
  alignas(kApart) int64_t round_ = 0;
};

// The variable's leading number, or 0.
int ThreadsFromEnvironment(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr
             ? static_cast<int>(std::clamp<long>(std::strtol(text, nullptr, 10), 0, kMaxThreads))
             : 0;
}

int DefaultSize() {
  if (const int asked = ThreadsFromEnvironment("PHI_NUM_THREADS")) return asked;
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  const int openmp = ThreadsFromEnvironment("OMP_NUM_THREADS");
  return std::clamp(cores, 1, openmp > 0 ? openmp : kMaxThreads);
}

class SharedPool final : public ThreadPool {
 public:
  static SharedPool& Instance() {
    static SharedPool* const pool = [] {
      pthread_atfork(nullptr, nullptr, [] { Instance().ForgetThreads(); });
      return new SharedPool;
    }();
    return *pool;
  }

  int NumThreads() const override { return size_.load(std::memory_order_relaxed); }
  void Resize(int size) { size_ = size; }

  void Run(int jobs, FunctionRef<void(int)> job) override { RunSmall(jobs, SmallJob(job)); }

  void RunSmall(int jobs, const SmallJob& job) override {
    const int size = NumThreads();
    if (jobs < 2 || size < 2 || busy_.exchange(true, std::memory_order_acquire)) {
      for (int index = 0; index < jobs; ++index) job(index);
      return;
    }
    const auto release = [](std::atomic<bool>* busy) {
      busy->store(false, std::memory_order_release);
    };
    const std::unique_ptr<std::atomic<bool>, decltype(release)> turn(&busy_, release);
    if (team_ == nullptr || team_->size() != size) team_ = std::make_unique<Team>(size);
    team_->Run(jobs, job);
  }

 private:
  // A forked child has none of the threads, so the team can be neither used nor joined.
  void ForgetThreads() {
    inherited_ = team_.release();
    busy_ = false;
  }

  std::atomic<int> size_ = DefaultSize();
  std::atomic<bool> busy_ = false;
  std::unique_ptr<Team> team_;
  Team* inherited_ = nullptr;
};

}  // namespace

ThreadPool& DefaultThreadPool() { return SharedPool::Instance(); }

int GetNumThreads() { return SharedPool::Instance().NumThreads(); }

void SetNumThreads(int threads) {
  PADDLE_ENFORCE(
      threads >= 1 && threads <= kMaxThreads,
      errors::InvalidArgument("the thread count must be 1 to %d, not %d", kMaxThreads, threads));
  SharedPool::Instance().Resize(threads);
}

}  // namespace phi::inline v1
