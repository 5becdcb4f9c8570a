#include "phi/api/conv.h"
#include "phi/kernels/conv/select_algorithm.h"
#include "test/kernels/gpu/gpu_under_test.h"
#include "test/support/conv_reference.h"
#include "test/support/conv_suite.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

BackendUnderTest ConvUnderTest(const std::string& name, const GpuVariant& variant = {}) {
  BackendUnderTest backend = GpuUnderTest(name, PlanPolicy::kHeuristic, variant);
  backend.dtypes = {DataType::FLOAT32, DataType::FLOAT16, DataType::BFLOAT16};
  backend.random_cases /= 4;
  return backend;
}

INSTANTIATE_TEST_SUITE_P(Gpu, ConvSuite,
                         testing::Values(ConvUnderTest("forward"),
                                         ConvUnderTest("reversed", {64, true})),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Huge, HugeConvSuite, testing::Values(ConvUnderTest("forward")));

class GpuConv : public ConvSuite {};
INSTANTIATE_TEST_SUITE_P(Gpu, GpuConv,
                         testing::Values(ConvUnderTest("forward"),
                                         ConvUnderTest("reversed", {64, true})),
                         testing::PrintToStringParamName());

TEST_P(GpuConv, CoversSeveralLargeTilesInEveryDtype) {
  for (const DataType dtype : GetParam().dtypes) {
    for (const DataLayout layout : {DataLayout::NCHW, DataLayout::NHWC}) {
      const ConvOptions options{.window = {.paddings = {1, 1}}, .groups = 2, .layout = layout};
      ExpectRight({{2, 16, 9, 9}, {2 * 136, 8, 3, 3}, options}, dtype);
      ExpectRight({{2, 6, 9, 9}, {2 * 131, 3, 3, 3}, options}, dtype);
    }
  }
}

TEST_P(GpuConv, ReadsAnInputThatStartsBetweenQuads) {
  const DenseTensor storage = RandomValues(DataType::FLOAT16, {1 + 5 * 5 * 8});
  const DenseTensor w = RandomValues(DataType::FLOAT16, {16, 8, 3, 3});
  const auto image = [](const DenseTensor& all) {
    return all.View({1, 5, 5, 8}, {200, 40, 8, 1}, 1);
  };
  const ConvOptions options{.layout = DataLayout::NHWC};
  EXPECT_TRUE(CloseTo(Download(Conv(context(), Upload(w), {}, options)(image(Upload(storage)))),
                      ReferenceConv(image(storage), w, {}, {}, options)));
}

TEST_P(GpuConv, IsCapturedInAGraph) {
  const TestStream stream;
  const GPUContext dev_ctx(0, stream.get());
  const DenseTensor host_x = RandomValues(DataType::FLOAT32, {1, 4, 6, 7});
  const DenseTensor host_w = RandomValues(DataType::FLOAT32, {12, 4, 3, 3});
  const DenseTensor x = dev_ctx.ToDevice(host_x);
  const DenseTensor w = dev_ctx.ToDevice(host_w);
  DenseTensor out = dev_ctx.ToDevice(RandomValues(DataType::FLOAT32, {1, 12, 4, 5}));
  stream.CaptureAndReplay([&] { Convolve(dev_ctx, x, w, {}, {}, {}, &out); }, [] {});
  EXPECT_TRUE(CloseTo(dev_ctx.ToHost(out), ReferenceConv(host_x, host_w, {}, {}, {})));
}

TEST_P(GpuConv, PicksByTheWidthOfAGroupAndRefusesAnImageTooLargeToIndex) {
  const auto first = [&](const DDim& x, const DDim& w, int64_t groups = 1) {
    const ConvProblem problem =
        ConvInferMeta({DataType::FLOAT32, x}, {DataType::FLOAT32, w}, {}, {.groups = groups});
    return ListConvAlgorithms(context(), problem, WeightUse::kOnce).front().name;
  };
  EXPECT_EQ(first({1, 32, 56, 56}, {32, 1, 3, 3}, 32), "direct");
  EXPECT_EQ(first({1, 64, 56, 56}, {64, 64, 3, 3}), "implicit_gemm_64");
  EXPECT_EQ(first({64, 64, 56, 56}, {256, 64, 1, 1}), "implicit_gemm_128");
  EXPECT_THAT([&] { first({1, 1, 1 << 14, 1 << 14}, {8, 1, 1, 1}); },
              Refuses<errors::Unimplemented>("fewer than 2^31"));
}

}  // namespace
}  // namespace phi::test
