// Operators whose inputs broadcast against each other.

#include "phi/graph/ops/op_table.h"
#include "phi/kernels/elementwise_kernel.h"

namespace phi::inline v1::graph {
namespace {

Shapes InferBroadcast(const Op& op) {
  Dims dims;
  for (int index = 0; index < op.input_count(); ++index) {
    dims = BroadcastDims(dims, BroadcastingDims(op, index));
  }
  return {dims};
}

std::vector<DataType> CheckSameTypes(const Op& op) {
  const DataType dtype = op.input(0).dtype;
  for (int index = 1; index < op.input_count(); ++index) {
    PADDLE_ENFORCE_EQ(
        op.input(index).dtype, dtype,
        errors::InvalidType("the inputs hold %s and %s", dtype, op.input(index).dtype));
  }
  return {dtype};
}

View Operand(const Lowering& op, int index) {
  return op.In(index).Reshaped(BroadcastingDims(op, index));
}

template <BinaryOp kOp>
void LowerChain(const Lowering& op) {
  const Activation& activation = op.node().activation;
  View result = op.In();
  for (int index = 1; index < op.input_count(); ++index) {
    Call call{InfoOf(op.node()).kernel, {result, Operand(op, index)}};
    if (activation.kind != Activation::kNone && index + 1 == op.input_count()) {
      call.detail = std::string(call.kernel) + Describe(activation);
      call.kernel = "fused_elementwise";
      call.attributes = {kOp, activation};
    }
    result = op.Elementwise(std::move(call));
  }
  op.SetOut(result);
}

void LowerPow(const Lowering& op) {
  const View base = op.In();
  const View exponent = Operand(op, 1);
  if (ScalarOf(op.input(1)) == 2.0F && !IsReplaced(FindKernel("elementwise_pow", base.dtype))) {
    return op.SetOut(op.Elementwise({"multiply", {base, base}}));
  }
  const DataType common = base.dtype == exponent.dtype ? base.dtype : DataType::FLOAT64;
  const View power =
      op.Elementwise({"elementwise_pow", {op.Cast(base, common), op.Cast(exponent, common)}});
  op.SetOut(op.Cast(power, base.dtype));
}

constexpr OpInfo Binary(std::string_view name, std::string_view kernel,
                        void (*lower)(const Lowering&), Types types = Types::kNumber) {
  return {name,
          {2, 2},
          types,
          LayoutRule::kElementwise,
          InferBroadcast,
          lower,
          kernel,
          "axis broadcast",
          0,
          name == "Pow" ? nullptr : CheckSameTypes};
}

constexpr OpInfo kOps[] = {
    Binary("Add", "add", LowerChain<BinaryOp::kAdd>),
    Binary("Sub", "subtract", LowerChain<BinaryOp::kSubtract>),
    Binary("Mul", "multiply", LowerChain<BinaryOp::kMultiply>),
    Binary("Div", "divide", LowerChain<BinaryOp::kDivide>),
    Binary("PRelu", "prelu", LowerChain<BinaryOp::kPRelu>, Types::kFloat),
    Binary("Pow", "elementwise_pow", LowerPow),
    {"Sum",
     {1, kMany},
     Types::kNumber,
     LayoutRule::kElementwise,
     InferBroadcast,
     LowerChain<BinaryOp::kAdd>,
     "add",
     "",
     0,
     CheckSameTypes},
};

}  // namespace

std::span<const OpInfo> ArithmeticOps() { return kOps; }

Dims BroadcastingDims(const Op& op, int index) {
  Dims dims = op.dims(index);
  const bool by_channel = op.opset() < 7 && op.node().op == "PRelu" && Rank(dims) == 1;
  if (index != 1 || !(op.Has("axis") || (by_channel && op.rank() > 2))) return dims;
  const int after = op.rank() - CheckAxis(op.Int("axis", 1), op.rank()) - Rank(dims);
  PADDLE_ENFORCE_GE(after, 0,
                    errors::InvalidArgument("shape %s does not fit into %s at axis %d",
                                            ToString(dims), ToString(op.dims()), op.Int("axis")));
  dims.insert(dims.end(), after, 1);
  return dims;
}

}  // namespace phi::inline v1::graph
