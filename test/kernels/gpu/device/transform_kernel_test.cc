#include "phi/api/transform.h"
#include "test/kernels/gpu/gpu_under_test.h"
#include "test/support/transform_reference.h"
#include "test/support/transform_suite.h"

namespace phi::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Gpu, TransformSuite,
                         testing::Values(GpuUnderTest("heuristic", PlanPolicy::kHeuristic),
                                         GpuUnderTest("reversed", PlanPolicy::kTile, {64, true})),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Huge, HugeTransformSuite,
                         testing::Values(GpuUnderTest("heuristic", PlanPolicy::kHeuristic)));

using GpuTransform = GpuTest;

TEST_F(GpuTransform, CarriesItsCoefficientsIntoACapturedGraph) {
  constexpr int64_t kChannels = 601;  // Their table takes several uploads.
  constexpr int64_t kPixels = 37;     // Tiles divide neither axis.
  const TestStream stream;
  const GPUContext dev_ctx(0, stream.get());
  const auto filled = [&](const DDim& dims, double value) {
    return dev_ctx.ToDevice(TensorOf(DataType::FLOAT32, dims, std::vector(product(dims), value)));
  };
  const DenseTensor x = filled({kPixels, kChannels}, 3);
  DenseTensor out = filled({kChannels, kPixels}, 1);
  stream.CaptureAndReplay(
      [&] {
        TransformOptions options{.src = "WC", .dst = "CW", .alpha = {}, .beta = 1};
        for (int c = 0; c < kChannels; ++c) options.alpha.push_back(c);
        Transform(dev_ctx, x, options, &out);
      },
      [] {});
  std::vector<double> expected;
  for (int c = 0; c < kChannels; ++c) expected.insert(expected.end(), kPixels, 1 + 2 * 3 * c);
  EXPECT_EQ(NumbersIn(dev_ctx.ToHost(out)), expected);
}

TEST_F(GpuTransform, MovesButDoesNotComputeOnMisalignedElements) {
  const GPUContext dev_ctx;
  const DenseTensor host = RandomTensor(DataType::UINT8, {1 + 6 * 4});
  const DenseTensor bytes = dev_ctx.ToDevice(host);
  const auto floats = [](const DenseTensor& storage) {
    return DenseTensor::Borrow(storage.data<uint8_t>() + 1, DataType::FLOAT32, {2, 3}, {},
                               storage.place());
  };
  DenseTensor out;
  Transform(dev_ctx, floats(bytes), {.src = "WC", .dst = "CW"}, &out);
  EXPECT_TRUE(SameBits(dev_ctx.ToHost(out), ReferenceTranspose(floats(host), {1, 0})));
  EXPECT_THAT(
      [&] { Transform(dev_ctx, floats(bytes), {.src = "WC", .dst = "CW", .alpha = {2}}, &out); },
      Refuses<errors::InvalidArgument>("a multiple of 4"));
}

}  // namespace
}  // namespace phi::test
