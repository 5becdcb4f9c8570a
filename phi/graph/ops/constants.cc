// Operators that make tensors from attributes and shapes, and casts.

#include <algorithm>
#include <cmath>

#include "phi/core/integer_math.h"
#include "phi/core/kernel_factory.h"
#include "phi/graph/ops/element_types.h"
#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

std::vector<DataType> CheckConstant(const Op& op) { return {ValueOfConstant(op)->dtype()}; }
Shapes InferConstant(const Op& op) { return {vectorize(ValueOfConstant(op)->dims())}; }
void LowerConstant(const Lowering& op) { op.SetOut(op.program().AddConstant(ValueOfConstant(op))); }

Constant FillOf(const Op& op) {
  Constant fill = op.Has("value") ? op.Tensor("value") : MakeConstant<float>({}, {0});
  PADDLE_ENFORCE_EQ(fill->numel(), 1, errors::InvalidArgument("'value' must have one element"));
  return fill;
}

std::vector<DataType> CheckFill(const Op& op) { return {FillOf(op)->dtype()}; }
Shapes InferFill(const Op& op) { return {op.InputInts(0)}; }
void LowerFill(const Lowering& op) {
  op.SetOut(op.program().AddConstant(FillOf(op)).Reshaped({}).Broadcast(op.out_dims()));
}

Dims ExtentsOf(const Op& op) {
  const auto bound = [&](const char* name, int64_t fallback) {
    const int64_t axis = op.Int(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + op.rank() : axis, 0, op.rank());
  };
  const int64_t start = bound("start", 0);
  return {op.dims().begin() + start, op.dims().begin() + std::max(start, bound("end", op.rank()))};
}

std::vector<DataType> CheckShape(const Op& /*op*/) { return {DataType::INT64}; }
Shapes InferShape(const Op& op) { return {Dims{Rank(ExtentsOf(op))}}; }
void LowerShape(const Lowering& op) {
  op.SetOut(op.program().AddConstant(MakeConstant(op.out_dims(), ExtentsOf(op))));
}

bool HoldsIntegers(const Op& op) {
  return op.input(0).dtype == DataType::INT32 || op.input(0).dtype == DataType::INT64;
}

Shapes InferRange(const Op& op) {
  for (const int index : {0, 1, 2}) {
    PADDLE_ENFORCE_EQ(Product(op.dims(index)), 1,
                      errors::InvalidArgument("'%s' must be a scalar", op.input(index).name));
  }
  const double delta = op.InputNumbers(2)[0];
  const double length =
      HoldsIntegers(op)
          ? static_cast<double>(static_cast<__int128>(op.InputInts(1)[0]) - op.InputInts(0)[0])
          : op.InputNumbers(1)[0] - op.InputNumbers(0)[0];
  const double count = std::ceil(length / delta);
  PADDLE_ENFORCE(delta != 0 && count < 0x1p53,
                 errors::InvalidArgument("steps of %s never cover %s", delta, length));
  return {Dims{static_cast<int64_t>(std::max(count, 0.0))}};
}

template <typename T, typename Arithmetic>
Constant Progression(ProgramBuilder* program, int64_t count, T start, T delta) {
  const std::shared_ptr<DenseTensor> tensor = program->NewTable(kDataTypeOf<T>, {count});
  T* values = tensor->data<T>();
  for (int64_t at = 0; at < count; ++at) {
    values[at] = static_cast<T>(start + static_cast<Arithmetic>(at) * delta);
  }
  return tensor;
}

void LowerRange(const Lowering& op) {
  const int64_t count = op.out_dims()[0];
  const Constant values =
      HoldsIntegers(op) ? Progression<int64_t, __int128>(&op.program(), count, op.InputInts(0)[0],
                                                         op.InputInts(2)[0])
                        : Progression<double, double>(&op.program(), count, op.InputNumbers(0)[0],
                                                      op.InputNumbers(2)[0]);
  op.SetOut(op.Cast(op.program().AddConstant(values), op.output().dtype));
}

std::vector<DataType> CheckCast(const Op& op) {
  const DataType dtype = op.HasInput(1) ? op.input(1).dtype : ElementType(op.Int("to"));
  const KernelKey key(Backend::CPU, DataLayout::ALL_LAYOUT, dtype);
  PADDLE_ENFORCE(KernelFactory::Instance().HasKernel("cast", key),
                 errors::Unimplemented("a cast to %s is not supported",
                                       dtype != DataType::UNDEFINED
                                           ? Format("%s", dtype)
                                           : Format("ONNX type %d", op.Int("to", 0))));
  return {dtype};
}

void LowerCast(const Lowering& op) { op.SetOut(op.Cast(op.In(), op.output().dtype)); }

using enum LayoutRule;

// `saturate` and `round_mode` concern only the 8-bit floats, which CheckCast refuses.
constexpr OpInfo kOps[] = {
    {"Constant",
     {0, 0},
     Types::kAny,
     kAsWritten,
     InferConstant,
     LowerConstant,
     "",
     "value value_int value_ints value_float value_floats",
     0,
     CheckConstant},
    {"ConstantOfShape",
     {1, 1},
     Types::kNumber,
     kAsWritten,
     InferFill,
     LowerFill,
     "",
     "value",
     0b1,
     CheckFill},
    {"Shape",
     {1, 1},
     Types::kAny,
     kAsWritten,
     InferShape,
     LowerShape,
     "",
     "start end",
     0,
     CheckShape},
    {"Range", {3, 3}, Types::kNumber, kAsWritten, InferRange, LowerRange, "", "", 0b111},
    {"Cast",
     {1, 1},
     Types::kCastable,
     kKeepsAxes,
     SameShape,
     LowerCast,
     "",
     "to saturate round_mode",
     0,
     CheckCast,
     KeepNode},
    {"CastLike",
     {2, 2},
     Types::kCastable,
     kKeepsAxes,
     SameShape,
     LowerCast,
     "",
     "saturate round_mode",
     0,
     CheckCast,
     KeepNode},
};

}  // namespace

std::span<const OpInfo> ConstantOps() { return kOps; }

Constant ValueOfConstant(const Op& op) {
  PADDLE_ENFORCE_EQ(op.node().attributes.size(), 1U,
                    errors::InvalidArgument("it must have exactly one value"));
  if (op.Has("value_int")) return MakeConstant<int64_t>({}, {op.Int("value_int")});
  if (op.Has("value_float")) return MakeConstant<float>({}, {op.Float("value_float")});
  if (op.Has("value_ints"))
    return MakeConstant({Rank(op.Ints("value_ints"))}, op.Ints("value_ints"));
  if (!op.Has("value_floats")) return op.Tensor("value");
  const std::vector<float> values = op.Floats("value_floats");
  return MakeConstant({std::ssize(values)}, values);
}

}  // namespace phi::inline v1::graph
