#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "phi/graph/builder.h"
#include "phi/graph/model.h"

namespace phi::test {

// A graph under construction, with seeded values for its inputs and weights.
class Net : public graph::GraphBuilder {
 public:
  using Dims = graph::Dims;
  using ValueId = graph::ValueId;
  using GraphBuilder::GraphBuilder;

  ValueId Input(const Dims& dims) { return Input(Random(dims)); }
  ValueId Input(const graph::Constant& tensor) {
    const std::string name = "x" + std::to_string(feeds.size());
    feeds[name] = *tensor;
    return AddInput({name, tensor->dtype()});
  }
  ValueId Weights(const Dims& dims) { return AddConstant(Random(dims)); }
  ValueId Ints(const Dims& values) {
    return AddConstant(graph::MakeConstant({graph::Rank(values)}, values));
  }
  ValueId Conv(ValueId x, int64_t inputs, int64_t outputs) {
    return Add("Conv", {x, Weights({outputs, inputs, 3, 3}), Weights({outputs})},
               {{"pads", Dims{1, 1, 1, 1}}});
  }

  graph::Constant Random(const Dims& dims) {
    std::vector<float> values(product(dims));
    for (float& value : values) value = std::uniform_real_distribution(-0.5F, 0.5F)(engine_);
    return graph::MakeConstant(dims, values);
  }

  graph::Model Build(const std::vector<ValueId>& outputs, const graph::ModelOptions& options = {}) {
    GraphBuilder copy = *this;
    for (const ValueId output : outputs) copy.AddOutput({"y" + std::to_string(output)}, output);
    return graph::Model(std::move(copy).Finish(), options);
  }

  graph::NamedTensors feeds;

 private:
  std::mt19937 engine_{1};  // NOLINT(bugprone-random-generator-seed)
};

inline std::vector<float> Floats(const DenseTensor& tensor) {
  return {tensor.data<float>(), tensor.data<float>() + tensor.numel()};
}

}  // namespace phi::test
