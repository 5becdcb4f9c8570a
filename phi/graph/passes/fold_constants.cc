#include <algorithm>

#include "phi/graph/ops/op_table.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

void SetShapes(const Node& node, Graph* graph) {
  const Op op(*graph, node);
  op.CheckListLengths(InfoOf(node).planned_inputs);
  const Shapes shapes = InfoOf(node).infer(op);
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    Product(shapes[index]);  // Refuses negative extents, and sizes that overflow.
    if (node.outputs[index] != kNoValue) graph->values[node.outputs[index]].dims = shapes[index];
  }
}

// Runs the node's own kernels, so that folding cannot disagree with running.
void Evaluate(const Contexts& contexts, const Node& node, Budget* budget, Graph* graph) {
  ConvolutionEmitter convolutions;
  LoweringState state{ProgramBuilder(contexts, budget, /*eager=*/true), convolutions};
  const Op op(*graph, node);
  InfoOf(node).lower({op, &state, IdentityAxes(FrameRank(op))});
  for (const ValueId output : node.outputs) {
    if (output == kNoValue) continue;
    graph->values[output].constant = state.program.Evaluate(state.views.at(output));
  }
}

void Fold(const Contexts& contexts, bool has_shapes, Budget* budget, Graph* graph) {
  const auto is_constant = [&](ValueId value) {
    return value == kNoValue || graph->values[value].constant != nullptr;
  };
  std::vector<Node> kept;
  for (Node& node : std::exchange(graph->nodes, {})) {
    const bool folds =
        std::ranges::all_of(node.inputs, is_constant) || (has_shapes && node.op == "Shape");
    try {
      if (folds || has_shapes) SetShapes(node, graph);
      if (folds) Evaluate(contexts, node, budget, graph);
    } catch (const Error& error) {
      Rethrow(error, Describe(*graph, node));
    }
    if (!folds) kept.push_back(std::move(node));
  }
  graph->nodes = std::move(kept);
  RemoveUnused(graph);
}

}  // namespace

void FoldConstants(const Contexts& contexts, Budget budget, Graph* graph) {
  RemoveUnused(graph);
  Fold(contexts, false, &budget, graph);
}

void InferShapes(const Contexts& contexts, Budget* budget, Graph* graph) {
  Fold(contexts, true, budget, graph);
}

}  // namespace phi::inline v1::graph
