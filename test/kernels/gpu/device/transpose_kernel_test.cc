#include <set>

#include "phi/api/transpose.h"
#include "phi/kernels/gpu/move/run_move.h"
#include "test/kernels/gpu/gpu_under_test.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

// The heuristic copies most cases of the table, which are small and new, so tiles are also forced.
INSTANTIATE_TEST_SUITE_P(Gpu, TransposeSuite,
                         testing::Values(GpuUnderTest("heuristic", PlanPolicy::kHeuristic),
                                         GpuUnderTest("tile", PlanPolicy::kTile),
                                         GpuUnderTest("tile_reversed", PlanPolicy::kTile,
                                                      {64, true}),
                                         GpuUnderTest("copy", PlanPolicy::kCopy, {64, true})),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Huge, HugeTransposeSuite,
                         testing::Values(GpuUnderTest("heuristic", PlanPolicy::kHeuristic)));

// A transpose between whole allocations, so that ASan sees any byte read or written outside them.
struct Problem {
  Problem(const GPUContext& context, DataType dtype, const DDim& dims, const std::vector<int>& axes)
      : dev_ctx(context),
        perm(axes),
        host(RandomTensor(dtype, dims)),
        expected(ReferenceTranspose(host, perm)),
        x(dev_ctx.ToDevice(host)) {
    Scramble();
    move = TransposeMove(x, CheckPermutation(perm, dims.size()), out);
  }

  void Scramble() { out = dev_ctx.ToDevice(RandomTensor(host.dtype(), expected.dims(), 2)); }
  testing::AssertionResult IsSolved() const { return SameBits(dev_ctx.ToHost(out), expected); }
  gpu::MovePlan Plan() { return gpu::PlanMove(dev_ctx, move, x.data(), out.data()); }

  const GPUContext& dev_ctx;
  std::vector<int> perm;
  DenseTensor host;
  DenseTensor expected;
  DenseTensor x;
  DenseTensor out;
  Move move;
};

using GpuTranspose = GpuTest;

TEST_F(GpuTranspose, IsExactUnderEveryCandidatePlan) {
  const GPUContext dev_ctx;
  const std::pair<DDim, std::vector<int>> shapes[] = {
      {{2, 192, 144}, {0, 2, 1}}, {{131, 263}, {1, 0}},           {{97, 101, 3}, {2, 0, 1}},
      {{3, 96, 112}, {1, 2, 0}},  {{17, 9, 13, 7}, {2, 0, 3, 1}}, {{11, 23, 93}, {1, 0, 2}}};
  std::set<gpu::PlanKind> kinds;
  for (const DataType dtype : {DataType::UINT8, DataType::FLOAT16, DataType::FLOAT64}) {
    for (const auto& [dims, perm] : shapes) {
      Problem test(dev_ctx, dtype, dims, perm);
      for (const gpu::MovePlan& plan :
           gpu::MovePlan::Candidates({dev_ctx, test.move, test.x.data(), test.out.data()})) {
        test.Scramble();
        plan.Run(dev_ctx, test.x.data(), test.out.data());
        EXPECT_TRUE(test.IsSolved()) << plan;
        kinds.insert(plan.kind());
      }
    }
  }
  EXPECT_EQ(kinds.size(), 3);
}

using HugeGpuTranspose = GpuTest;

TEST_F(HugeGpuTranspose, StepsPastThirtyTwoBitsWithinAndBetweenTiles) {
  GPUContext dev_ctx;
  DenseTensor storage(DataType::UINT8, {int64_t{9} << 30});
  dev_ctx.Alloc(&storage, storage.dtype());
  const DenseTensor host = RandomTensor(DataType::UINT8, {3, 200, 300});
  const int64_t far = (int64_t{1} << 32) + 3;
  const DenseTensor views[] = {
      storage.View({300, 3, 200}, {200, far, 1}),
      storage.View({300, 3, 200}, {-(30 << 20), 200, 1}, 299LL * (30 << 20))};
  for (const PlanPolicy policy : {PlanPolicy::kCopy, PlanPolicy::kTile}) {
    dev_ctx.SetPlanPolicy(policy);
    for (DenseTensor view : views) {
      DenseTensor back;
      Transpose(dev_ctx, dev_ctx.ToDevice(host), {2, 0, 1}, &view);
      Transpose(dev_ctx, view, {1, 2, 0}, &back);
      EXPECT_TRUE(SameBits(dev_ctx.ToHost(back), host));
    }
  }
}

