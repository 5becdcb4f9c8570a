// Matrix products.

#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

Order LastTwoSwapped(int rank) {
  Order order = IdentityAxes(rank);
  std::swap(order[rank - 1], order[rank - 2]);
  return order;
}

// Of stacks of matrices, whose leading axes broadcast.
Dims ProductDims(const Dims& a, const Dims& b) {
  PADDLE_ENFORCE_EQ(
      a.back(), b.end()[-2],
      errors::InvalidArgument("shapes %s and %s cannot be multiplied", ToString(a), ToString(b)));
  Dims dims = BroadcastDims({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2});
  dims.insert(dims.end(), {a.end()[-2], b.back()});
  return dims;
}

View Multiply(ProgramBuilder* program, const View& a, const View& b) {
  const Dims dims = ProductDims(a.dims, b.dims);
  Call call{"matmul", {}};
  call.element_cost = a.dims.back() * Budget::kOperation;
  for (const View& operand : {a, b}) {
    Dims aligned = operand.dims;
    aligned.insert(aligned.begin(), dims.size() - aligned.size(), 1);
    const View matrices = operand.Reshaped(aligned);
    // The kernel reads transposed matrices as they lie.
    const View swapped = matrices.Permuted(LastTwoSwapped(Rank(dims)));
    const bool transposed = !matrices.is_dense() && swapped.is_dense();
    call.inputs.push_back(transposed ? swapped : matrices);
    call.attributes.emplace_back(transposed);
  }
  return program->Compute(std::move(call), dims);
}

// A Gemm may ask for an operand to be transposed.
Order OperandOrder(const Op& op, int index) {
  const bool transposed = op.rank(index) > 1 && op.Int(index == 0 ? "transA" : "transB", 0) != 0;
  return transposed ? LastTwoSwapped(op.rank(index)) : IdentityAxes(op.rank(index));
}

// A vector is a row on the left, and a column on the right.
Dims AsMatrices(const Op& op, int index) {
  Dims dims = Permuted(op.dims(index), OperandOrder(op, index));
  PADDLE_ENFORCE(!dims.empty(), errors::InvalidArgument("'%s' is a scalar", op.input(index).name));
  if (dims.size() == 1) dims.insert(dims.begin() + index, 1);
  return dims;
}

Shapes InferMatMul(const Op& op) {
  Dims dims = ProductDims(AsMatrices(op, 0), AsMatrices(op, 1));
  if (op.rank(0) == 1) dims.erase(dims.end() - 2);
  if (op.rank(1) == 1) dims.pop_back();
  return {dims};
}

View ProductOf(const Lowering& op) {
  const auto operand = [&](int index) {
    return op.In(index).Permuted(OperandOrder(op, index)).Reshaped(AsMatrices(op, index));
  };
  return Multiply(&op.program(), operand(0), operand(1)).Reshaped(op.out_dims());
}

void LowerMatMul(const Lowering& op) { op.SetOut(ProductOf(op)); }

void CheckMatrix(const Op& op, int index) {
  PADDLE_ENFORCE_EQ(op.rank(index), 2,
                    errors::InvalidArgument("'%s' has shape %s, but must be a matrix",
                                            op.input(index).name, ToString(op.dims(index))));
}

Shapes InferGemm(const Op& op) {
  if (TakesOnlyAMatrix(op)) CheckMatrix(op, 0);
  CheckMatrix(op, 1);
  return InferMatMul(op);
}

void LowerGemm(const Lowering& op) {
  const auto scaled = [&](const View& view, const char* name) {
    const float factor = op.Float(name, 1.0F);
    return factor == 1 ? view
                       : op.Elementwise({"multiply", {view, op.program().AddScalar(factor)}});
  };
  View result = scaled(ProductOf(op), "alpha");
  if (op.HasInput(2) && op.Float("beta", 1.0F) != 0) {
    result = op.Elementwise({"add", {result, scaled(op.In(2).Broadcast(result.dims), "beta")}});
  }
  op.SetOut(result);
}

Shapes InferLinear(const Op& op) {
  const Dims weights{op.dims(1)[1], op.dims(1)[0]};
  if (TakesOnlyAMatrix(op)) CheckMatrix(op, 0);
  Dims dims = op.dims();
  ProductDims(AsMatrices(op, 0), weights);
  dims.back() = weights[1];
  return {dims};
}

// With constant weights a product is a pointwise convolution, which packs them and fuses the rest.
void LowerLinear(const Lowering& op) {
  const int64_t rows = Product(op.dims(), 0, op.rank() - 1);
  const auto as_rows = [&](const View& view) {
    return view ? op.program().Dense(view).Reshaped({1, rows, view.dims.back()}) : view;
  };
  if (rows == 0) return op.SetOut(op.program().Allocate(DataType::FLOAT32, op.out_dims()));
  const Convolution convolution{as_rows(op.In()),
                                op.In(1),
                                {op.dims(1)[0], op.dims(1)[1], 1},
                                op.In(2),
                                as_rows(op.ResidualIn()),
                                {.layout = DataLayout::NHWC,
                                 .activation = op.node().activation,
                                 .residual = op.node().residual}};
  op.SetOut(op.state().convolutions.Emit(&op.program(), convolution).Reshaped(op.out_dims()));
}

constexpr OpInfo kOps[] = {
    {"MatMul", {2, 2}, Types::kFloat, LayoutRule::kAsWritten, InferMatMul, LowerMatMul, "matmul"},
    {"Gemm",
     {2, 3},
     Types::kFloat,
     LayoutRule::kAsWritten,
     InferGemm,
     LowerGemm,
     "matmul",
     "alpha beta transA transB broadcast"},
    {kLinear, {2, 3}, Types::kFloat, LayoutRule::kAsWritten, InferLinear, LowerLinear},
};

}  // namespace

bool TakesOnlyAMatrix(const Op& op) {
  return op.opset() < 29 && (op.node().op == "Gemm" || op.node().written_op == "Gemm");
}

std::span<const OpInfo> MatrixOps() { return kOps; }

}  // namespace phi::inline v1::graph
