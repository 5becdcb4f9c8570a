#include <atomic>
#include <numeric>

#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_factory.h"
#include "phi/graph/onnx/onnx.h"
#include "test/graph/every_kernel.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

using graph::Dims;
using graph::Model;
using graph::ValueId;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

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
    std::ranges::iota(values, 1);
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
