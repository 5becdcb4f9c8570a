#include <algorithm>

#include "phi/graph/ops/op_table.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

bool IsWeighted(const Node& node) { return node.op == "Conv" || node.op == kLinear; }

bool TakesActivation(const Node& node) {
  constexpr std::string_view kOthers[] = {
      "Add", "Sub", "Mul", "Div", "BatchNormalization", "InstanceNormalization"};
  if (node.activation.kind != Activation::kNone || !MayFuse(node)) return false;
  return IsWeighted(node) || std::ranges::contains(kOthers, node.op) ||
         (node.op == "Sum" && node.inputs.size() > 1);
}

class Fuser {
 public:
  explicit Fuser(Graph* graph)
      : graph_(*graph), uses_(CountUses(*graph)), producers_(uses_.size(), -1) {}

  void Run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      if (!MayFuse(node) || !(FuseActivation(node) || FuseResidual(node))) Append(std::move(node));
    }
    RemoveUnused(&graph_);
  }

 private:
  // The node whose result reaches one reader alone, perhaps through a Transpose.
  struct Source {
    int node = -1;
    int transpose = -1;
  };

  void Append(Node node) {
    producers_.resize(graph_.values.size(), -1);
    if (node.outputs[0] != kNoValue) producers_[node.outputs[0]] = std::ssize(graph_.nodes);
    graph_.nodes.push_back(std::move(node));
  }

  Source SourceOf(ValueId value) const {
    const auto sole = [&](ValueId id) { return uses_[id] == 1 ? producers_[id] : -1; };
    const int index = sole(value);
    if (index < 0 || graph_.nodes[index].op != "Transpose") return {index};
    return {sole(graph_.nodes[index].inputs[0]), index};
  }

  void Redirect(const Source& source, ValueId result) {
    const int last = std::max(source.node, source.transpose);
    graph_.nodes[last].outputs[0] = result;
    producers_[result] = last;
  }

  bool FuseActivation(const Node& node) {
    const std::optional<Activation> activation = ActivationOf({graph_, node});
    const Source source = activation ? SourceOf(node.inputs[0]) : Source();
    if (source.node < 0 || !TakesActivation(graph_.nodes[source.node])) return false;
    graph_.nodes[source.node].activation = *activation;
    Redirect(source, node.outputs[0]);
    return true;
  }

  bool FuseResidual(const Node& sum) {
    const Op op(graph_, sum);
    if ((sum.op != "Add" && sum.op != "Sum") || op.input_count() != 2 || op.dims(0) != op.dims(1)) {
      return false;
    }
    const auto source_at = [&](int index) {
      const Source source = SourceOf(sum.inputs[index]);
      const bool takes = source.node >= 0 && IsWeighted(graph_.nodes[source.node]) &&
                         graph_.nodes[source.node].residual == Residual::kNone;
      return takes ? source : Source();
    };
    const int side = source_at(1).node > source_at(0).node ? 1 : 0;
    const Source source = source_at(side);
    if (source.node < 0) return false;

    // The node moves to the sum's place, by when the residual is known.
    Redirect(source, sum.outputs[0]);
    Node node = std::exchange(graph_.nodes[source.node], {});
    ValueId residual = sum.inputs[1 - side];
    if (source.transpose >= 0) {
      const Order back = InversePermutation(PermOf({graph_, graph_.nodes[source.transpose]}));
      const ValueId turned = graph_.AddValue(graph_.values[node.outputs[0]]);
      Append({"Transpose", {residual}, {turned}, {{"perm", Dims(back.begin(), back.end())}}});
      residual = turned;
    }
    node.inputs.resize(3, kNoValue);
    node.inputs.push_back(residual);
    node.residual = node.activation.kind == Activation::kNone ? Residual::kBeforeActivation
                                                              : Residual::kAfterActivation;
    Append(std::move(node));
    if (source.transpose >= 0) Append(std::exchange(graph_.nodes[source.transpose], {}));
    return true;
  }

  Graph& graph_;
  std::vector<int> uses_;
  std::vector<int> producers_;  // Of first outputs, among the nodes appended so far.
};

}  // namespace

bool MayFuse(const Node& node) {
  const std::string_view kernel = InfoOf(node).kernel;
  return kernel.empty() || !IsReplaced(FindKernel(kernel, DataType::FLOAT32));
}

void FuseEpilogues(Graph* graph) { Fuser(graph).Run(); }

void FuseShuffles(Graph* graph) {
  const std::vector<int> uses = CountUses(*graph);
  const std::vector<int> producers = FindProducers(*graph);
  const auto feeding = [&](const Node* node, std::string_view op) -> const Node* {
    const ValueId input = node != nullptr ? node->inputs[0] : kNoValue;
    if (input == kNoValue || uses[input] != 1 || producers[input] < 0) return nullptr;
    return graph->nodes[producers[input]].op == op ? &graph->nodes[producers[input]] : nullptr;
  };
  for (Node& merge : graph->nodes) {
    const Node* transpose = merge.op == "Reshape" ? feeding(&merge, "Transpose") : nullptr;
    const Node* split = feeding(transpose, "Reshape");
    if (split == nullptr) continue;
    const Op op(*graph, *transpose);
    const Dims shape = Op(*graph, merge).out_dims();
    // Anything else is better left to views, which may move nothing at all.
    if (op.rank() <= Rank(shape) || Op(*graph, *split).rank() != Rank(shape)) continue;
    const Order perm = PermOf(op);
    merge.written_op = std::exchange(merge.op, kShuffle);
    merge.inputs = {split->inputs[0]};
    merge.attributes = {
        {"split", op.dims()}, {"perm", Dims(perm.begin(), perm.end())}, {"shape", shape}};
  }
  RemoveUnused(graph);
}

}  // namespace phi::inline v1::graph
