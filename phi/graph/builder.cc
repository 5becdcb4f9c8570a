#include "phi/graph/builder.h"

#include <algorithm>
#include <set>

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"
#include "phi/graph/limits.h"

namespace phi::inline v1::graph {

GraphBuilder::GraphBuilder(int opset) { graph_.opset = opset; }

void GraphBuilder::CheckNodeCount(int64_t nodes) {
  PADDLE_ENFORCE_LE(nodes, kMaxNodes,
                    errors::InvalidArgument("a graph has at most %d nodes", kMaxNodes));
}

ValueId GraphBuilder::Named(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  const ValueId value = graph_.AddValue({name.empty() ? Format("#%d", defined_.size()) : name});
  defined_.push_back(false);
  if (!name.empty()) by_name_.emplace(name, value);
  return value;
}

void GraphBuilder::CheckExists(ValueId value) const {
  PADDLE_ENFORCE(value >= 0 && value < std::ssize(defined_),
                 errors::InvalidArgument("value %d is not of this graph", value));
}

void GraphBuilder::Define(ValueId value) {
  CheckExists(value);
  PADDLE_ENFORCE(!defined_[value],
                 errors::InvalidArgument("'%s' is defined twice", graph_.values[value].name));
  defined_[value] = true;
}

ValueId GraphBuilder::AddInput(Port port) {
  PADDLE_ENFORCE(!port.shape || port.shape->size() <= kMaxRank,
                 errors::InvalidArgument("input '%s' has %d axes, but a tensor has at most %d",
                                         port.name, port.shape->size(), kMaxRank));
  port.value = Named(port.name);
  Define(port.value);
  graph_.values[port.value].dtype = port.dtype;
  return graph_.inputs.emplace_back(std::move(port)).value;
}

ValueId GraphBuilder::AddConstant(const DenseTensor& tensor) {
  const std::shared_ptr<DenseTensor> copy = NewTensor(tensor.dtype(), vectorize(tensor.dims()));
  Copy(DefaultContext(Backend::CPU), tensor, copy.get());
  return AddConstant(copy);
}

ValueId GraphBuilder::AddConstant(Constant constant, const std::string& name) {
  PADDLE_ENFORCE(constant != nullptr && constant->initialized() && constant->is_contiguous(),
                 errors::InvalidArgument("a constant must be a dense tensor with storage"));
  const ValueId id = Named(name);
  Define(id);
  Value& value = graph_.values[id];
  value = {value.name, constant->dtype(), vectorize(constant->dims()), std::move(constant)};
  return id;
}

ValueId GraphBuilder::AddOpaque(const std::string& name) {
  const ValueId value = Named(name);
  Define(value);
  return value;
}

ValueId GraphBuilder::Add(std::string op, std::vector<ValueId> inputs, Attributes attributes) {
  const ValueId output = Named("");
  AddNode({std::move(op), std::move(inputs), {output}, std::move(attributes)});
  return output;
}

void GraphBuilder::AddNode(Node node) {
  CheckNodeCount(std::ssize(graph_.nodes) + 1);
  for (const ValueId value : node.inputs) {
    if (value != kNoValue) CheckExists(value);
  }
  for (const ValueId value : node.captures) CheckExists(value);
  for (const ValueId value : node.outputs) {
    if (value != kNoValue) Define(value);
  }
  PADDLE_ENFORCE_LE(
      std::ssize(node.attributes), kMaxAttributes,
      errors::InvalidArgument("%s has %d attributes, over the limit of %d", Describe(graph_, node),
                              node.attributes.size(), kMaxAttributes));
  graph_.nodes.push_back(std::move(node));
}

void GraphBuilder::AddOutput(Port port, ValueId value) {
  CheckExists(value);
  port.value = value;
  graph_.outputs.push_back(std::move(port));
}

Graph GraphBuilder::Finish() && {
  const std::vector<int> uses = CountUses(graph_);
  for (size_t value = 0; value < uses.size(); ++value) {
    PADDLE_ENFORCE(
        defined_[value] || uses[value] == 0,
        errors::InvalidArgument("'%s' is read, but nothing defines it", graph_.values[value].name));
  }

  // Always taking the first node that is ready leaves a sorted list as it is.
  const std::vector<int> producers = FindProducers(graph_);
  std::vector<Node> unsorted = std::exchange(graph_.nodes, {});
  std::vector<std::vector<int>> readers(unsorted.size());
  std::vector<int> waits(unsorted.size());
  std::set<int> ready;
  for (int index = 0; index < std::ssize(unsorted); ++index) {
    for (const auto* read : {&unsorted[index].inputs, &unsorted[index].captures}) {
      for (const ValueId value : *read) {
        if (value == kNoValue || producers[value] < 0) continue;
        readers[producers[value]].push_back(index);
        ++waits[index];
      }
    }
    if (waits[index] == 0) ready.insert(index);
  }
  while (!ready.empty()) {
    const int index = ready.extract(ready.begin()).value();
    graph_.nodes.push_back(std::move(unsorted[index]));
    for (const int reader : readers[index]) {
      if (--waits[reader] == 0) ready.insert(reader);
    }
  }
  const auto stuck = std::ranges::find_if(waits, [](int count) { return count > 0; });
  PADDLE_ENFORCE(stuck == waits.end(),
                 errors::InvalidArgument("the graph has a cycle, which %s depends on",
                                         Describe(graph_, unsorted[stuck - waits.begin()])));
  return std::move(graph_);
}

}  // namespace phi::inline v1::graph
