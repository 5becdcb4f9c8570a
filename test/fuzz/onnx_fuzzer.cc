// The input is an ONNX model. It is optimised, loaded, planned, and run on zeros.

#include <algorithm>
#include <filesystem>

#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/graph/model.h"
#include "phi/graph/onnx/onnx.h"
#include "test/fuzz/fuzzing.h"

namespace phi::test {
namespace {

// A model may rightly take any time and memory to run, so only small ones get to.
constexpr int64_t kMostBytes = 256 << 10;

struct SmallAllocator final : Allocator {
  std::shared_ptr<void> Allocate(size_t bytes) override {
    return bytes <= kMostBytes ? DefaultCPUAllocator().Allocate(bytes) : nullptr;
  }
};

void Optimize(std::string_view input) {
  const MemoryFile source(input);
  const std::string result =
      std::filesystem::temp_directory_path() / Format("phi-fuzz-%d.onnx", getpid());
  try {
    graph::OptimizeOnnx(source.path(), result);
  } catch (const Error&) {
    return;
  }
  Unrefused([&] { return graph::LoadOnnx(result); });
  std::filesystem::remove(result);
}

DenseTensor Zeros(const graph::Port& port, const CPUContext& context) {
  graph::Dims dims = port.shape.value_or(graph::Dims{1, 2, 3, 4});
  std::ranges::replace(dims, graph::kUnknownExtent, 2);
  DenseTensor tensor(port.dtype, dims);
  std::memset(context.Alloc(&tensor, port.dtype), 0, tensor.nbytes());
  return tensor;
}

}  // namespace

void Fuzz(std::string_view input) {
  // The length chooses among the modes, so that the input stays a plain model.
  const size_t mode = input.size() % 8;
  graph::Graph parsed = graph::ParseOnnx(input);
  if (mode >= 5) Optimize(input);

  SmallAllocator allocator;
  const graph::Model model(
      std::move(parsed),
      {.layout = mode == 0 ? graph::ModelLayout::kAsWritten : graph::ModelLayout::kChannelsLast,
       .run_passes = mode != 1,
       .allocator = &allocator,
       .folding_allowance = kMostBytes});
  graph::NamedTensors inputs;
  try {
    for (const graph::Port& port : model.inputs()) {
      inputs[port.name] = Zeros(port, CPUContext(&allocator));
    }
  } catch (const errors::ResourceExhausted&) {
    Require(!model.Explain().empty(), "a plan is printed");
    return;
  }
  const std::vector<DenseTensor> outputs = model.Run(inputs);
  Require(
      std::ranges::equal(outputs, model.outputs(), {}, &DenseTensor::dtype, &graph::Port::dtype),
      "the results are as declared");
}

}  // namespace phi::test
