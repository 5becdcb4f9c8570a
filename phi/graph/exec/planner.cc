#include "phi/graph/exec/planner.h"

#include <algorithm>
#include <iomanip>
#include <numeric>
#include <sstream>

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
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool all = node->op != "Shape" && std::ranges::any_of(node->outputs, is_planned);
    for (unsigned bits = InfoOf(*node).planned_inputs; const ValueId input : node->inputs) {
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
                    ConvolutionEmitter* convolutions) {
  InferShapes(contexts, &graph);
  if (options.run_passes) {
    RecognizeActivations(&graph);
    FuseEpilogues(&graph);
    FuseShuffles(&graph);
  }
  const Layouts layouts = AssignLayouts(graph, RulesFor(graph, options), true);

  LoweringState state{ProgramBuilder(contexts, /*eager=*/false), *convolutions};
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

std::string Explain(const Program& program, const std::vector<double>& seconds) {
  const auto milliseconds = [](double time) {
    return (std::ostringstream() << std::fixed << std::setprecision(3) << time * 1e3).str();
  };
  std::vector<std::vector<std::string>> rows{{"step", "kernel", "layout", "writes", "does", "for"}};
  if (!seconds.empty()) rows[0].insert(rows[0].begin() + 1, "ms");
  int64_t transposes = 0;
  int64_t moved = 0;
  for (size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    const std::string detail = step.detail.substr(step.detail.starts_with(' ') ? 1 : 0);
    rows.push_back({std::to_string(index), Format("%s (%s)", step.kernel, step.backend),
                    step.layout, ToString(step.outputs[0].dims), detail, step.node});
    if (!seconds.empty()) rows.back().insert(rows.back().begin() + 1, milliseconds(seconds[index]));
    transposes += step.is_transpose ? 1 : 0;
    moved += step.is_transpose ? step.outputs[0].bytes() : 0;
  }

  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t at = 0; at + 1 < row.size(); ++at) {
      text += row[at] + std::string(widths[at] + 2 - row[at].size(), ' ');
    }
    text += row.back() + '\n';
  }
  text += Format("transposes left: %d (%d bytes); arena: %d bytes", transposes, moved,
                 program.arena_bytes);
  const double total = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  return text + (seconds.empty() ? "" : "; total: " + milliseconds(total) + " ms") + '\n';
}

}  // namespace phi::inline v1::graph
