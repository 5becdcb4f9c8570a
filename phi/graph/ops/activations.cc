// Functions of one element.

#include <limits>

#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

std::optional<float> Bound(const Op& clip, const char* name, int index, float fallback) {
  return clip.HasInput(index) ? ScalarOf(clip.input(index)) : clip.Float(name, fallback);
}

void LowerPlain(const Lowering& op) {
  op.SetOut(op.Elementwise({InfoOf(op.node()).kernel, {op.In()}}));
}

void LowerActivation(const Lowering& op) {
  const auto [kind, alpha, beta] = ActivationOf(op).value();
  Call call{InfoOf(op.node()).kernel, {op.In()}};
  if (kind == Activation::kSilu) call.kernel = "silu";
  if (kind == Activation::kHardSwish) call.kernel = "hardswish";
  if (kind == Activation::kLeakyRelu) call.attributes = {alpha};
  if (kind == Activation::kClip || kind == Activation::kHardSigmoid)
    call.attributes = {alpha, beta};
  if (kind == Activation::kGelu || kind == Activation::kGeluTanh) {
    call.kernel = "gelu";
    call.attributes = {kind == Activation::kGeluTanh};
  }
  op.SetOut(op.Elementwise(std::move(call)));
}

Shapes InferClip(const Op& op) {
  for (const int index : {1, 2}) {
    PADDLE_ENFORCE(!op.HasInput(index) || Product(op.dims(index)) == 1,
                   errors::InvalidArgument("a bound has shape %s, but must be a scalar",
                                           ToString(op.dims(index))));
  }
  return SameShape(op);
}

void LowerClip(const Lowering& op) {
  if (ActivationOf(op)) return LowerActivation(op);
  View result = op.In();
  const auto apply = [&](const char* kernel, const char* name, int index) {
    if (!op.HasInput(index) && !op.Has(name)) return;
    const View bound = op.HasInput(index) ? op.In(index) : op.program().AddScalar(op.Float(name));
    result = op.Elementwise({kernel, {result, op.Cast(bound.Reshaped({}), result.dtype)}});
  };
  apply("maximum", "min", 1);
  apply("minimum", "max", 2);
  op.SetOut(result);
}

void LowerNeg(const Lowering& op) {
  if (op.input(0).dtype == DataType::FLOAT32) return LowerPlain(op);
  const View minus_one = op.Cast(op.program().AddScalar(-1), op.input(0).dtype);
  op.SetOut(op.Elementwise({"multiply", {op.In(), minus_one}}));
}

void RefuseTraining(const Op& op) {
  PADDLE_ENFORCE(!op.HasInput(2) || op.InputNumbers(2) == std::vector<double>{0},
                 errors::Unimplemented("training_mode is set, but only inference is supported"));
}

std::vector<DataType> CheckDropout(const Op& op) {
  if (op.HasInput(2) && op.input(2).constant != nullptr) RefuseTraining(op);
  return {op.input(0).dtype, op.opset() < 10 ? op.input(0).dtype : DataType::BOOL};
}

void LowerDropout(const Lowering& op) {
  RefuseTraining(op);
  op.SetOut(op.In());
  if (!op.HasOutput(1)) return;
  op.SetOut(1, op.Cast(op.program().AddScalar(1), op.output(1).dtype).Broadcast(op.dims()));
}

constexpr OpInfo Unary(std::string_view name, std::string_view kernel,
                       void (*lower)(const Lowering&), std::string_view attributes = {},
                       Types types = Types::kFloat) {
  return {name, {1, 1},  types,   LayoutRule::kKeepsAxes, SameShape, lower, kernel, attributes,
          0,    nullptr, KeepNode};
}

constexpr OpInfo kOps[] = {
    Unary("Sqrt", "sqrt", LowerPlain),
    Unary("Erf", "erf", LowerPlain),
    Unary("Exp", "exp", LowerPlain),
    Unary("Ceil", "ceil", LowerPlain),
    Unary("Floor", "floor", LowerPlain),
    Unary("Neg", "negative", LowerNeg, "", Types::kNumber),
    Unary("Relu", "relu", LowerPlain),
    Unary("Sigmoid", "sigmoid", LowerPlain),
    Unary("Tanh", "tanh", LowerPlain),
    Unary("HardSwish", "hardswish", LowerPlain),
    Unary("LeakyRelu", "leaky_relu", LowerActivation, "alpha"),
    Unary("HardSigmoid", "hardsigmoid", LowerActivation, "alpha beta"),
    Unary("Gelu", "gelu", LowerActivation, "approximate=none|tanh"),
    Unary(kActivation, "", LowerActivation),
    Unary("Identity", "", PassThrough, "", Types::kAny),
    {"Clip",
     {1, 3},
     Types::kNumber,
     LayoutRule::kKeepsAxes,
     InferClip,
     LowerClip,
     "clip",
     "min max",
     0,
     nullptr,
     KeepNode},
    {"Dropout",
     {1, 3, 2},
     Types::kAny,
     LayoutRule::kKeepsAxes,
     SameShape,
     LowerDropout,
     "",
     "ratio seed is_test",
     0b100,
     CheckDropout,
     KeepNode},
};

}  // namespace

std::span<const OpInfo> ActivationOps() { return kOps; }

std::optional<Activation> ActivationOf(const Op& op) {
  const std::string& name = op.node().op;
  if (!op.HasInput(0) || op.input(0).dtype != DataType::FLOAT32) return {};
  if (name == kActivation) return op.node().activation;
  if (name == "Relu") return Activation{Activation::kRelu};
  if (name == "Sigmoid") return Activation{Activation::kSigmoid};
  if (name == "Tanh") return Activation{Activation::kTanh};
  if (name == "HardSwish") return Activation{Activation::kHardSwish};
  if (name == "LeakyRelu") return Activation{Activation::kLeakyRelu, op.Float("alpha", 0.01F)};
  if (name == "HardSigmoid") {
    return Activation{Activation::kHardSigmoid, op.Float("alpha", 0.2F), op.Float("beta", 0.5F)};
  }
  if (name == "Gelu") {
    return Activation{op.String("approximate", "none") == "tanh" ? Activation::kGeluTanh
                                                                 : Activation::kGelu};
  }
  if (name == "Clip") {
    const std::optional<float> low = Bound(op, "min", 1, std::numeric_limits<float>::lowest());
    const std::optional<float> high = Bound(op, "max", 2, std::numeric_limits<float>::max());
    if (low && high && *low <= *high) return Activation{Activation::kClip, *low, *high};
  }
  return {};
}

}  // namespace phi::inline v1::graph
