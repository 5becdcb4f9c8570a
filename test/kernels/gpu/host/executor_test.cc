// The executor must catch what a GPU would punish, or the tests that run on it prove little.

#include "test/kernels/gpu/executor/executor.h"

#include "test/kernels/gpu/gpu_under_test.h"
#include "test/support/tensors.h"

namespace phi::test {

const int kRandomGpuCases = 200;

void SetUpGpu(const GpuVariant& variant) {
  executor::settings() = {.wavefront = variant.wavefront, .reversed = variant.reversed};
}

namespace {

using executor::RunTestKernel;
using executor::TestThread;
using Executor = GpuTest;

std::string FaultOf(const std::function<void(const TestThread&)>& body, uint32_t blocks = 1,
                    uint32_t shared_bytes = 1024) {
  return hipGetErrorString(RunTestKernel(body, blocks, shared_bytes));
}

TEST_F(Executor, ExposesAMissingBarrierInOneOfItsOrders) {
  const auto wrong_values = [](bool has_barrier, bool reversed) {
    executor::settings().reversed = reversed;
    int wrong = 0;
    const auto read_thread_zero = [&](const TestThread& thread) {
      thread.store_shared(4 * thread.index, thread.index + 7);
      if (has_barrier) thread.barrier();
      wrong += thread.load_shared(0) != 7;
    };
    EXPECT_EQ(FaultOf(read_thread_zero, 2), "no error");
    return wrong;
  };
  EXPECT_EQ(wrong_values(true, false), 0);
  EXPECT_EQ(wrong_values(true, true), 0);
  EXPECT_EQ(wrong_values(false, true), 2 * 255);
}

TEST_F(Executor, FaultsOnBadAccessesAndSkippedBarriers) {
  alignas(16) const std::byte memory[32] = {};
  using testing::HasSubstr;
  EXPECT_THAT(FaultOf([&](const TestThread& thread) { thread.load_chunk(memory + 8); }),
              HasSubstr("16-byte access to global memory by thread 0 of block 0 is misaligned"));
  EXPECT_THAT(FaultOf([](const TestThread& thread) { thread.load_shared(4 + 4 * thread.index); }),
              HasSubstr("thread 255 of block 0 is out of bounds"));
  const auto skip_barrier = [](const TestThread& thread) {
    if (thread.index != 9) thread.barrier();
  };
  EXPECT_THAT(FaultOf(skip_barrier), HasSubstr("others waited at a barrier"));
}

TEST_F(Executor, RefusesLaunchesPastHipsLimits) {
  const auto idle = [](const TestThread&) {};
  EXPECT_EQ(FaultOf(idle, 0), "invalid launch");
  EXPECT_EQ(FaultOf(idle, 1 << 24), "invalid launch");
  EXPECT_EQ(FaultOf(idle, 1, 65 * 1024), "invalid launch");
}

}  // namespace
}  // namespace phi::test
