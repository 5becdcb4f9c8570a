#include "phi/backends/cpu/cpu_context.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "phi/api/transpose.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

class CPUContextTest : public testing::Test {
 protected:
  void SetUp() override { SetNumThreads(4); }
  void TearDown() override { SetNumThreads(threads_before_); }

  static bool RunsEachTaskOnce(int tasks) {
    std::vector<std::atomic<int>> runs(tasks);
    CPUContext().ParallelFor(tasks, [&](int64_t task, int) { ++runs[task]; });
    return std::ranges::all_of(runs, [](const auto& count) { return count == 1; });
  }

 private:
  int threads_before_ = GetNumThreads();
};

// Claims many threads, and runs every job on the caller, last first.
class OneThreadPool final : public ThreadPool {
 public:
  int NumThreads() const override { return 7; }
  void Run(int jobs, FunctionRef<void(int)> job) override {
    ++calls;
    while (jobs > 0) job(--jobs);
  }
  int calls = 0;
};

class CountingAllocator final : public Allocator {
 public:
  std::shared_ptr<void> Allocate(size_t bytes) override {
    total += bytes;
    return DefaultCPUAllocator().Allocate(bytes);
  }
  size_t total = 0;
};

int RunningThreads() {
  int running = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(task.path() / "stat"), status);
    running += status.contains(") R ") ? 1 : 0;
  }
  return running;
}

TEST_F(CPUContextTest, RunsEachTaskOnce) {
  for (const int tasks : {0, 1, 2, 4, 5, 1000}) EXPECT_TRUE(RunsEachTaskOnce(tasks)) << tasks;
}

TEST_F(CPUContextTest, UsesSeveralThreads) {
  std::atomic<int> arrived = 0;
  CPUContext().ParallelFor(2, [&](int64_t, int) {
    for (++arrived; arrived < 2;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 2);
}

TEST_F(CPUContextTest, RunsNestedLoopsInline) {
  const CPUContext context;
  context.ParallelFor(4, [&](int64_t, int) {
    EXPECT_EQ(context.NumThreads(), 1);
    EXPECT_TRUE(RunsEachTaskOnce(9));
  });
}

TEST_F(CPUContextTest, ServesConcurrentCallersWhileResized) {
  std::vector<std::jthread> callers;
  callers.reserve(3);
  for (int caller = 0; caller < 3; ++caller) {
    callers.emplace_back([caller] {
      for (int round = 0; round < 300; ++round) {
        if (caller == 0 && round % 50 == 0) SetNumThreads(1 + round / 50);
        ASSERT_TRUE(RunsEachTaskOnce(16));
      }
    });
  }
}

TEST_F(CPUContextTest, RunsSmallJobsOnceWhileHelpersComeAndGo) {
  std::array<int, 6> runs{};
  for (int round = 1; round <= 400; ++round) {
    DefaultThreadPool().RunSmall(runs.size(), SmallJob([&runs](int job) { ++runs[job]; }));
    ASSERT_THAT(runs, testing::Each(round));
    // Around the time for which a helper lingers.
    std::this_thread::sleep_for(std::chrono::microseconds(round));
  }
}

TEST_F(CPUContextTest, RethrowsAnErrorAndCarriesOn) {
  const auto fail = [](int64_t task, int) {
    PADDLE_ENFORCE_NE(task, 7, errors::External("seven"));
  };
  EXPECT_THAT([&] { CPUContext().ParallelFor(8, fail); }, Refuses<errors::External>("seven"));
  EXPECT_TRUE(RunsEachTaskOnce(8));
}

TEST_F(CPUContextTest, SleepsWhenIdle) {
  ASSERT_TRUE(RunsEachTaskOnce(64));
  for (int wait = 0; wait < 1000 && RunningThreads() > 1; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_LE(RunningThreads(), 1);
}

TEST_F(CPUContextTest, WorksInAForkedChild) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {700, 900});
  const DenseTensor expected = Transpose(x, {1, 0});
  const pid_t child = fork();
  if (child == 0) _exit(SameBits(Transpose(x, {1, 0}), expected) ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST_F(CPUContextTest, UsesTheHostsPoolAndLittleOfItsMemory) {
  OneThreadPool pool;
  CountingAllocator allocator;
  const DenseTensor x = RandomTensor(DataType::FLOAT64, {1801, 1803});
  DenseTensor out;
  Transpose(CPUContext(&allocator, &pool), x, {1, 0}, &out);
  EXPECT_TRUE(SameBits(out, ReferenceTranspose(x, {1, 0})));
  EXPECT_GT(pool.calls, 0);
  EXPECT_GT(allocator.total, x.nbytes());
  EXPECT_LE(allocator.total, x.nbytes() + pool.NumThreads() * (2 << 20));
}

TEST_F(CPUContextTest, RefusesAThreadCountOutOfRange) {
  EXPECT_THAT([] { SetNumThreads(0); }, Refuses<errors::InvalidArgument>("thread count"));
  EXPECT_EQ(GetNumThreads(), 4);
}

}  // namespace
}  // namespace phi::test
