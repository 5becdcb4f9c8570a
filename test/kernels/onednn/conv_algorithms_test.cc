#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "phi/api/conv.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/onednn/onednn_context.h"
#include "phi/kernels/onednn/data_layout_transform.h"
#include "test/support/conv_reference.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

using testing::UnorderedElementsAre;

constexpr DataType kFloat = DataType::FLOAT32;

// Channels last, with padding that keeps the size.
struct Layer {
  Layer(const DDim& x_dims, const DDim& w_dims, int64_t groups = 1)
      : x(RandomValues(kFloat, x_dims, 1)),
        w(RandomValues(kFloat, w_dims, 2)),
        bias(RandomValues(kFloat, {w_dims[0]}, 3)),
        options{{.padding_mode = PaddingMode::kSame}, groups, DataLayout::NHWC} {}

  std::vector<std::string> Algorithms(WeightUse use = WeightUse::kRepeated) const {
    std::vector<std::string> names;
    for (const ConvAlgorithm& algorithm :
         ListConvAlgorithms(OneDNNContext(), ConvInferMeta(x, w, bias, options), use)) {
      names.push_back(algorithm.name);
    }
    return names;
  }

  Conv With(const OneDNNContext& context, const std::string& algorithm) const {
    ConvOptions named = options;
    named.algorithm = algorithm;
    return {context, w, bias, named};
  }

  void ExpectRight(const OneDNNContext& context) const {
    const std::vector<double> expected = ReferenceConv(x, w, bias, {}, options);
    for (const std::string& algorithm : Algorithms()) {
      EXPECT_TRUE(CloseTo(With(context, algorithm)(x), expected))
          << algorithm << ' ' << x.dims() << ' ' << w.dims();
    }
  }

  DenseTensor x;
  DenseTensor w;
  DenseTensor bias;
  ConvOptions options;
};

// Plans for `size` threads, and runs every job on the caller's.
struct SerialPool : ThreadPool {
  explicit SerialPool(int threads) : size(threads) {}
  int NumThreads() const override { return size; }
  void Run(int jobs, FunctionRef<void(int)> job) override {
    while (jobs > 0) job(--jobs);
  }
  int size;
};

// Counts, and aligns no better than the interface promises.
struct PlainAllocator : Allocator {
  std::shared_ptr<void> Allocate(size_t bytes) override {
    total += bytes;
    std::shared_ptr<void> memory = DefaultCPUAllocator().Allocate(bytes + 16);
    return {memory, static_cast<std::byte*>(memory.get()) + 16};
  }
  std::atomic<size_t> total = 0;
};

TEST(OneDnnConv, ListsWhatAppliesAndPicksWinogradWhereItPays) {
  const Layer wide({1, 56, 56, 64}, {64, 64, 3, 3});
  EXPECT_THAT(wide.Algorithms(), UnorderedElementsAre("winograd4", "winograd2", "gemm", "direct"));
  EXPECT_EQ(wide.Algorithms()[0], "winograd4");
  EXPECT_EQ(Layer({1, 8, 28, 28, 64}, {64, 64, 3, 3, 3}).Algorithms()[0], "winograd4");
  EXPECT_THAT(Layer({1, 7, 7, 256}, {256, 256, 3, 3}).Algorithms(WeightUse::kOnce)[0],
              testing::Not(testing::StartsWith("winograd")));
  EXPECT_EQ(Layer({1, 9, 9, 32}, {32, 1, 3, 3}, 32).Algorithms()[0], "depthwise");
  EXPECT_THAT(Layer({1, 9, 9, 8}, {8, 8, 5, 5}).Algorithms(),
              UnorderedElementsAre("gemm", "direct"));
}

