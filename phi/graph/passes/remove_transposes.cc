// The layout assignment that the executor uses, but with every node that ONNX defines for one
// layout held to it, and with the result written back as nodes.

#include <algorithm>
#include <map>
#include <set>

#include "phi/api/transpose.h"
#include "phi/graph/limits.h"
#include "phi/graph/passes/assign_layouts.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

// An operator that is not in the table, or not as the table has it, is a barrier.
LayoutRule TableRule(const Node& node) {
  const OpInfo* info = FindOp(node.op);
  if (info == nullptr || node.op.starts_with("phi.") || node.inputs.empty() ||
      node.outputs.empty() || node.inputs[0] == kNoValue || node.outputs[0] == kNoValue) {
    return LayoutRule::kAsWritten;
  }
  if (std::ssize(node.inputs) > info->arity.most_inputs ||
      std::ssize(node.outputs) > info->arity.most_outputs) {
    return LayoutRule::kAsWritten;
  }
  const bool movable = info->layout == LayoutRule::kTranspose ||
                       info->layout == LayoutRule::kElementwise || info->reorder != nullptr;
  return movable ? info->layout : LayoutRule::kAsWritten;
}

// Throws where the node cannot take another order. Gives ranks to the values that it has none for,
// as after an unknown operator.
void CheckMovable(const Node& node, LayoutRule rule, Graph* graph) {
  const Op op(*graph, node);
  op.CheckListLengths(InfoOf(node).planned_inputs);
  const auto give_rank = [&](ValueId value, int rank) {
    if (value == kNoValue) return;
    std::optional<Dims>& dims = graph->values[value].dims;
    PADDLE_ENFORCE_LE(rank, kMaxRank, errors::InvalidArgument("the rank is too high"));
    if (!dims) dims = Dims(rank, kUnknownExtent);
    PADDLE_ENFORCE_EQ(Rank(*dims), rank, errors::InvalidArgument("the ranks disagree"));
  };
  if (rule == LayoutRule::kTranspose && op.Has("perm"))
    give_rank(node.inputs[0], Rank(op.Ints("perm")));
  int rank = 0;
  for (int index = 0; index < (rule == LayoutRule::kElementwise ? op.input_count() : 1); ++index) {
    PADDLE_ENFORCE(op.input(index).dims, errors::Unimplemented("a rank is unknown"));
    rank = std::max(rank, op.rank(index));
  }
  const int dropped = static_cast<int>(DroppedAxes(op).size());
  for (const ValueId output : node.outputs) give_rank(output, rank - dropped);
  if (rule == LayoutRule::kTranspose) PermOf(op);

  for (int index = 0; index < op.input_count() && rule == LayoutRule::kElementwise; ++index) {
    if (op.rank(index) == rank || op.rank(index) == 0) continue;
    // An operand of lower rank gets its axes by folding, or from a Reshape.
    const Order long_axes = WithoutUnitAxes(IdentityAxes(op.rank(index)), op.dims(index));
    PADDLE_ENFORCE(op.input(index).constant != nullptr ? op.opset() >= 7
                                                       : op.opset() >= 9 && long_axes.size() < 2,
                   errors::Unimplemented("an operand cannot be aligned"));
  }
  if (const auto reorder = InfoOf(node).reorder) {
    Node trial = node;
    reorder(IdentityAxes(rank), graph, &trial);
  }
}

class Rewriter {
 public:
  Rewriter(Graph* graph, std::vector<LayoutRule> rules)
      : graph_(*graph),
        budget_(*graph, kFoldingAllowance),
        rules_(std::move(rules)),
        layouts_(AssignLayouts(*graph, rules_, false)) {
    for (const Port& output : graph_.outputs) pinned_.insert(output.value);
    for (const Node& node : graph_.nodes)
      pinned_.insert(node.captures.begin(), node.captures.end());
    for (const ValueId value : pinned_) names_.emplace(KeyOf(value), value);
    for (ValueId value = 0; value < std::ssize(layouts_.aliases); ++value) {
      names_.emplace(KeyOf(value), value);
    }
  }

  void Run() {
    for (int index = 0; const Node& node : std::exchange(graph_.nodes, {})) {
      const LayoutRule rule = rules_[index];
      if (rule != LayoutRule::kTranspose) Rewrite(node, rule, layouts_.orders[index]);
      for (const ValueId output : node.outputs) {
        if (pinned_.contains(output)) Restore(output);
      }
      ++index;
    }
  }

 private:
  // A root in some order.
  using Key = std::pair<ValueId, Order>;

  Key KeyOf(ValueId value) const {
    return {layouts_.aliases[value].root, layouts_.aliases[value].axes};
  }

  // The model's own value where it had one for this, so that names survive.
  ValueId Define(const Key& key) {
    const Value& root = graph_.values[key.first];
    const auto named = names_.find(key);
    return defined_[key] =
               named != names_.end()
                   ? named->second
                   : graph_.AddValue({root.name, root.dtype, Permuted(*root.dims, key.second)});
  }

  ValueId AddTransposed(const DenseTensor& constant, const Order& perm, const std::string& name) {
    budget_.Spend(constant.nbytes());
    return graph_.AddConstant(std::make_shared<DenseTensor>(Transpose(constant, perm)), name);
  }

