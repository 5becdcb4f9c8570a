#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

// What is added before each axis, then after each. Negative amounts crop.
Dims PadsOf(const Op& op) {
  const std::vector<int> axes =
      op.HasInput(3) ? CheckAxes(op.InputInts(3), op.rank()) : IdentityAxes(op.rank());
  const Dims given = op.IntsOrInput("pads", 1).value_or(Dims());
  PADDLE_ENFORCE_EQ(
      given.size(), 2 * axes.size(),
      errors::InvalidArgument("pads has %d values for %d axes", given.size(), axes.size()));
  Dims pads(2 * static_cast<size_t>(op.rank()));
  for (size_t index = 0; index < axes.size(); ++index) {
    pads[axes[index]] = given[index];
    pads[op.rank() + axes[index]] = given[axes.size() + index];
  }
  return pads;
}

Shapes InferPad(const Op& op) {
  const Dims pads = PadsOf(op);
  Dims dims = op.dims();
  for (int axis = 0; axis < op.rank(); ++axis) {
    const int64_t before = pads[axis];
    const int64_t after = pads[op.rank() + axis];
    const int64_t kept = CheckedAdd(dims[axis] + std::min<int64_t>(before, 0),
                                    std::min<int64_t>(after, 0), "the cropped extent");
    dims[axis] = CheckedAdd(CheckedAdd(dims[axis], before, "pads"), after, "pads");
    const bool repeats = dims[axis] > 0 && op.String("mode", "constant") != "constant";
    PADDLE_ENFORCE_GE(kept, repeats ? 1 : 0,
                      errors::InvalidArgument("pads %s leave nothing of axis %d of shape %s",
                                              ToString(pads), axis, ToString(op.dims())));
  }
  PADDLE_ENFORCE(!op.HasInput(2) || Product(op.dims(2)) == 1,
                 errors::InvalidArgument("the constant value must be a scalar"));
  return {dims};
}

View FillOf(const Lowering& op) {
  if (op.HasInput(2)) return op.Cast(op.In(2).Reshaped({}), op.output().dtype);
  if (op.Has("value")) return op.Cast(op.program().AddScalar(op.Float("value")), op.output().dtype);
  constexpr complex128 kZeros;
  return op.program().AddConstant(MakeConstant(op.output().dtype, {}, &kZeros));
}

View PadWithConstant(const Lowering& op, const View& x, const Dims& before) {
  const View result = op.program().Allocate(x.dtype, op.out_dims(), op.order());
  const View fill = FillOf(op);
  View inside = result;
  for (const int axis : op.order()) {
    const int64_t end = before[axis] + x.dims[axis];
    for (const View& border : {inside.Sliced(axis, 0, before[axis]),
                               inside.Sliced(axis, end, result.dims[axis] - end)}) {
      op.program().Move(fill.Broadcast(border.dims), border);
    }
    inside = inside.Sliced(axis, before[axis], x.dims[axis]);
  }
  op.program().Move(x, inside);
  return result;
}

int64_t SourceIndex(const std::string& mode, int64_t index, int64_t extent) {
  if (mode == "edge" || extent == 1) return std::clamp<int64_t>(index, 0, extent - 1);
  const int64_t period = mode == "wrap" ? extent : 2 * extent - 2;
  const int64_t phase = (index % period + period) % period;
  return phase < extent ? phase : period - phase;
}

View PadWithInput(const Lowering& op, const View& x, const Dims& before) {
  const std::string mode = op.String("mode");
  View result = x.Permuted(op.order());
  for (int place = op.rank() - 1; place >= 0; --place) {
    const int axis = op.order()[place];
    Dims dims = result.dims;
    dims[place] = op.out_dims()[axis];
    if (dims == result.dims) continue;
    const std::shared_ptr<DenseTensor> indices =
        op.program().NewTable(DataType::INT64, {dims[place]});
    for (int64_t at = 0; at < dims[place]; ++at) {
      indices->data<int64_t>()[at] = SourceIndex(mode, at - before[axis], x.dims[axis]);
    }
    result = op.program().Compute({"gather", {result, op.program().AddConstant(indices)}, {place}},
                                  dims);
  }
  return result.Unpermuted(op.order());
}

void LowerPad(const Lowering& op) {
  Dims pads = PadsOf(op);
  View x = op.In();
  for (int axis = 0; axis < op.rank(); ++axis) {
    const int64_t start = std::max<int64_t>(-pads[axis], 0);
    x = x.Sliced(axis, start, x.dims[axis] - start + std::min<int64_t>(pads[op.rank() + axis], 0));
    pads[axis] += start;
  }
  if (x.dims == op.out_dims()) return op.SetOut(x);
  const bool constant = op.String("mode", "constant") == "constant";
  op.SetOut(constant ? PadWithConstant(op, x, pads) : PadWithInput(op, x, pads));
}

void ReorderPad(const Order& order, Graph* graph, Node* node) {
  const Dims pads = PadsOf({*graph, *node});
  Dims reordered = Permuted(pads, order);
  for (const int axis : order) reordered.push_back(pads[order.size() + axis]);
  if (node->inputs.size() > 3) node->inputs.resize(node->inputs[2] == kNoValue ? 2 : 3);
  SetIntsOrInput("pads", 1, 11, reordered, graph, node);
}

constexpr OpInfo kOps[] = {
    {"Pad",
     {1, 4},
     Types::kAny,
     LayoutRule::kKeepsAxes,
     InferPad,
     LowerPad,
     "",
     "pads value mode=constant|edge|reflect|wrap",
     0b1010,
     nullptr,
     ReorderPad},
};

}  // namespace

std::span<const OpInfo> PadOps() { return kOps; }

}  // namespace phi::inline v1::graph
