#include "phi/graph/ops/op_table.h"

#include <map>

namespace phi::inline v1::graph {

const OpInfo* FindOp(std::string_view name) {
  static const auto* const by_name = [] {
    auto* rows = new std::map<std::string_view, const OpInfo*>;
    for (const auto family : {ActivationOps, ArithmeticOps, ConstantOps, ConvolutionOps, MatrixOps,
                              NormalizationOps, PadOps, ReshapeOps, ResizeOps, SliceOps}) {
      for (const OpInfo& row : family()) rows->emplace(row.name, &row);
    }
    return rows;
  }();
  const auto found = by_name->find(name);
  return found != by_name->end() ? found->second : nullptr;
}

Shapes SameShape(const Op& op) { return {op.node().outputs.size(), op.dims()}; }

int FrameRank(const Op& op) {
  const OpInfo* info = FindOp(op.node().op);
  const bool by_input = info != nullptr && info->layout == LayoutRule::kKeepsAxes;
  if (!(by_input ? op.HasInput(0) : op.HasOutput(0))) return 0;
  return Rank((by_input ? op.input(0) : op.output()).dims.value_or(Dims()));
}

void PassThrough(const Lowering& op) { op.SetOut(op.In()); }

void KeepNode(const Order& /*order*/, Graph* /*graph*/, Node* /*node*/) {}

Dims PlacesOf(const std::vector<int>& axes, const Order& order) {
  const Order places = Permuted(InversePermutation(order), axes);
  return {places.begin(), places.end()};
}

void ReorderAxis(const Order& order, int64_t default_axis, const Graph& graph, Node* node) {
  const Op op(graph, *node);
  node->attributes["axis"] =
      PlacesOf({CheckAxis(op.Int("axis", default_axis), op.rank())}, order)[0];
}

void SetIntsOrInput(const char* name, int index, int since, const Dims& values, Graph* graph,
                    Node* node) {
  if (graph->opset < since) {
    node->attributes[name] = values;
    return;
  }
  if (std::ssize(node->inputs) <= index) node->inputs.resize(index + 1, kNoValue);
  node->inputs[index] = graph->AddConstant(MakeConstant({Rank(values)}, values), name);
}

}  // namespace phi::inline v1::graph
