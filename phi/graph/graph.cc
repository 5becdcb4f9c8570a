#include "phi/graph/graph.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "phi/api/dispatch.h"

namespace phi::inline v1::graph {
namespace {

void CountReads(const Node& node, std::vector<int>* uses) {
  for (const auto* read : {&node.inputs, &node.captures}) {
    for (const ValueId value : *read) {
      if (value != kNoValue) ++(*uses)[value];
    }
  }
}

std::vector<int> CountOutputs(const Graph& graph) {
  std::vector<int> uses(graph.values.size());
  for (const Port& output : graph.outputs) ++uses[output.value];
  return uses;
}

}  // namespace

ValueId Graph::AddValue(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size()) - 1;
}

ValueId Graph::AddConstant(Constant constant, std::string name) {
  return AddValue(
      {std::move(name), constant->dtype(), vectorize(constant->dims()), std::move(constant)});
}

std::vector<int> CountUses(const Graph& graph) {
  std::vector<int> uses = CountOutputs(graph);
  for (const Node& node : graph.nodes) CountReads(node, &uses);
  return uses;
}

std::vector<int> FindProducers(const Graph& graph) {
  std::vector<int> producers(graph.values.size(), -1);
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    for (const ValueId value : graph.nodes[index].outputs) {
      if (value != kNoValue) producers[value] = index;
    }
  }
  return producers;
}

void RemoveUnused(Graph* graph) {
  std::vector<int> uses = CountOutputs(*graph);
  const auto is_used = [&](ValueId value) { return value != kNoValue && uses[value] > 0; };
  for (Node& node : std::views::reverse(graph->nodes)) {
    if (std::ranges::any_of(node.outputs, is_used)) {
      CountReads(node, &uses);
    } else {
      node.outputs.clear();
    }
  }
  std::erase_if(graph->nodes, [](const Node& node) { return node.outputs.empty(); });
  for (size_t value = 0; value < uses.size(); ++value) {
    if (uses[value] == 0) graph->values[value].constant = nullptr;
  }
}

std::shared_ptr<DenseTensor> NewTensor(DataType dtype, const Dims& dims) {
  auto tensor = std::make_shared<DenseTensor>(dtype, dims);
  DefaultContext(Backend::CPU).Alloc(tensor.get(), dtype);
  return tensor;
}

Constant MakeConstant(DataType dtype, const Dims& dims, const void* values) {
  const std::shared_ptr<DenseTensor> tensor = NewTensor(dtype, dims);
  if (tensor->nbytes() > 0) std::memcpy(tensor->data(), values, tensor->nbytes());
  return tensor;
}

std::string Describe(const Graph& graph, const Node& node) {
  const bool by_output = node.name.empty() && !node.outputs.empty() && node.outputs[0] != kNoValue;
  const std::string& op = node.written_op.empty() ? node.op : node.written_op;
  const std::string& name = by_output ? graph.values[node.outputs[0]].name : node.name;
  // Each of the node's steps keeps a copy.
  constexpr size_t kLongestName = 512;
  return op + " '" + name.substr(0, kLongestName) + (name.size() > kLongestName ? "...'" : "'");
}

void Rethrow(const Error& error, const std::string& context) {
  const std::string message = context + ": " + error.what();
  switch (error.code()) {
    case ErrorCode::INVALID_ARGUMENT:
      throw errors::InvalidArgument("%s", message);
    case ErrorCode::INVALID_TYPE:
      throw errors::InvalidType("%s", message);
    case ErrorCode::UNIMPLEMENTED:
      throw errors::Unimplemented("%s", message);
    case ErrorCode::RESOURCE_EXHAUSTED:
      throw errors::ResourceExhausted("%s", message);
    default:
      throw Error(error.code(), message);
  }
}

}  // namespace phi::inline v1::graph
