#include <algorithm>
#include <cmath>

#include "phi/api/transpose.h"
#include "phi/graph/ops/op_table.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

// y = x * scale + shift, for each output channel.
struct Affine {
  explicit Affine(int64_t channels) : scale(channels, 1), shift(channels, 0) {}

  std::vector<double> scale;
  std::vector<double> shift;
};

// Where the channels are in a value. Without shapes, the rank of a product's result is unknown.
struct ChannelAxis {
  int from_end;
  std::optional<int> rank;
};

bool IsConstant(const Op& op, int index) {
  return op.HasInput(index) && op.input(index).constant != nullptr;
}

// One number for each channel, if the constant input broadcasts along the channel axis alone.
std::optional<std::vector<double>> PerChannel(const Op& op, int index, const Dims& dims,
                                              int64_t channels, const ChannelAxis& axis) {
  if (!IsConstant(op, index) || Rank(dims) > axis.rank.value_or(1)) return {};
  if (Product(dims) == 1) return std::vector(channels, op.InputNumbers(index)[0]);
  const bool fits = Product(dims) == channels && Rank(dims) >= axis.from_end &&
                    dims.end()[-axis.from_end] == channels;
  return fits ? std::optional(op.InputNumbers(index)) : std::nullopt;
}

std::optional<Affine> AffineOfBatchNorm(const Op& op, int64_t channels, const ChannelAxis& axis) {
  const auto fits = [&](int index) {
    return IsConstant(op, index) && op.dims(index) == Dims{channels};
  };
  if (op.Int("training_mode", 0) != 0 || axis.rank != axis.from_end + 1 ||
      !std::ranges::all_of(std::array{1, 2, 3, 4}, fits)) {
    return {};
  }
  Affine affine(channels);
  affine.scale = op.InputNumbers(1);
  affine.shift = op.InputNumbers(2);
  const std::vector<double> mean = op.InputNumbers(3);
  const std::vector<double> variance = op.InputNumbers(4);
  for (int64_t at = 0; at < channels; ++at) {
    affine.scale[at] /= std::sqrt(variance[at] + op.Float("epsilon", kDefaultEpsilon));
    affine.shift[at] -= mean[at] * affine.scale[at];
  }
  return affine;
}

// What `op` does to its input `x`, if that is affine in each channel.
std::optional<Affine> AffineOf(const Op& op, ValueId x, int64_t channels, const ChannelAxis& axis) {
  const std::string& name = op.node().op;
  const bool first = op.node().inputs[0] == x;
  if (!MayFuse(op.node())) return {};
  if (name == "BatchNormalization" && first) return AffineOfBatchNorm(op, channels, axis);
  const int other = first ? 1 : 0;
  const bool arithmetic =
      name == "Add" || name == "Sub" || name == "Mul" || (name == "Div" && first);
  if (!arithmetic || op.Has("axis") || !IsConstant(op, other)) return {};
  const auto values = PerChannel(op, other, op.dims(other), channels, axis);
  if (!values) return {};
  Affine affine(channels);
  for (int64_t at = 0; at < channels; ++at) {
    const double value = (*values)[at];
    if (name == "Mul" || name == "Div") affine.scale[at] = name == "Mul" ? value : 1 / value;
    if (name == "Add" || name == "Sub") affine.shift[at] = name == "Sub" && first ? -value : value;
    if (name == "Sub" && !first) affine.scale[at] = -1;
  }
  return affine;
}

int OutputAxisOfWeights(const Node& node) { return node.op == "ConvTranspose" ? 1 : 0; }

class WeightFolder {
 public:
  WeightFolder(Budget budget, Graph* graph)
      : budget_(budget), graph_(*graph), uses_(CountUses(*graph)), readers_(uses_.size(), -1) {
    for (int index = 0; index < std::ssize(graph_.nodes); ++index) {
      for (const ValueId value : graph_.nodes[index].inputs) {
        if (value != kNoValue) readers_[value] = index;
      }
    }
  }

  void Run() {
    for (Node& node : graph_.nodes) {
      try {
        if (node.op == "MatMul" || node.op == "Gemm") MakeLinear(&node);
        if (HasFoldableWeights({graph_, node})) FoldFollowers(&node);
      } catch (const Error& error) {
        Rethrow(error, Describe(graph_, node));
      }
    }
    RemoveUnused(&graph_);
  }

 private:
  static bool HasFoldableWeights(const Op& op) {
    const std::string& name = op.node().op;
    const bool weighted =
        name == "Conv" || name == kLinear || (name == "ConvTranspose" && op.Int("group", 1) == 1);
    if (!weighted || !IsConstant(op, 1) || op.rank(1) < 2 || Product(op.dims(1)) == 0) return false;
    const Dims channels{op.dims(1)[OutputAxisOfWeights(op.node())]};
    return !op.HasInput(2) || (IsConstant(op, 2) && op.dims(2) == channels);
  }

