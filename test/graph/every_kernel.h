#pragma once

#include "test/graph/net.h"

namespace phi::test {

// Every kernel, on extents that are no multiple of any vector's.
inline std::vector<graph::ValueId> AddEveryKernel(Net& net) {
  using graph::Dims;
  using graph::kNoValue;
  using graph::ValueId;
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

}  // namespace phi::test
