#include <algorithm>
#include <sstream>

#include "phi/core/kernel_factory.h"
#include "phi/graph/ops/op_table.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

constexpr int kOldestOpset = 6;
constexpr int kNewestOpset = 29;
constexpr int kListedRefusals = 100;

void CheckAttribute(const OpInfo& info, const std::string& name, const Attribute& value) {
  std::istringstream entries{std::string(info.attributes)};
  for (std::string entry; entries >> entry;) {
    const size_t equals = entry.find('=');
    if (entry.substr(0, equals) != name) continue;
    if (equals == std::string::npos) return;
    const std::string allowed = entry.substr(equals + 1);
    const auto* number = std::get_if<int64_t>(&value);
    const auto* word = std::get_if<std::string>(&value);
    const std::string given = number != nullptr ? std::to_string(*number)
                              : word != nullptr ? *word
                                                : "?";
    std::istringstream choices(allowed);
    for (std::string choice; std::getline(choices, choice, '|');) {
      if (choice == given) return;
    }
    throw errors::Unimplemented("%s=%s is not supported, only %s", name, given, allowed);
  }
  throw errors::Unimplemented("attribute '%s' is not supported", name);
}

bool Allows(Types types, DataType dtype) {
  const auto has_kernel = [&](const char* name) {
    return KernelFactory::Instance().HasKernel(name, {Backend::CPU, DataLayout::NCHW, dtype});
  };
  switch (types) {
    case Types::kFloat:
      return dtype == DataType::FLOAT32;
    case Types::kNumber:
      return has_kernel("add");
    case Types::kCastable:
      return has_kernel("cast");
    default:
      return true;
  }
}

// Empty where an earlier refusal has left the inputs' dtypes unknown.
std::vector<DataType> CheckNode(const Op& op) {
  const Node& node = op.node();
  const OpInfo* info = FindOp(node.op);
  PADDLE_ENFORCE(info != nullptr && !node.op.starts_with("phi."),
                 errors::Unimplemented("the operator is not supported"));
  const auto [least_inputs, most_inputs, most_outputs] = info->arity;
  PADDLE_ENFORCE(op.input_count() <= most_inputs && std::ssize(node.outputs) <= most_outputs &&
                     !node.outputs.empty() && (op.HasOutput(0) || most_outputs == kMany),
                 errors::Unimplemented("%d inputs and %d outputs are not supported",
                                       op.input_count(), node.outputs.size()));
  for (const auto& [name, value] : node.attributes) CheckAttribute(*info, name, value);

  bool known = true;
  for (int index = 0; index < std::max(least_inputs, op.input_count()); ++index) {
    const bool required = index < least_inputs || most_inputs == kMany;
    if (!op.HasInput(index) && !(required && (info->planned_inputs >> (index % 32) & 1) == 0)) {
      continue;
    }
    const Value& input = op.input(index);
    known &= input.dtype != DataType::UNDEFINED;
    const bool is_data = index == 0 || (info->types == Types::kFloat && info->planned_inputs == 0);
    PADDLE_ENFORCE(
        !is_data || input.dtype == DataType::UNDEFINED || Allows(info->types, input.dtype),
        errors::Unimplemented("'%s' holds %s, which is not supported", input.name, input.dtype));
  }
  if (!known) return {};
  op.CheckListLengths(info->planned_inputs);
  return info->check != nullptr ? info->check(op)
                                : std::vector(node.outputs.size(), op.input(0).dtype);
}

}  // namespace

void CheckGraph(Graph* graph) {
  PADDLE_ENFORCE(graph->opset >= kOldestOpset && graph->opset <= kNewestOpset,
                 errors::Unimplemented("opset %d is not supported, only %d to %d", graph->opset,
                                       kOldestOpset, kNewestOpset));
  std::string refusals;
  int refused = 0;
  const auto refuse = [&](const std::string& what, const std::string& why) {
    if (++refused > kListedRefusals) return;
    refusals += (refusals.empty() ? "" : "; ") + what + ": " + why;
  };
  std::vector<int> uses = CountUses(*graph);
  for (const Port& input : graph->inputs) ++uses[input.value];  // A run must be given each.
  const std::vector<int> producers = FindProducers(*graph);
  for (size_t id = 0; id < uses.size(); ++id) {
    const Value& value = graph->values[id];
    if (uses[id] > 0 && producers[id] < 0 && value.dtype == DataType::UNDEFINED) {
      refuse('\'' + value.name + '\'', "its type is not supported");
    }
  }
  for (Node& node : graph->nodes) {
    try {
      const std::vector<DataType> dtypes = CheckNode({*graph, node});
      for (size_t index = 0; index < std::min(dtypes.size(), node.outputs.size()); ++index) {
        if (node.outputs[index] != kNoValue)
          graph->values[node.outputs[index]].dtype = dtypes[index];
      }
    } catch (const Error& error) {
      refuse(Describe(*graph, node), error.what());
    }
    // The second input has given its dtype, which is all that it is for.
    if (node.op == "CastLike") node.inputs.resize(1);
  }
  if (refused > kListedRefusals) refusals += Format("; and %d more", refused - kListedRefusals);
  PADDLE_ENFORCE(refusals.empty(), errors::Unimplemented("the model cannot be run: %s", refusals));
  for (Port& output : graph->outputs) {
    const DataType dtype = graph->values[output.value].dtype;
    PADDLE_ENFORCE(output.dtype == DataType::UNDEFINED || output.dtype == dtype,
                   errors::InvalidArgument("output '%s' is declared as %s, but holds %s",
                                           output.name, output.dtype, dtype));
    output.dtype = dtype;
  }
}

}  // namespace phi::inline v1::graph
