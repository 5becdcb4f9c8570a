#include <atomic>
#include <numeric>
#include <thread>

#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_factory.h"
#include "phi/graph/onnx/onnx.h"
#include "test/graph/net.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

using graph::Dims;
using graph::kNoValue;
using graph::Model;
using graph::ValueId;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// Every kernel, on extents that are no multiple of any vector's.
std::vector<ValueId> AddEveryKernel(Net& net) {
  const auto scalar = [&](float value) {
    return net.AddConstant(graph::MakeConstant<float>({}, {value}));
  };
  const graph::Attributes window{
      {"kernel_shape", Dims{3, 2}}, {"strides", Dims{2, 2}}, {"ceil_mode", 1}};
  const ValueId stem = net.Add("Relu", {net.Conv(net.Input({2, 3, 9, 11}), 3, 18)});
  const ValueId variance = net.Add("Exp", {net.Weights({18})});
  ValueId y = net.Add("BatchNormalization", {net.Conv(stem, 18, 18), net.Weights({18}),
                                             net.Weights({18}), net.Weights({18}), variance});
  y = net.Add("HardSwish", {net.Add("Add", {y, stem})});
  y = net.Add("Mul", {y, net.Add("Sigmoid", {net.Add("GlobalAveragePool", {y})})});
  y = net.Add("Concat", {net.Add("MaxPool", {y}, window), net.Add("AveragePool", {y}, window)},
              {{"axis", 1}});
  y = net.Add("DepthToSpace", {y}, {{"blocksize", 2}});
  y = net.Add("InstanceNormalization", {y, net.Weights({9}), net.Weights({9})});
  y = net.Add("Pad", {y, net.Ints({0, 0, 1, 2, 0, 0, -1, 1})}, {{"mode", "reflect"}});
  y = net.Add("ConvTranspose", {y, net.Weights({9, 2, 3, 2}), net.Weights({6})},
              {{"group", 3}, {"strides", Dims{2, 1}}});
  y = net.Add("Resize", {y, kNoValue, kNoValue, net.Ints({2, 6, 7, 21})}, {{"mode", "linear"}});
  y = net.Add("Pad", {net.Add("Softmax", {y}, {{"axis", 1}}), net.Ints({0, 1, 0, 1, 0, 0, 2, 0}),
                      scalar(2)});
  const ValueId last = net.Add("Transpose", {y}, {{"perm", Dims{0, 2, 3, 1}}});
  y = net.Add("LayerNormalization", {last, net.Weights({7})}, {{"epsilon", 0.1F}});
  y = net.Add("Gelu", {net.Add("MatMul", {y, net.Weights({7, 5})})});
  y = net.Add("MatMul", {net.Add("Transpose", {y}, {{"perm", Dims{0, 1, 3, 2}}}), y});
  y = net.Add("Gather", {net.Add("Pow", {net.Add("Tanh", {y}), scalar(3)}), net.Ints({4, 0, 1})},
              {{"axis", -1}});
  return {net.Add("Reshape", {y, net.Ints({0, -1})}), last, stem};
}

TEST(Model, GivesTheSameResultInEveryMode) {
  Net net;
  const std::vector<ValueId> outputs = AddEveryKernel(net);
  const std::vector<DenseTensor> expected =
      net.Build(outputs, {graph::ModelLayout::kAsWritten, false}).Run(net.feeds);
  EXPECT_EQ(expected[0].dims(), DDim({2, 135}));
  for (const auto layout : {graph::ModelLayout::kAsWritten, graph::ModelLayout::kChannelsLast}) {
    for (const bool passes : {false, true}) {
      const std::vector<DenseTensor> actual = net.Build(outputs, {layout, passes}).Run(net.feeds);
      for (size_t at = 0; at < expected.size(); ++at) {
        EXPECT_THAT(Floats(actual[at]), Pointwise(FloatNear(1e-4F), Floats(expected[at])));
      }
    }
  }
}

TEST(Model, RunsOnSeveralThreadsWithMoreShapesThanItCaches) {
  Net net;
  const ValueId y = net.Add("Sigmoid", {net.Conv(net.Conv(net.Input({1, 3, 4, 4}), 3, 8), 8, 4)});
  const Model model = net.Build({y});
  std::vector<graph::NamedTensors> feeds;
  std::vector<std::vector<float>> expected;
  for (int64_t width = 1; width <= 12; ++width) {
    feeds.push_back({{"x0", *net.Random({1, 3, 5, width})}});
    expected.push_back(Floats(net.Build({y}).Run(feeds.back())[0]));
  }
  std::vector<std::jthread> threads;
  for (const size_t step : {1, 5, 7}) {
    threads.emplace_back([&, step] {
      for (size_t run = 0; run < 36; ++run) {
        const size_t at = run * step % feeds.size();
        EXPECT_THAT(Floats(model.Run(feeds[at])[0]), Pointwise(FloatNear(1e-5F), expected[at]));
      }
    });
  }
}

