#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "phi/core/dense_tensor.h"
#include "phi/graph/axes.h"
#include "phi/infermeta/conv.h"

// A network, with ONNX's operators and their meaning. Shapes and axes are always the model's own:
// layouts are decided apart, and never show here.
namespace phi::inline v1::graph {

using ValueId = int;
inline constexpr ValueId kNoValue = -1;  // An optional input or output that is left out.
inline constexpr int64_t kUnknownExtent = -1;

// Dense, and never written again.
using Constant = std::shared_ptr<const DenseTensor>;

struct Value {
  std::string name;
  DataType dtype = DataType::UNDEFINED;
  std::optional<Dims> dims = {};
  Constant constant = nullptr;
};

// std::monostate stands for a kind that no operator here takes, such as a subgraph.
using Attribute =
    std::variant<std::monostate, int64_t, float, std::string, Dims, std::vector<float>, Constant>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct Node {
  std::string op;
  std::vector<ValueId> inputs = {};
  std::vector<ValueId> outputs = {};
  Attributes attributes = {};
  std::string name = {};
  // What subgraphs read from outside, by name.
  std::vector<ValueId> captures = {};
  // The node's place in the file that it was read from, or -1.
  int source = -1;

  // The operator that a pass has replaced, which is the one that the user knows.
  std::string written_op = {};
  // What fusion has added. A residual is the last input.
  Activation activation = {};
  Residual residual = Residual::kNone;
};

// An input or output as the model declares it.
struct Port {
  std::string name;
  DataType dtype = DataType::UNDEFINED;
  std::optional<Dims> shape = {};
  // Empty, or for each axis the name of a symbolic extent, if it has one.
  std::vector<std::string> symbols = {};
  ValueId value = kNoValue;
};

struct Graph {
  ValueId AddValue(Value value);
  ValueId AddConstant(Constant constant, std::string name = {});

  int opset = 0;
  std::vector<Value> values;
  std::vector<Node> nodes;  // Each after those that it reads from.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

// For each value, how often nodes and the graph's outputs read it.
std::vector<int> CountUses(const Graph& graph);

// For each value, the index of the node that writes it, or -1.
std::vector<int> FindProducers(const Graph& graph);

// Drops the nodes that no output depends on, and lets go of the constants that none reads.
void RemoveUnused(Graph* graph);

// A tensor with storage on the host, to be filled and become a Constant.
std::shared_ptr<DenseTensor> NewTensor(DataType dtype, const Dims& dims);

// `values` holds Product(dims) elements.
PHI_API Constant MakeConstant(DataType dtype, const Dims& dims, const void* values);

template <typename T>
Constant MakeConstant(const Dims& dims, const std::vector<T>& values) {
  PADDLE_ENFORCE_EQ(
      product(dims), std::ssize(values),
      errors::InvalidArgument("%d values do not fill shape %s", values.size(), ToString(dims)));
  return MakeConstant(kDataTypeOf<T>, dims, values.data());
}

// As "Conv 'stem/conv1'"; a node with no name goes by its output's.
std::string Describe(const Graph& graph, const Node& node);

// Throws an error of the same kind, with `context` before its message.
[[noreturn]] void Rethrow(const Error& error, const std::string& context);

}  // namespace phi::inline v1::graph
