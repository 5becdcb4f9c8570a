// Means, and the operators that normalise by them.

#include <algorithm>

#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

std::vector<int> AxesFrom(int first, int rank) {
  std::vector<int> axes = IdentityAxes(rank);
  axes.erase(axes.begin(), axes.begin() + first);
  return axes;
}

// Keeps the rank. Axes that are neighbours in memory take one pass.
View Mean(const Lowering& op, const View& x, const std::vector<int>& axes,
          bool of_squares = false) {
  View result = x.Permuted(op.order());
  const auto is_reduced = [&](int place) { return std::ranges::contains(axes, op.order()[place]); };
  for (int end = x.rank(); end > 0; --end) {
    if (!is_reduced(end - 1)) continue;
    int begin = end - 1;
    while (begin > 0 && (is_reduced(begin - 1) || result.dims[begin - 1] == 1)) --begin;
    Dims dims = result.dims;
    const Dims split{Product(dims, 0, begin), Product(dims, begin, end),
                     Product(dims, end, x.rank())};
    const Call call{"mean", {op.program().Dense(result).Reshaped(split)}, {1, of_squares}};
    std::fill(dims.begin() + begin, dims.begin() + end, 1);
    result = op.program().Compute(call, {split[0], split[2]}).Reshaped(dims);
    of_squares = false;
    end = begin + 1;
  }
  return result.Unpermuted(op.order());
}

void CheckHasChannels(const Op& op) {
  PADDLE_ENFORCE_GE(op.rank(), 2,
                    errors::InvalidArgument("shape %s has no channel axis", ToString(op.dims())));
}

std::vector<int> ReducedAxes(const Op& op) {
  if (op.node().op == "GlobalAveragePool") {
    CheckHasChannels(op);
    return AxesFrom(2, op.rank());
  }
  const Dims axes = op.IntsOrInput("axes", 1).value_or(Dims());
  const bool all = axes.empty() && op.Int("noop_with_empty_axes", 0) == 0;
  return all ? IdentityAxes(op.rank()) : CheckAxes(axes, op.rank());
}

Shapes InferMean(const Op& op) {
  Dims dims = op.dims();
  for (const int axis : ReducedAxes(op)) dims[axis] = 1;
  Order kept = IdentityAxes(op.rank());
  for (const int axis : DroppedAxes(op)) std::erase(kept, axis);
  return {Permuted(dims, kept)};
}

void LowerMean(const Lowering& op) {
  op.SetOut(Mean(op, op.In(), ReducedAxes(op)).Reshaped(op.out_dims()));
}

void ReorderMean(const Order& order, Graph* graph, Node* node) {
  const Dims axes = PlacesOf(ReducedAxes({*graph, *node}), order);
  if (!axes.empty()) SetIntsOrInput("axes", 1, 18, axes, graph, node);
}

Shapes InferByChannel(const Op& op) {
  CheckHasChannels(op);
  const Dims channels{op.dims()[1]};
  for (int index = 1; index < op.input_count(); ++index) {
    PADDLE_ENFORCE(
        op.dims(index) == channels,
        errors::InvalidArgument("'%s' has shape %s, but there are %d channels",
                                op.input(index).name, ToString(op.dims(index)), channels[0]));
  }
  return {op.dims(), channels, channels};
}

View ByChannel(const Lowering& op, int index) {
  Dims dims(op.rank(), 1);
  dims[1] = op.dims()[1];
  return op.In(index).Reshaped(dims);
}

// (x - mean) * scale / sqrt(variance + epsilon) + bias, in one pass over x. No mean stands for 0.
void Normalize(const Lowering& op, const View& x, const View& mean, const View& variance) {
  const View epsilon = op.program().AddScalar(op.Float("epsilon", kDefaultEpsilon));
  const View deviation = op.Elementwise({"sqrt", {op.Elementwise({"add", {variance, epsilon}})}});
  const View scale = op.Elementwise({"divide", {ByChannel(op, 1), deviation}});
  View shift = ByChannel(op, 2);
  if (mean)
    shift = op.Elementwise({"subtract", {shift, op.Elementwise({"multiply", {mean, scale}})}});
  const Activation& activation = op.node().activation;
  op.SetOut(
      op.Elementwise({"affine", {x, scale, shift}, {activation}, true, Describe(activation)}));
}

// By the statistics of the input itself over `axes`, which are returned.
std::pair<View, View> Standardize(const Lowering& op, const std::vector<int>& axes) {
  const View mean = Mean(op, op.In(), axes);
  const View centred = op.Elementwise({"subtract", {op.In(), mean}});
  const View variance = axes.empty() ? centred : Mean(op, centred, axes, true);
  Normalize(op, centred, {}, variance);
  return {mean, variance};
}

void LowerInstanceNorm(const Lowering& op) { Standardize(op, AxesFrom(2, op.rank())); }

std::vector<DataType> CheckBatchNorm(const Op& op) {
  PADDLE_ENFORCE(op.Int("training_mode", 0) != 0 || !(op.HasOutput(1) || op.HasOutput(2)),
                 errors::Unimplemented("its running statistics need training_mode=1"));
  return {DataType::FLOAT32, DataType::FLOAT32, DataType::FLOAT32};
}