  void AppendReshape(ValueId input, const Dims& dims, ValueId output) {
    const ValueId shape = graph_.AddConstant(MakeConstant({Rank(dims)}, dims), "shape");
    graph_.nodes.push_back({"Reshape", {input, shape}, {output}});
  }

  bool CanReshapeTo(const Dims& dims) const {
    // Before opset 9 a Constant node cannot hold the shape.
    return graph_.opset >= 9 && std::ranges::count(dims, kUnknownExtent) < 2 &&
           !std::ranges::contains(dims, 0);
  }

  ValueId Get(const Key& key) {
    const ValueId root = key.first;
    const Key as_written = KeyOf(root);
    // What no node has written is an input or a constant.
    if (written_.emplace(root, as_written.second).second) defined_[as_written] = root;
    if (const auto found = defined_.find(key); found != defined_.end()) return found->second;

    const Order& written = written_[root];
    const ValueId source = defined_.at({root, written});
    const Order perm = Permuted(InversePermutation(written), key.second);
    const Dims dims = graph_.values[root].dims.value();
    if (const Constant constant = graph_.values[root].constant) {
      return defined_[key] = AddTransposed(*constant, perm, graph_.values[root].name);
    }
    const ValueId result = Define(key);
    if (WithoutUnitAxes(written, dims) == WithoutUnitAxes(key.second, dims) && CanReshapeTo(dims)) {
      AppendReshape(source, Permuted(dims, key.second), result);
    } else {
      graph_.nodes.push_back(
          {"Transpose", {source}, {result}, {{"perm", Dims(perm.begin(), perm.end())}}});
    }
    return result;
  }

  // An operand of lower rank than its node, which has another order than it was written in.
  ValueId Align(ValueId value, const Order& order) {
    const ValueId source = Get(KeyOf(value));
    const Value operand = graph_.values[source];
    Dims dims = graph_.values[value].dims.value();
    dims.insert(dims.begin(), order.size() - dims.size(), 1);
    if (operand.constant != nullptr) {
      const auto [entry, is_new] = aligned_.try_emplace({source, order});
      const DenseTensor aligned = operand.constant->View(dims, DenseStrides(dims));
      if (is_new) entry->second = AddTransposed(aligned, order, operand.name);
      return entry->second;
    }
    const ValueId result = graph_.AddValue({operand.name, operand.dtype, Permuted(dims, order)});
    AppendReshape(source, Permuted(dims, order), result);
    return result;
  }

  void Rewrite(const Node& original, LayoutRule rule, const Order& order) {
    const Op op(graph_, original);
    const bool reordered = !std::ranges::is_sorted(order);
    Node node = original;
    if (reordered && InfoOf(node).reorder != nullptr) InfoOf(node).reorder(order, &graph_, &node);
    for (int index = 0; index < std::ssize(node.inputs); ++index) {
      ValueId& input = node.inputs[index];
      if (input == kNoValue || !op.HasInput(index) || input != original.inputs[index]) continue;
      const Alias& alias = layouts_.aliases[input];
      if (!reordered || (rule != LayoutRule::kElementwise && index > 0) || op.rank(index) == 0) {
        input = Get(KeyOf(input));
      } else if (op.rank(index) < std::ssize(order)) {
        input = Align(input, order);
      } else {
        input = Get({alias.root, alias.ToRoot(order)});
      }
    }
    for (int index = 0; index < std::ssize(node.outputs); ++index) {
      ValueId& output = node.outputs[index];
      if (output == kNoValue) continue;
      written_[output] = reordered ? OutputOrder(op, rule, order, index) : KeyOf(output).second;
      output = Define({output, written_[output]});
    }
    graph_.nodes.push_back(std::move(node));
  }

  // Makes sure that a value which is read by its name exists.
  void Restore(ValueId value) {
    const ValueId same = Get(KeyOf(value));
    if (same != value) graph_.nodes.push_back({"Identity", {same}, {value}});
  }

  Graph& graph_;
  Budget budget_;
  std::vector<LayoutRule> rules_;
  Layouts layouts_;
  std::set<ValueId> pinned_;
  std::map<Key, ValueId> names_;
  std::map<Key, ValueId> defined_;
  std::map<Key, ValueId> aligned_;    // Constants, for nodes of a higher rank.
  std::map<ValueId, Order> written_;  // The order in which each root is made.
};

}  // namespace

void RemoveTransposes(Graph* graph) {
  std::vector<LayoutRule> rules;
  for (const Node& node : graph->nodes) {
    rules.push_back(TableRule(node));
    try {
      if (node.op == "Constant" && node.outputs.size() == 1 && node.outputs[0] != kNoValue) {
        const Constant constant = ValueOfConstant({*graph, node});
        Value& value = graph->values[node.outputs[0]];
        value = {value.name, constant->dtype(), vectorize(constant->dims()), constant};
      }
      if (rules.back() != LayoutRule::kAsWritten) CheckMovable(node, rules.back(), graph);
    } catch (const Error&) {
      rules.back() = LayoutRule::kAsWritten;
    }
  }
  Rewriter(graph, std::move(rules)).Run();
}

}  // namespace phi::inline v1::graph
