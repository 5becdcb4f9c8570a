// Exporters spell activations out in many orders, so products are compared as a coefficient and a
// set of factors.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "phi/graph/ops/op_table.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

// Constants in files have been through float32, or have had a few digits cut off.
bool IsNear(double a, double b) { return std::abs(a - b) <= 2e-6 * std::abs(b); }

struct Term {
  bool Is(double times, const std::vector<ValueId>& product) const {
    return IsNear(coefficient, times) && factors == product;
  }

  double coefficient = 1;
  std::vector<ValueId> factors;
};

class Matcher {
 public:
  explicit Matcher(const Graph& graph)
      : graph_(graph), uses_(CountUses(graph)), producers_(FindProducers(graph)) {}

  // The activation that the node completes, and its argument.
  std::optional<std::pair<Activation, ValueId>> Match(const Node& node) const {
    Term term;
    if (!Expand(node, 0, &term) || term.factors.size() != 2) return {};
    for (const int index : {0, 1}) {
      const ValueId x = term.factors[index];
      const Activation::Kind kind = Classify(term.coefficient, x, term.factors[1 - index]);
      if (kind != Activation::kNone &&
          graph_.values[x].dims == graph_.values[node.outputs[0]].dims) {
        return std::pair(Activation{kind}, x);
      }
    }
    return {};
  }

 private:
  static constexpr int kMaxDepth = 4;

  // The node that makes a value that nothing else reads.
  const Node* Inner(ValueId value) const {
    const bool inner = uses_[value] == 1 && producers_[value] >= 0;
    return inner && MayFuse(graph_.nodes[producers_[value]]) ? &graph_.nodes[producers_[value]]
                                                             : nullptr;
  }

  std::optional<float> Scalar(ValueId value) const { return ScalarOf(graph_.values[value]); }

  bool Expand(const Node& node, int depth, Term* term) const {
    if (node.inputs.size() != 2 || node.attributes.contains("axis") || !MayFuse(node)) return false;
    const std::optional<float> right =
        node.inputs[1] == kNoValue ? std::nullopt : Scalar(node.inputs[1]);
    if (node.op == "Pow" && right == 3.0F) {
      term->factors.insert(term->factors.end(), 3, node.inputs[0]);
    } else if (node.op == "Div" && right) {
      term->coefficient /= *right;
      Collect(node.inputs[0], depth + 1, term);
    } else if (node.op == "Mul") {
      for (const ValueId input : node.inputs) Collect(input, depth + 1, term);
    } else {
      return false;
    }
    return true;
  }

  void Collect(ValueId value, int depth, Term* term) const {
    if (const std::optional<float> scalar = Scalar(value)) {
      term->coefficient *= *scalar;
    } else if (depth > kMaxDepth || Inner(value) == nullptr ||
               !Expand(*Inner(value), depth, term)) {
      term->factors.push_back(value);
    }
  }

  Term TermOf(ValueId value) const {
    Term term;
    Collect(value, 0, &term);
    return term;
  }

  // Where the value is a sum, of which one side passes the test: the other side.
  ValueId OtherAddend(ValueId value, FunctionRef<bool(ValueId)> test) const {
    const Node* sum = value != kNoValue ? Inner(value) : nullptr;
    if (sum == nullptr || sum->op != "Add" || sum->attributes.contains("axis")) return kNoValue;
    return test(sum->inputs[0]) ? sum->inputs[1] : test(sum->inputs[1]) ? sum->inputs[0] : kNoValue;
  }

  ValueId AddedTo(float constant, ValueId value) const {
    return OtherAddend(value, [&](ValueId side) { return Scalar(side) == constant; });
  }

  // What coefficient * x * gate is.
  Activation::Kind Classify(double coefficient, ValueId x, ValueId gate) const {
    const Node* node = Inner(gate);
    if (node == nullptr) return Activation::kNone;
    const auto [kind, alpha, beta] = ActivationOf({graph_, *node}).value_or(Activation());
    if (coefficient == 1 && node->inputs[0] == x) {
      if (kind == Activation::kSigmoid) return Activation::kSilu;
      if (kind == Activation::kHardSigmoid && IsNear(alpha, 1.0 / 6) && beta == 0.5F) {
        return Activation::kHardSwish;
      }
    }
    if (kind == Activation::kClip && alpha == 0 && beta == 6 && IsNear(coefficient, 1.0 / 6) &&
        AddedTo(3, node->inputs[0]) == x) {
      return Activation::kHardSwish;
    }

    const ValueId curve = AddedTo(1, gate);
    node = curve != kNoValue && coefficient == 0.5 ? Inner(curve) : nullptr;
    if (node == nullptr) return Activation::kNone;
    const Term argument = TermOf(node->inputs[0]);
    if (node->op == "Erf" && argument.Is(1 / std::numbers::sqrt2, {x})) return Activation::kGelu;
    if (node->op != "Tanh" || argument.factors.size() != 1 ||
        !IsNear(argument.coefficient, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)) {
      return Activation::kNone;
    }
    const ValueId cube = OtherAddend(argument.factors[0], [&](ValueId side) { return side == x; });
    return cube != kNoValue && TermOf(cube).Is(0.044715, {x, x, x}) ? Activation::kGeluTanh
                                                                    : Activation::kNone;
  }

  const Graph& graph_;
  std::vector<int> uses_;
  std::vector<int> producers_;
};

}  // namespace

void RecognizeActivations(Graph* graph) {
  const Matcher matcher(*graph);
  for (Node& node : graph->nodes) {
    const auto match = matcher.Match(node);
    if (!match) continue;
    node = {.op = std::string(kActivation),
            .inputs = {match->second},
            .outputs = node.outputs,
            .name = node.name,
            .written_op = node.op,
            .activation = match->first};
  }
  RemoveUnused(graph);
}

}  // namespace phi::inline v1::graph
