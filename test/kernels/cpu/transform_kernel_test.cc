#include "phi/kernels/transform_kernel.h"

#include <atomic>
#include <thread>

#include "phi/api/transform.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/transfer_layout_kernel.h"
#include "test/support/host_backend.h"
#include "test/support/transform_reference.h"
#include "test/support/transform_suite.h"

namespace phi::test {
namespace {

using enum DataType;

BackendUnderTest Cpu() {
  BackendUnderTest cpu =
      HostBackend(Backend::CPU, {std::begin(kAllDataTypes), std::end(kAllDataTypes)});
  cpu.random_cases = 600;
  return cpu;
}

INSTANTIATE_TEST_SUITE_P(Cpu, TransformSuite, testing::Values(Cpu()));
INSTANTIATE_TEST_SUITE_P(Huge, HugeTransformSuite, testing::Values(Cpu()));

bool TransformsRight(const CPUContext& context, const DenseTensor& x,
                     const TransformOptions& options) {
  DenseTensor actual;
  Transform(context, x, options, &actual);
  DenseTensor expected = RandomTensor(actual.dtype(), actual.dims());
  ReferenceTransform(x, options, actual, &expected);
  return SameBits(actual, expected);
}

TEST(CpuTransform, CanBeCalledAsAKernel) {
  const DenseTensor x = TensorOf(UINT8, {2, 2}, {1, 2, 3, 4});
  DenseTensor out;
  TransformKernel<uint8_t>(CPUContext(), x,
                           {.src = "WC", .dst = "CW", .alpha = {1, 10}, .dtype = FLOAT16}, &out);
  EXPECT_THAT(NumbersIn(out), testing::ElementsAre(1, 3, 20, 40));
  EXPECT_THAT([&] { TransformKernel<float>(CPUContext(), x, {"WC", "CW"}, &out); },
              Refuses<errors::InvalidType>("x holds uint8"));
  TransferLayoutKernel(CPUContext(), RandomTensor(INT64, {2, 3, 4}), DataLayout::NHWC, &out);
  EXPECT_EQ(out.dims(), DDim({2, 4, 3}));
}

TEST(CpuTransform, ReusesAPlanButNotItsCoefficients) {
  const DenseTensor x = RandomNumbers(FLOAT32, {3, 40});
  for (const double step : {1.0, 2.0, 3.0}) {
    EXPECT_TRUE(TransformsRight(CPUContext(), x, {"CW", "WC", {step, 2, 3}, {step}}));
    EXPECT_TRUE(TransformsRight(CPUContext(), x, {"CW", "WC", {step + 1}, {step}}));
  }
}

TEST(CpuTransform, GivesEachThreadItsOwnResult) {
  const DenseTensor x = RandomNumbers(FLOAT32, {2, 19, 19, 19});
  std::atomic<int> wrong = 0;
  const auto alternate = [&](double alpha) {
    for (int call = 0; call < 20; ++call) {
      const bool last = call % 2 == 0;
      wrong += !TransformsRight(CPUContext(), x,
                                {last ? "NHWC" : "NCHW", last ? "NCHW" : "NHWC", {alpha}});
    }
  };
  std::thread other(alternate, 2);
  alternate(3);
  other.join();
  EXPECT_EQ(wrong, 0);
}

// Has room for the result alone.
struct OneShotAllocator : Allocator {
  std::shared_ptr<void> Allocate(size_t bytes) override {
    return std::exchange(used, true) ? nullptr : DefaultCPUAllocator().Allocate(bytes);
  }
  bool used = false;
};

TEST(CpuTransform, TakesScratchFromTheContextAndKeepsOutWhenThereIsNone) {
  OneShotAllocator allocator;
  DenseTensor out = RandomTensor(FLOAT32, {5});
  EXPECT_THAT(
      [&] { Transform(CPUContext(&allocator), RandomTensor(UINT8, {64, 3}), {"WC", "CW"}, &out); },
      Refuses<errors::ResourceExhausted>("out of memory"));
  EXPECT_TRUE(SameBits(out, RandomTensor(FLOAT32, {5})));
}

TEST(CpuTransform, TakesElementsAtOddAddresses) {
  const DenseTensor x = RandomNumbers(FLOAT32, {3, 500});
  std::vector<std::byte> bytes(2 * x.nbytes() + 1);
  std::memcpy(&bytes[1], x.data(), x.nbytes());
  DenseTensor out = DenseTensor::Borrow(&bytes[1 + x.nbytes()], FLOAT32, x.dims());
  const TransformOptions options{"CW", "CW", {1, 2, 3}};
  Transform(CPUContext(), DenseTensor::Borrow(&bytes[1], FLOAT32, x.dims()), options, &out);
  EXPECT_TRUE(SameBits(out, Transform(x, options)));
}

// A batch of so many MiB must equal its images, which are neither prefetched nor streamed.
void ExpectBatchesEqualTheirImages(int64_t mib) {
  struct Case {
    DDim image;
    TransformOptions options;
    DataType from;
    DataType to;
  };
  const Case cases[] = {{{1, 67, 131, 3},
                         {"NHWC", "NCHW", {0.3, 0.5, 7}, {1}, 0, UNDEFINED, {2, 1, 0}},
                         UINT8,
                         FLOAT16},
                        {{1, 67, 131, 3}, {"NHWC", "NHWC", {0.3, 0.5, 7}}, FLOAT32, INT8},
                        {{1, 301, 9, 11}, {"NCHW", "NHWC"}, FLOAT64, BFLOAT16},
                        {{1, 3, 37, 131}, {"NCHW", "NCHW8c"}, INT16, INT16},
                        {{1, 37, 131, 3}, {"NHWC", "NCHW4c", {0.3, 0.5, 7}}, UINT8, FLOAT32},
                        {{1, 70, 9, 11}, {"NCHW", "NHWC", {2}, {0}, 3}, INT8, INT32}};
  for (const Case& test : cases) {
    const DenseTensor image = RandomTensor(test.from, test.image);
    DenseTensor expected(test.to, {});
    Transform(CPUContext(), image, {test.options.src, test.options.dst}, &expected);
    std::memset(expected.data(), 1, expected.nbytes());
    Transform(CPUContext(), image, test.options, &expected);

    const int64_t images = (mib << 20) / (image.nbytes() + expected.nbytes());
    const auto repeated = [images](const DenseTensor& one, const DenseTensor& storage,
                                   int64_t stride) {
      DDim dims = one.dims();
      DDim strides = one.strides();
      dims[0] = images;
      strides[0] = stride;
      return storage.View(dims, strides);
    };
    DenseTensor storage(test.to, {images * (expected.numel() + 1)});
    std::memset(CPUContext().Alloc(&storage, test.to), 1, storage.nbytes());
    DenseTensor out = repeated(expected, storage, expected.numel() + 1);  // At every alignment.
    Transform(CPUContext(), repeated(image, image, 0), test.options, &out);
    for (int64_t index = 0; index < images; ++index) {
      ASSERT_TRUE(SameBits(out.View(expected.dims(), expected.strides(), index * out.strides()[0]),
                           expected))
          << test.options.dst << ' ' << test.to;
    }
  }
}

TEST(CpuTransform, PrefetchesABatchAsItMovesOneImage) {
  ExpectBatchesEqualTheirImages(std::clamp<int64_t>(cpu::Caches().l3 >> 20, 2, 64) * 3 / 4);
}

TEST(CpuTransform, StreamsABatchAsItMovesOneImage) { ExpectBatchesEqualTheirImages(66); }

TEST(CpuTransferLayout, RefusesTagsThatItCannotFollow) {
  DenseTensor x = RandomTensor(FLOAT32, {2, 3, 4, 5});
  DenseTensor out;
  EXPECT_THAT([&] { TransferLayout(x, DataLayout::NDHWC); },
              Refuses<errors::InvalidArgument>("NDHWC has 5 axes, but x has 4"));
  EXPECT_THAT([&] { TransferLayout(CPUContext(), x, DataLayout::ONEDNN, &out); },
              Refuses<errors::InvalidArgument>("only the onednn back end"));
  EXPECT_THAT([&] { TransferLayout(Transform(x, {"NCHW", "CHWN"}), DataLayout::NHWC); },
              Refuses<errors::InvalidArgument>("does not say where the channels are"));
}

}  // namespace
}  // namespace phi::test
