#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "phi/graph/graph.h"

namespace phi::inline v1::graph {

// Builds a Graph from ONNX's operators:
//
//   GraphBuilder builder;
//   const ValueId x = builder.AddInput({"x", DataType::FLOAT32, Dims{kUnknownExtent, 3, 32, 32}});
//   const ValueId y = builder.Add("Conv", {x, builder.AddConstant(w)}, {{"strides", Dims{2, 2}}});
//   builder.AddOutput({"y"}, builder.Add("Relu", {y}));
//   const Model model(std::move(builder).Finish());
class PHI_API GraphBuilder {
 public:
  // `opset` is the version of ONNX's operators that the nodes mean.
  explicit GraphBuilder(int opset = 21);

  // Throws where a graph may not have so many.
  static void CheckNodeCount(int64_t nodes);

  // The value of this name, which may be defined later. The empty name gives a new value.
  ValueId Named(const std::string& name);

  ValueId AddInput(Port port);
  // Copies `tensor`, which may have any strides.
  ValueId AddConstant(const DenseTensor& tensor);
  ValueId AddConstant(Constant constant, const std::string& name = {});
  // A value of a kind that this library cannot hold, such as a tensor of strings.
  ValueId AddOpaque(const std::string& name);
  // A node with one output, which is returned.
  ValueId Add(std::string op, std::vector<ValueId> inputs, Attributes attributes = {});
  // A node whose outputs come from Named().
  void AddNode(Node node);
  void AddOutput(Port port, ValueId value);

  // Sorts the nodes. Throws where a value is read but never defined, or depends on itself.
  Graph Finish() &&;

 private:
  void CheckExists(ValueId value) const;
  void Define(ValueId value);

  Graph graph_;
  std::unordered_map<std::string, ValueId> by_name_;
  std::vector<bool> defined_;
};

}  // namespace phi::inline v1::graph
