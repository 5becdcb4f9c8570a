#include "phi/graph/exec/planner.h"

#include <algorithm>
#include <ranges>

#include "phi/graph/passes/assign_layouts.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

std::vector<LayoutRule> RulesFor(const Graph& graph, const ModelOptions& options) {
  std::vector<LayoutRule> rules;
  for (const Node& node : graph.nodes) {
    const LayoutRule rule = InfoOf(node).layout;
    const bool as_written = options.layout == ModelLayout::kAsWritten ||
                            (rule == LayoutRule::kTranspose && !options.run_passes);
    rules.push_back(as_written ? LayoutRule::kAsWritten : rule);
  }
  return rules;
}

std::string NameOf(const Order& order) {
  constexpr const char* kChannelsLast[] = {"NWC", "NHWC", "NDHWC"};
  const int rank = static_cast<int>(order.size());
  if (std::ranges::is_sorted(order)) return "as written";
  if (rank <= 5 && order == ChannelsLast(rank)) return kChannelsLast[rank - 3];
  return ToString({order.begin(), order.end()});
}

}  // namespace

std::vector<bool> FindPlannedInputs(const Graph& graph) {
  std::vector<bool> planned(graph.values.size());
  const auto is_planned = [&](ValueId value) { return value != kNoValue && planned[value]; };
  for (const Node& node : std::views::reverse(graph.nodes)) {
    const bool all = node.op != "Shape" && std::ranges::any_of(node.outputs, is_planned);
    for (unsigned bits = InfoOf(node).planned_inputs; const ValueId input : node.inputs) {
      if (input != kNoValue && (all || bits % 2 == 1)) planned[input] = true;
      bits /= 2;
    }
  }
  std::vector<bool> inputs;
  inputs.reserve(graph.inputs.size());
  for (const Port& input : graph.inputs) inputs.push_back(planned[input.value]);
  return inputs;
}

Program MakeProgram(Graph graph, const ModelOptions& options, const Contexts& contexts,
                    Budget budget, ConvolutionEmitter* convolutions) {
  InferShapes(contexts, &budget, &graph);
  if (options.run_passes) {
    RecognizeActivations(&graph);
    FuseEpilogues(&graph);
    FuseShuffles(&graph);
  }
  const Layouts layouts = AssignLayouts(graph, RulesFor(graph, options), true);

  LoweringState state{ProgramBuilder(contexts, &budget, /*eager=*/false), *convolutions,
                      FindLongestConcats(graph)};
  for (int number = 0; const Port& input : graph.inputs) {
    const Value& value = graph.values[input.value];
    const View view = state.program.AddInput(number++, value.dtype, value.dims.value());
    if (value.constant == nullptr) state.views[input.value] = view;
  }
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    Order order = layouts.orders[index];
    // A Reshape can leave a view in an order that the assignment does not foresee.
    if (layouts.follows_input[index]) {
      const View& input = state.ViewOf(graph, node.inputs[0]);
      const Order actual = input.order();
      if (WithoutUnitAxes(actual, input.dims) != WithoutUnitAxes(order, input.dims)) order = actual;
    }
    state.program.BeginNode(Describe(graph, node), NameOf(order));
    try {
      InfoOf(node).lower({{graph, node}, &state, order});
      if (node.op == "Transpose" && !options.run_passes) {
        state.views[node.outputs[0]] = state.program.Dense(state.views[node.outputs[0]]);
      }
    } catch (const Error& error) {
      Rethrow(error, Describe(graph, node));
    }
  }
  for (const Port& output : graph.outputs) {
    state.program.BeginNode("output '" + output.name + '\'', NameOf({}));
    state.program.AddOutput(state.ViewOf(graph, output.value));
  }
  return std::move(state.program).Finish();
}

}  // namespace phi::inline v1::graph
