#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/onednn/onednn_context.h"
#include "test/support/tensors.h"
#include "test/support/transpose_suite.h"

namespace phi::test {
namespace {

BackendUnderTest OneDnn() {
  return {.name = "onednn",
          .dtypes = {DataType::FLOAT32, DataType::BFLOAT16, DataType::INT8, DataType::UINT8},
          .set_up = {},
          .context = []() -> const DeviceContext& { return DefaultContext(Backend::ONEDNN); },
          .copy = [](void* dst, const void* src, int64_t bytes) { std::memcpy(dst, src, bytes); }};
}

INSTANTIATE_TEST_SUITE_P(OneDnn, TransposeSuite, testing::Values(OneDnn()));
INSTANTIATE_TEST_SUITE_P(Huge, HugeTransposeSuite, testing::Values(OneDnn()));

bool TransposesExactly(const OneDNNContext& context, const DenseTensor& x) {
  DenseTensor out;
  Transpose(context, x, {2, 0, 1}, &out);
  return SameBits(out, ReferenceTranspose(x, {2, 0, 1}));
}

TEST(OneDnnTranspose, KeepsNanPayloadsNegativeZeroAndDenormals) {
  const uint16_t halves[] = {0x7F81, 0xFFC1, 0x8000, 0x0001, 0x807F, 0x7F80};
  const uint32_t words[] = {0x7F800001, 0xFFC12345, 0x80000000, 0x00000001, 0x807FFFFF, 0x7F800000};
  const DDim dims{64, 6, 32};
  const DDim strides{0, 1, 0};
  for (const DenseTensor& special :
       {DenseTensor::Borrow(halves, DataType::BFLOAT16, dims, strides),
        DenseTensor::Borrow(words, DataType::FLOAT32, dims, strides)}) {
    EXPECT_TRUE(TransposesExactly(OneDNNContext(), Contiguous(special))) << special.dtype();
  }
}

TEST(OneDnnTranspose, RefusesOtherDtypesAndListsItsOwn) {
  EXPECT_THAT([] { TransposesExactly(OneDNNContext(), RandomTensor(DataType::INT64, {2, 3, 4})); },
              Refuses<errors::NotFound>("(onednn, ONEDNN, int8 uint8 bfloat16 float32)"));
}

// Plans for four threads, and runs every job on the caller's, last first.
struct BackwardsPool : ThreadPool {
  int NumThreads() const override { return 4; }
  void Run(int jobs, FunctionRef<void(int)> job) override {
    rounds += 1;
    while (jobs > 0) job(--jobs);
  }
  int rounds = 0;
};

struct CountingAllocator : Allocator {
  std::shared_ptr<void> Allocate(size_t bytes) override {
    total += bytes;
    return DefaultCPUAllocator().Allocate(bytes);
  }
  size_t total = 0;
};

TEST(OneDnnTranspose, UsesTheHostsThreadsAndAllocator) {
  BackwardsPool pool;
  CountingAllocator allocator;
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {30, 70, 90});
  EXPECT_TRUE(TransposesExactly(OneDNNContext(&allocator, &pool), x));
  EXPECT_GT(pool.rounds, 0);
  EXPECT_GE(allocator.total, x.nbytes());
}

TEST(OneDnnTranspose, SharesOnePrimitiveBetweenThreads) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {31, 33, 65});
  std::atomic<int> exact = 0;
  const auto work = [&] {
    for (int round = 0; round < 20; ++round) exact += TransposesExactly(OneDNNContext(), x);
  };
  std::jthread(work).join();
  {
    const std::jthread first(work);
    const std::jthread second(work);
  }
  EXPECT_EQ(exact, 60);
}

TEST(OneDnnTranspose, FinishesInAForkedChild) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {64, 65, 66});
  ASSERT_TRUE(TransposesExactly(OneDNNContext(), x));
  const pid_t child = fork();
  if (child == 0) _exit(TransposesExactly(OneDNNContext(), x) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace phi::test