  // Nodes that share weights each get a copy.
  bool MayCopyWeights(const Node& node) {
    return budget_.TrySpend(Op(graph_, node).input(1).constant->nbytes());
  }

  // Lets go of the old tensor at once, so that the weights are never all held twice.
  void Replace(int index, Constant constant, Node* node) {
    node->inputs.resize(std::max<size_t>(node->inputs.size(), index + 1), kNoValue);
    const ValueId old = std::exchange(node->inputs[index], graph_.AddConstant(std::move(constant)));
    uses_.push_back(1);
    if (old != kNoValue && --uses_[old] == 0) graph_.values[old].constant = nullptr;
  }

  void MakeLinear(Node* node) {
    const Op op(graph_, *node);
    if (!MayFuse(*node) || !IsConstant(op, 1) || op.rank(1) != 2 || Product(op.dims(1)) == 0 ||
        !MayCopyWeights(*node)) {
      return;
    }
    const bool transposed = op.Int("transB", 0) != 0;
    Affine affine(op.dims(1)[transposed ? 0 : 1]);
    std::ranges::fill(affine.scale, op.Float("alpha", 1.0F));
    if (op.Int("transA", 0) != 0 || (op.HasInput(2) && !IsConstant(op, 2))) return;
    if (op.HasInput(2)) {
      const ChannelAxis last{1, TakesOnlyAMatrix(op) ? std::optional(2) : std::nullopt};
      const auto bias = PerChannel(op, 2, op.dims(2), std::ssize(affine.shift), last);
      const float beta = op.Float("beta", 1.0F);
      if (!bias) return;
      for (size_t at = 0; at < bias->size() && beta != 0; ++at)
        affine.shift[at] = (*bias)[at] * beta;
    }
    if (!transposed) {
      Replace(1, std::make_shared<DenseTensor>(Transpose(*op.input(1).constant, {1, 0})), node);
    }
    node->attributes.clear();
    node->written_op = std::exchange(node->op, kLinear);
    node->inputs.resize(2);
    Apply(affine, node);
  }

  void Apply(Affine affine, Node* node) {
    const Op op(graph_, *node);
    const int64_t channels = std::ssize(affine.scale);
    if (op.HasInput(2)) {
      const std::vector<double> bias = op.InputNumbers(2);
      for (int64_t at = 0; at < channels; ++at) affine.shift[at] += bias[at] * affine.scale[at];
    }
    Replace(2, MakeConstant<float>({channels}, {affine.shift.begin(), affine.shift.end()}), node);
    if (std::ranges::count(affine.scale, 1.0) == channels) return;

    const int64_t run = Product(op.dims(1), OutputAxisOfWeights(*node) + 1, op.rank(1));
    const std::shared_ptr<DenseTensor> scaled = NewTensor(DataType::FLOAT32, op.dims(1));
    const float* from = op.input(1).constant->data<float>();
    float* to = scaled->data<float>();
    for (int64_t row = 0; row < scaled->numel() / run; ++row) {
      const auto factor = static_cast<float>(affine.scale[row % channels]);
      for (int64_t at = row * run; at < (row + 1) * run; ++at) to[at] = from[at] * factor;
    }
    Replace(1, scaled, node);
  }

  // Follows the result while it has one reader, through Transposes too.
  void FoldFollowers(Node* node) {
    const Dims weights = Op(graph_, *node).dims(1);
    const int64_t channels = weights[OutputAxisOfWeights(*node)];
    ChannelAxis axis{Rank(weights) - 1, Rank(weights)};
    if (node->op == kLinear && !TakesOnlyAMatrix({graph_, *node})) axis.rank.reset();
    const auto is_finite = [](double value) { return std::isfinite(value); };
    for (Node* last = node; uses_[last->outputs[0]] == 1 && readers_[last->outputs[0]] >= 0;) {
      Node& next = graph_.nodes[readers_[last->outputs[0]]];
      const Op op(graph_, next);
      if (next.op == "Transpose") {
        const Dims perm = op.Ints("perm", Dims());
        const auto place = std::ranges::find(perm, Rank(perm) - axis.from_end);
        if (place == perm.end() || axis.rank.value_or(Rank(perm)) != Rank(perm)) return;
        axis = {static_cast<int>(perm.end() - place), Rank(perm)};
        last = &next;
        continue;
      }
      const std::optional<Affine> affine = AffineOf(op, last->outputs[0], channels, axis);
      if (!affine || !std::ranges::all_of(affine->scale, is_finite) || !MayCopyWeights(*node))
        return;
      Apply(*affine, node);
      last->outputs[0] = next.outputs[0];
      next = {"Identity"};
    }
  }

  Budget budget_;
  Graph& graph_;
  std::vector<int> uses_;
  std::vector<int> readers_;  // The last node that reads each value.
};

}  // namespace

void FoldWeights(Budget budget, Graph* graph) { WeightFolder(budget, graph).Run(); }

}  // namespace phi::inline v1::graph