TEST(OneDnnConv, IsRightOnEveryInstructionSet) {
  const Layer layers[] = {{{2, 9, 11, 21}, {70, 21, 3, 3}},
                          {{1, 5, 6, 7, 9}, {19, 9, 3, 3, 3}},
                          {{1, 13, 17}, {90, 17, 1}},
                          {{1, 9, 16, 35}, {35, 1, 5, 5}, 35}};
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    for (const Layer& layer : layers) layer.ExpectRight(OneDNNContext());
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(OneDnnConv, IsRightHoweverTheWorkIsCut) {
  const Layer layers[] = {
      {{1, 5, 6, 300}, {200, 300, 3, 3}},     {{3, 30, 27, 16}, {24, 16, 3, 3}},
      {{1, 4, 7, 7, 40}, {130, 40, 3, 3, 3}}, {{2, 3, 401, 3}, {70, 3, 5, 7}},
      {{1, 3, 2500}, {330, 2500, 1}},         {{2, 20, 20, 96}, {96, 32, 1, 1}, 3}};
  PlainAllocator allocator;
  for (const int threads : {1, 7}) {
    SerialPool pool(threads);
    for (const Layer& layer : layers) layer.ExpectRight(OneDNNContext(&allocator, &pool));
  }
}

TEST(OneDnnConv, CutsChannelsFirstImagesAmongManyThreads) {
  SerialPool pool(7);
  for (Layer layer :
       {Layer({1, 150, 13, 12}, {40, 150, 1, 1}), Layer({2, 9, 70, 71}, {11, 9, 1, 1}),
        Layer({1, 16, 45, 30}, {16, 16, 3, 3})}) {
    layer.options.layout = DataLayout::NCHW;
    layer.ExpectRight(OneDNNContext(nullptr, &pool));
  }
}

TEST(OneDnnConv, RunsDepthwisePlanesOfAnyShapeOnEveryInstructionSet) {
  SerialPool pool(7);
  const OneDNNContext context(nullptr, &pool);
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    for (const DDim& dims : {DDim{2, 5, 1, 1}, {3, 9, 2, 3}, {2, 3, 15, 33}, {1, 1, 60, 64}}) {
      for (const auto& [height, width] : {std::pair(3, 3), {5, 7}, {7, 3}}) {
        for (const int64_t stride : {1, 2}) {
          Layer layer(dims, {dims[1], 1, height, width}, dims[1]);
          layer.options.layout = DataLayout::NCHW;
          layer.options.window.strides = {stride, stride};
          const Conv conv = layer.With(context, "planar_depthwise");
          EXPECT_TRUE(CloseTo(conv(layer.x),
                              ReferenceConv(layer.x, layer.w, layer.bias, {}, layer.options)))
              << dims << ' ' << layer.w.dims() << ' ' << stride;
        }
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(OneDnnConv, KeepsANaNInItsOwnDepthwiseWindows) {
  Layer layer({1, 3, 9, 9}, {3, 1, 3, 3}, 3);
  layer.options.layout = DataLayout::NCHW;
  // The last value of the first plane, which vectors of the second plane's first row load too.
  layer.x.data<float>()[80] = std::numeric_limits<float>::quiet_NaN();
  const DenseTensor out = layer.With(OneDNNContext(), "planar_depthwise")(layer.x);
  const auto is_nan = [](float value) { return std::isnan(value); };
  EXPECT_EQ(std::count_if(out.data<float>(), out.data<float>() + out.numel(), is_nan), 4);
}

TEST(OneDnnConv, TransposesDepthwisePlanesOnlyWhereTheirRowsAreShort) {
  for (const auto& [side, best] : {std::pair(28, "planar_depthwise"), {1, "depthwise"}}) {
    Layer layer({1, 32, side, side}, {32, 1, 5, 5}, 32);
    layer.options.layout = DataLayout::NCHW;
    EXPECT_EQ(layer.Algorithms()[0], best);
  }
}

TEST(OneDnnConv, RunsOnAnotherThreadCountThanItPlannedFor) {
  const Layer layer({1, 20, 20, 32}, {32, 32, 3, 3});
  const std::vector<double> expected =
      ReferenceConv(layer.x, layer.w, layer.bias, {}, layer.options);
  SerialPool planned(3);
  const OneDNNContext context(nullptr, &planned);
  for (const std::string& algorithm : layer.Algorithms()) {
    const auto prepared = layer.With(context, algorithm).Prepare(layer.x);
    for (const int threads : {1, 8}) {
      SerialPool pool(threads);
      DenseTensor out;
      prepared->Run(OneDNNContext(nullptr, &pool), layer.x, {}, &out);
      EXPECT_TRUE(CloseTo(out, expected)) << algorithm;
    }
  }
}

TEST(OneDnnConv, SharesPackedWeightsBetweenShapesAndThenAllocatesNothing) {
  const Layer layer({1, 12, 12, 64}, {64, 64, 3, 3});
  PlainAllocator allocator;
  const OneDNNContext context(&allocator);
  for (const char* algorithm : {"gemm", "winograd4"}) {
    const Conv conv = layer.With(context, algorithm);
    DenseTensor out = conv(layer.x);
    std::vector<float> workspace(conv.Prepare(layer.x)->workspace_bytes() / sizeof(float));
    const size_t before = allocator.total;
    conv.Prepare(DenseTensor(kFloat, {2, 30, 17, 64}));
    conv.Prepare(layer.x)->Run(context, layer.x, {}, &out, workspace.data());
    EXPECT_EQ(allocator.total, before) << algorithm;
  }
}

TEST(OneDnnConv, ReadsATensorInOneDnnsLayoutAsItsUserSeesIt) {
  Layer layer({1, 6, 7, 9}, {4, 9, 3, 3});
  layer.x.set_layout(DataLayout::NHWC);
  const DenseTensor blocked = funcs::ToOneDNNLayout(OneDNNContext(), layer.x, 8);
  EXPECT_TRUE(CloseTo(Convolve(blocked, layer.w), ReferenceConv(layer.x, layer.w, {}, {}, {})));
}

TEST(OneDnnConv, GivesTheSameBitsOnEveryThreadThatSharesIt) {
  const Layer layer({1, 14, 14, 32}, {32, 32, 3, 3});
  const OneDNNContext context;
  for (const std::string& algorithm : layer.Algorithms()) {
    const Conv conv = layer.With(context, algorithm);
    const DenseTensor first = conv(layer.x);
    const auto repeat = [&] {
      for (int round = 0; round < 10; ++round) EXPECT_TRUE(SameBits(conv(layer.x), first));
    };
    const std::jthread one(repeat);
    const std::jthread another(repeat);
  }
}

}  // namespace
}  // namespace phi::test