TEST(Model, AllocatesOnlyItsResultsOnceItHasRun) {
  struct Counting final : Allocator {
    std::shared_ptr<void> Allocate(size_t bytes) override {
      ++calls;
      return DefaultCPUAllocator().Allocate(bytes);
    }
    std::atomic<int> calls = 0;
  } allocator;
  Net net;
  const ValueId y = net.Add("Erf", {net.Conv(net.Conv(net.Input({1, 3, 8, 8}), 3, 16), 16, 16)});
  const Model model = net.Build({y}, {.allocator = &allocator});
  model.Run(net.feeds);
  EXPECT_GT(allocator.calls.exchange(0), 1);
  model.Run(net.feeds);
  EXPECT_EQ(allocator.calls, 1);
}

TEST(Model, ReusesTheArena) {
  Net net;
  ValueId y = net.Input({1024});
  for (int count = 0; count < 20; ++count) y = net.Add("Add", {net.Add("Erf", {y}), y});
  EXPECT_THAT(net.Build({y}).Explain(net.feeds), HasSubstr("arena: 8192 bytes"));
}

TEST(Pooling, CeilModeKeepsOnlyWindowsThatStartInTheInput) {
  const auto pool = [](const char* op, const Dims& dims, int64_t stride, int64_t pad) {
    std::vector<float> values(product(dims));
    std::iota(values.begin(), values.end(), 1.0F);
    Net net;
    const ValueId y = net.Add(op, {net.Input(graph::MakeConstant(dims, values))},
                              {{"kernel_shape", Dims{3, 3}},
                               {"strides", Dims(2, stride)},
                               {"pads", Dims(4, pad)},
                               {"ceil_mode", 1}});
    const DenseTensor result = net.Build({y}).Run(net.feeds)[0];
    EXPECT_TRUE(
        SameBits(net.Build({y}, {graph::ModelLayout::kAsWritten}).Run(net.feeds)[0], result));
    return result;
  };
  EXPECT_THAT(Floats(pool("MaxPool", {1, 1, 2, 2}, 2, 0)), ElementsAre(4));
  EXPECT_EQ(pool("AveragePool", {1, 3, 2, 2}, 3, 1).dims(), DDim({1, 3, 1, 1}));
  EXPECT_THAT(Floats(pool("AveragePool", {1, 1, 4, 4}, 2, 0)),
              Pointwise(FloatNear(1e-5F), {6.0F, 7.5F, 12.0F, 13.5F}));
}

TEST(GraphBuilder, SortsNodesAndRefusesCyclesAndGaps) {
  const auto finish = [](const char* source) {
    Net net;
    net.AddNode({"Neg", {net.Named("a")}, {net.Named("b")}});
    net.AddNode({"Floor", {net.Named(source)}, {net.Named("a")}});
    net.Input(graph::MakeConstant<float>({1}, {2.5F}));
    return Floats(net.Build({net.Named("b")}).Run(net.feeds)[0]);
  };
  EXPECT_THAT(finish("x0"), ElementsAre(-2));
  EXPECT_THAT([&] { finish("b"); }, Refuses<errors::InvalidArgument>("cycle"));
  EXPECT_THAT([&] { finish("c"); }, Refuses<errors::InvalidArgument>("'c' is read, but nothing"));
}

TEST(Onnx, RefusesWhatIsNoModel) {
  EXPECT_THAT([] { graph::ParseOnnx("not a model"); }, Refuses<errors::InvalidArgument>("damaged"));
}

std::atomic<int> plugin_calls = 0;

// It returns storage of its own, which a kernel is free to do.
void PluginLeakyRelu(const CPUContext& dev_ctx, const DenseTensor& x, float alpha,
                     DenseTensor* out) {
  ++plugin_calls;
  *out = DenseTensor(x.dtype(), x.dims());
  float* values = dev_ctx.Alloc<float>(out);
  for (const float value : Floats(x)) *values++ = value < 0 ? alpha * value : value;
}

TEST(Model, CallsAPluginsKernelInsteadOfFusing) {
  Net net;
  const ValueId y = net.Conv(net.Add("LeakyRelu", {net.Conv(net.Input({1, 3, 5, 5}), 3, 4)}), 4, 4);
  const Model fused = net.Build({y});
  const std::vector<float> expected = Floats(fused.Run(net.feeds)[0]);
  EXPECT_THAT(fused.Explain(), HasSubstr("+ leaky_relu"));

  Kernel kernel =
      Kernel::From<PluginLeakyRelu>({Backend::CPU, DataLayout::ALL_LAYOUT, DataType::FLOAT32});
  kernel.AllowOverride();
  KernelFactory::Instance().Register(std::vector<NamedKernel>{{"leaky_relu", kernel}});
  EXPECT_THAT(Floats(net.Build({y}).Run(net.feeds)[0]), Pointwise(FloatNear(1e-5F), expected));
  EXPECT_EQ(plugin_calls, 1);
}

}  // namespace
}  // namespace phi::test
