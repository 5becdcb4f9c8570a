// What only the executor can show: absent devices, low limits, and what was queued or waited for.

#include <cstdlib>

#include "phi/api/conv.h"
#include "phi/api/transform.h"
#include "phi/api/transpose.h"
#include "phi/core/plugin.h"
#include "phi/kernels/gpu/divisor.h"
#include "phi/kernels/gpu/move/move_plan.h"
#include "test/kernels/gpu/executor/executor.h"
#include "test/kernels/gpu/gpu_under_test.h"
#include "test/support/conv_reference.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

using executor::Counters;
using executor::counters;
using executor::settings;
using GpuContext = GpuTest;

TEST_F(GpuContext, SaysWhyThereIsNoDevice) {
  EXPECT_THAT([] { MakeContext(Backend::GPU, {.device = 2}); },
              Refuses<errors::Unavailable>("there is no GPU 2: this machine has 2"));
  settings().devices = 0;
  EXPECT_THAT([] { MakeContext(Backend::GPU); },
              Refuses<errors::Unavailable>("no usable GPU: no device is detected"));
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(GpuContext, QueuesOnItsOwnDeviceAndStreamWithoutWaiting) {
  ASSERT_EQ(hipSetDevice(1), hipSuccess);
  const TestStream stream;
  ASSERT_EQ(hipSetDevice(0), hipSuccess);
  const GPUContext dev_ctx(1, stream.get());
  const DenseTensor host = RandomTensor(DataType::FLOAT32, {90, 90});
  const int64_t allocations = counters().live_allocations;
  {
    DenseTensor x = dev_ctx.ToDevice(host);
    const int64_t waits = counters().waits;
    Transpose(dev_ctx, x, {1, 0}, &x);
    EXPECT_EQ(counters().waits, waits);
    EXPECT_EQ(x.place(), GPUPlace(1));

    GPUContext(1).Wait();  // The executor's memory is the host's, and has not changed yet.
    EXPECT_TRUE(SameBits(DenseTensor::Borrow(x.data(), x.dtype(), x.dims()), host));
    EXPECT_TRUE(SameBits(dev_ctx.ToHost(x), ReferenceTranspose(host, {1, 0})));
  }
  EXPECT_EQ(counters().live_allocations, allocations);
  int current = -1;
  ASSERT_EQ(hipGetDevice(&current), hipSuccess);
  EXPECT_EQ(current, 0);
}

TEST_F(GpuContext, AllocatesOnlyFromTheHostsAllocator) {
  struct Counting : Allocator {
    std::shared_ptr<void> Allocate(size_t bytes) override {
      return kept.emplace_back(std::malloc(bytes), std::free);
    }
    std::vector<std::shared_ptr<void>> kept;
  } allocator;
  const GPUContext dev_ctx(0, nullptr, &allocator);
  dev_ctx.Wait();
  const int64_t allocations = counters().live_allocations;
  DenseTensor x = dev_ctx.ToDevice(RandomTensor(DataType::INT16, {9, 9}));
  Transpose(dev_ctx, x, {1, 0}, &x);
  EXPECT_EQ(allocator.kept.size(), 2);
  EXPECT_EQ(counters().live_allocations, allocations);
  dev_ctx.Wait();
}

TEST_F(GpuContext, KeepsTheWeightsOfAConvUntilOtherStreamsHaveReadThem) {
  const TestStream stream;
  const GPUContext owner;
  const GPUContext caller(0, stream.get());
  const DenseTensor host_x = RandomValues(DataType::FLOAT32, {1, 4, 6, 7});
  const DenseTensor host_w = RandomValues(DataType::FLOAT32, {12, 4, 3, 3});
  const DenseTensor x = caller.ToDevice(host_x);
  std::optional<Conv> conv(std::in_place, owner.ToDevice(host_w));
  DenseTensor out;
  (*conv)(caller, x, {}, &out);

  const Counters before = counters();
  conv.reset();
  ASSERT_EQ(counters().live_allocations, before.live_allocations);
  EXPECT_EQ(counters().waits, before.waits);
  owner.Wait();
  EXPECT_LT(counters().live_allocations, before.live_allocations);
  EXPECT_TRUE(CloseTo(caller.ToHost(out), ReferenceConv(host_x, host_w, {}, {}, {})));
}

TEST_F(GpuContext, LaunchesNothingForAnEmptyTensor) {
  const int64_t launches = counters().launches;
  Transpose(GPUContext().ToDevice(RandomTensor(DataType::FLOAT32, {0, 2048})), {1, 0});
  EXPECT_EQ(counters().launches, launches);
}

TEST_F(GpuContext, ReportsARefusedLaunch) {
  GPUContext dev_ctx;
  dev_ctx.SetPlanPolicy(PlanPolicy::kTile);
  const DenseTensor x = dev_ctx.ToDevice(RandomTensor(DataType::FLOAT32, {300, 300}));
  settings().max_grid = 1;
  DenseTensor out;
  EXPECT_THAT([&] { Transpose(dev_ctx, x, {1, 0}, &out); },
              Refuses<errors::External>("cannot launch the tile kernel: invalid launch"));
}

TEST_F(GpuContext, SplitsAMoveThatPassesTheGridLimit) {
  settings().max_grid = 3;
  const DenseTensor host = RandomTensor(DataType::FLOAT16, {3, 301, 211});
  for (const PlanPolicy policy : {PlanPolicy::kCopy, PlanPolicy::kTile}) {
    GPUContext dev_ctx;
    dev_ctx.SetPlanPolicy(policy);
    const int64_t launches = counters().launches;
    DenseTensor out;
    Transpose(dev_ctx, dev_ctx.ToDevice(host), {0, 2, 1}, &out);
    EXPECT_GT(counters().launches, launches + 3);
    EXPECT_TRUE(SameBits(dev_ctx.ToHost(out), ReferenceTranspose(host, {0, 2, 1})));
  }
}

TEST_F(GpuContext, SplitsAConversionAndAConvolutionThatPassTheGridLimit) {
  const DenseTensor x = RandomValues(DataType::FLOAT32, {2, 5, 60, 70});
  const DenseTensor w = RandomValues(DataType::FLOAT32, {9, 5, 1, 2});
  const auto results = [&](int max_grid) {
    settings().max_grid = max_grid;
    const GPUContext dev_ctx;
    std::vector<DenseTensor> all(3, DenseTensor());
    Transform(dev_ctx, dev_ctx.ToDevice(x),
              {.src = "NCHW", .dst = "NHWC", .alpha = {1, 2, 3, 4, 5}}, &all[0]);
    all[1] = Conv(dev_ctx, dev_ctx.ToDevice(w), {}, {.algorithm = "direct"})(dev_ctx.ToDevice(x));
    all[2] = Conv(dev_ctx, dev_ctx.ToDevice(w), {},
                  {.algorithm = "implicit_gemm_64"})(dev_ctx.ToDevice(x));
    for (DenseTensor& result : all) result = dev_ctx.ToHost(result);
    return all;
  };
  const std::vector<DenseTensor> split = results(2);
  const std::vector<DenseTensor> whole = results(INT32_MAX);
  for (size_t i = 0; i < whole.size(); ++i) EXPECT_TRUE(SameBits(split[i], whole[i])) << i;
}

TEST_F(GpuContext, SplitsACopyWhoseIndicesPassThirtyOneBits) {
  const Move move{.axes = {{int64_t{1} << 17, 1, 1 << 15}, {1 << 15, 1 << 17, 1}}, .width = 1};
  const gpu::MoveProblem problem(GPUContext(), move, nullptr, nullptr);
  EXPECT_THAT(Format("%s", gpu::MovePlan::Choose(problem, PlanPolicy::kCopy)),
              testing::EndsWith("4 launches"));
}

TEST_F(GpuContext, MeasuresEachShapeOnce) {
  setenv("PHI_GPU_PLAN", "measured", 1);
  const GPUContext dev_ctx;
  setenv("PHI_GPU_PLAN", "best", 1);
  EXPECT_THAT([] { GPUContext(); }, Refuses<errors::InvalidArgument>("PHI_GPU_PLAN is 'best'"));
  unsetenv("PHI_GPU_PLAN");

  const DenseTensor x = dev_ctx.ToDevice(RandomTensor(DataType::FLOAT32, {77, 99}));
  const auto launches_of_a_call = [&] {
    const int64_t before = counters().launches;
    DenseTensor out;
    Transpose(dev_ctx, x, {1, 0}, &out);
    return counters().launches - before;
  };
  EXPECT_GT(launches_of_a_call(), 6);
  EXPECT_EQ(launches_of_a_call(), 1);
}

TEST(GpuDivisors, AreExactAtEveryMultipleUpToTheirLimits) {
  for (uint32_t divisor = 1; divisor <= 1 << 15; ++divisor) {
    const auto small = gpu::SmallDivisor::By(divisor);
    for (uint32_t n = divisor; n < 1 << 15; n += divisor) {
      if (small.Divide(n) != n / divisor || small.Divide(n - 1) != n / divisor - 1) FAIL() << n;
    }
  }
  for (uint64_t divisor = 1; divisor <= INT32_MAX; divisor += divisor / 7 + 1) {
    const auto large = gpu::Divisor::By(divisor);
    const uint32_t last = INT32_MAX / divisor * divisor;
    for (const uint32_t n : {0U, last - 1, last, uint32_t{INT32_MAX}}) {
      ASSERT_EQ(large.Divide(n), n / divisor) << n << " / " << divisor;
    }
  }
}

}  // namespace
}  // namespace phi::test