TEST_F(GpuTranspose, PicksThePlanThatSuitsTheShape) {
  const GPUContext dev_ctx;
  const auto plan = [&](DataType dtype, const DDim& dims, const std::vector<int>& perm) {
    return Format("%s", Problem(dev_ctx, dtype, dims, perm).Plan());
  };
  using testing::HasSubstr;
  using testing::StartsWith;
  EXPECT_THAT(plan(DataType::FLOAT16, {64, 32, 128}, {1, 0, 2}),
              StartsWith("copy: [32, 64, 16] in 16-byte units"));
  EXPECT_THAT(plan(DataType::FLOAT16, {513, 511}, {1, 0}), StartsWith("tiled"));
  EXPECT_THAT(plan(DataType::UINT8, {512, 512}, {1, 0}), HasSubstr("transposed in registers"));
  EXPECT_THAT(plan(DataType::UINT8, {224, 224, 3}, {2, 0, 1}), StartsWith("packed"));
}

TEST_F(GpuTranspose, RefusesBuffersThatAForcedPlanDoesNotFit) {
  const GPUContext dev_ctx;
  Problem test(dev_ctx, DataType::UINT8, {64, 64}, {1, 0});
  const gpu::MovePlan plan = test.Plan();
  EXPECT_THAT([&] { plan.Run(dev_ctx, test.x.data<uint8_t>() + 1, test.out.data()); },
              Refuses<errors::InvalidArgument>("less aligned"));
  EXPECT_THAT([&] { plan.Run(dev_ctx, test.x.data(), test.x.data()); },
              Refuses<errors::InvalidArgument>("overlap"));
}

TEST_F(GpuTranspose, IsExactWithAMeasuredPlan) {
  GPUContext dev_ctx;
  dev_ctx.SetPlanPolicy(PlanPolicy::kMeasured);
  Problem test(dev_ctx, DataType::FLOAT32, {3, 70, 90}, {0, 2, 1});
  for (int call = 0; call < 2; ++call) {
    test.Scramble();
    Transpose(dev_ctx, test.x, test.perm, &test.out);
    EXPECT_TRUE(test.IsSolved());
  }
}

TEST_F(GpuTranspose, IsCapturedInAGraphUnderEveryPolicy) {
  const TestStream stream;
  for (const PlanPolicy policy : {PlanPolicy::kHeuristic, PlanPolicy::kMeasured}) {
    GPUContext dev_ctx(0, stream.get());
    dev_ctx.SetPlanPolicy(policy);
    Problem test(dev_ctx, DataType::FLOAT32, {5, 67, 67}, {2, 0, 1});
    DenseTensor x = dev_ctx.ToDevice(RandomTensor(DataType::FLOAT32, test.x.dims(), 3));
    stream.CaptureAndReplay(
        [&] {
          // In place, which takes a buffer; twice, which changes nothing.
          Transpose(dev_ctx, x, {0, 2, 1}, &x);
          Transpose(dev_ctx, x, {0, 2, 1}, &x);
          Transpose(dev_ctx, x, test.perm, &test.out);
        },
        [&] { dev_ctx.CopyAsync(x.data(), test.x.data(), x.nbytes()); });
    EXPECT_TRUE(test.IsSolved());
  }
}

TEST_F(GpuTranspose, RefusesATensorFromElsewhere) {
  const GPUContext dev_ctx;
  DenseTensor host = RandomTensor(DataType::FLOAT32, {4, 4});
  DenseTensor out;
  EXPECT_THAT([&] { Transpose(dev_ctx, host, {1, 0}, &out); },
              Refuses<errors::InvalidArgument>("x is on cpu"));
  EXPECT_THAT([&] { Transpose(dev_ctx, dev_ctx.ToDevice(host), {1, 0}, &host); },
              Refuses<errors::InvalidArgument>("the output is on cpu"));
}

TEST_F(GpuTranspose, ReportsExhaustedMemoryAndCarriesOn) {
  const GPUContext dev_ctx;
  EXPECT_THAT([&] { dev_ctx.AllocBytes(int64_t{1} << 46); },
              Refuses<errors::ResourceExhausted>("70368744177664 bytes"));
  Problem test(dev_ctx, DataType::FLOAT32, {4, 5}, {1, 0});
  Transpose(dev_ctx, test.x, test.perm, &test.out);
  EXPECT_TRUE(test.IsSolved());
}

}  // namespace
}  // namespace phi::test