void LowerBatchNorm(const Lowering& op) {
  if (op.Int("training_mode", 0) == 0) {
    return Normalize(op, op.In(), ByChannel(op, 3), ByChannel(op, 4));
  }
  std::vector<int> axes = IdentityAxes(op.rank());
  std::erase(axes, 1);
  const auto [mean, variance] = Standardize(op, axes);
  const float momentum = op.Float("momentum", 0.9F);
  for (const int index : {1, 2}) {
    const View kept =
        op.Elementwise({"multiply", {ByChannel(op, index + 2), op.program().AddScalar(momentum)}});
    const View running =
        op.Elementwise({"affine",
                        {index == 1 ? mean : variance, op.program().AddScalar(1 - momentum), kept},
                        {Activation()}});
    op.SetOut(index, running.Reshaped({op.dims()[1]}));
  }
}

Shapes InferLayerNorm(const Op& op) {
  Dims statistics = op.dims();
  std::fill(statistics.begin() + CheckAxis(op.Int("axis", -1), op.rank()), statistics.end(), 1);
  return {op.dims(), statistics, statistics};
}

void LowerLayerNorm(const Lowering& op) {
  ProgramBuilder& program = op.program();
  const int axis = CheckAxis(op.Int("axis", -1), op.rank());
  const Dims matrix{Product(op.dims(), 0, axis), Product(op.dims(), axis, op.rank())};
  const Dims row(op.dims().begin() + axis, op.dims().end());
  // The kernel takes a scale and a bias that are the same for every row.
  const bool fused = op.rank(1) <= Rank(row) && (!op.HasInput(2) || op.rank(2) <= Rank(row));
  const auto as_row = [&](int index, float neutral) {
    const View view = fused && op.HasInput(index) ? op.In(index) : program.AddScalar(neutral);
    return program.Reshape(view.Broadcast(row), {matrix[1]});
  };
  std::vector<View> outputs{program.Allocate(DataType::FLOAT32, matrix), {}, {}};
  for (const int index : {1, 2}) {
    if (!op.HasOutput(index)) continue;
    outputs[index] = program.Allocate(DataType::FLOAT32, op.out_dims(index));
    op.SetOut(index, outputs[index]);
  }
  program.Emit({"layer_norm",
                {program.Dense(op.In()).Reshaped(matrix), as_row(1, 1), as_row(2, 0)},
                {op.Float("epsilon", kDefaultEpsilon)},
                matrix[0] > 1},
               outputs);
  View result = outputs[0].Reshaped(op.dims());
  if (!fused) {
    const View bias = op.HasInput(2) ? op.In(2) : program.AddScalar(0);
    result = op.Elementwise({"affine",
                             {result, op.In(1).Broadcast(op.dims()), bias.Broadcast(op.dims())},
                             {Activation()}});
  }
  op.SetOut(result);
}

// Before opset 13 it spans all axes from `axis` on.
void LowerSoftmax(const Lowering& op) {
  const bool flattens = op.opset() < 13;
  const int axis = CheckAxis(op.Int("axis", flattens ? 1 : -1), op.rank());
  const std::vector<int> axes = flattens ? AxesFrom(axis, op.rank()) : std::vector{axis};
  Order order = op.order();
  const auto spanned = std::ranges::stable_partition(
      order, [&](int other) { return !std::ranges::contains(axes, other); });
  const View x = op.program().Dense(op.In().Permuted(order));
  const int first = static_cast<int>(spanned.begin() - order.begin());
  const Dims matrix{Product(x.dims, 0, first), Product(x.dims, first, op.rank())};
  const View result = op.program().Compute({"softmax", {x.Reshaped(matrix)}, {}, true}, matrix);
  op.SetOut(result.Reshaped(x.dims).Unpermuted(order));
}

void ReorderSoftmax(const Order& order, Graph* graph, Node* node) {
  PADDLE_ENFORCE_GE(graph->opset, 13, errors::Unimplemented("it flattens its input"));
  ReorderAxis(order, -1, *graph, node);
}

using enum LayoutRule;

constexpr OpInfo kOps[] = {
    {"ReduceMean",
     {1, 2},
     Types::kFloat,
     kKeepsAxes,
     InferMean,
     LowerMean,
     "",
     "axes keepdims=0|1 noop_with_empty_axes=0|1",
     0b10,
     nullptr,
     ReorderMean},
    {"GlobalAveragePool", {1, 1}, Types::kFloat, kKeepsAxes, InferMean, LowerMean},
    {"BatchNormalization",
     {5, 5, 3},
     Types::kFloat,
     kKeepsAxes,
     InferByChannel,
     LowerBatchNorm,
     "affine",
     "epsilon momentum is_test spatial=1 training_mode=0|1",
     0,
     CheckBatchNorm},
    {"InstanceNormalization",
     {3, 3},
     Types::kFloat,
     kKeepsAxes,
     InferByChannel,
     LowerInstanceNorm,
     "affine",
     "epsilon"},
    {"LayerNormalization",
     {2, 3, 3},
     Types::kFloat,
     kAsWritten,
     InferLayerNorm,
     LowerLayerNorm,
     "",
     "axis epsilon stash_type=1"},
    {"Softmax",
     {1, 1},
     Types::kFloat,
     kKeepsAxes,
     SameShape,
     LowerSoftmax,
     "",
     "axis",
     0,
     nullptr,
     ReorderSoftmax},
};

}  // namespace

std::span<const OpInfo> NormalizationOps() { return kOps; }

std::vector<int> DroppedAxes(const Op& op) {
  const bool drops = op.node().op == "ReduceMean" && op.Int("keepdims", 1) == 0;
  return drops ? ReducedAxes(op) : std::vector<int>();
}

}  // namespace phi::inline v1::graph
