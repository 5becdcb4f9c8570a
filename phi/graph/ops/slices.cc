// Operators that cut tensors apart along axes, or join them.

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

struct Cut {
  int axis;
  int64_t start;
  int64_t count;
  int64_t step;
};

std::vector<int> SlicedAxes(const Op& op) {
  if (const std::optional<Dims> axes = op.IntsOrInput("axes", 3))
    return CheckAxes(*axes, op.rank());
  const int count = Rank(op.IntsOrInput("starts", 1).value_or(Dims()));
  PADDLE_ENFORCE_LE(count, op.rank(),
                    errors::InvalidArgument("there are %d starts for rank %d", count, op.rank()));
  return IdentityAxes(count);
}

std::vector<Cut> CutsOf(const Op& op) {
  const std::vector<int> axes = SlicedAxes(op);
  const std::optional<Dims> starts = op.IntsOrInput("starts", 1);
  const std::optional<Dims> ends = op.IntsOrInput("ends", 2);
  const Dims steps = op.HasInput(4) ? op.InputInts(4) : Dims(axes.size(), 1);
  PADDLE_ENFORCE(starts && ends && starts->size() == axes.size() && ends->size() == axes.size() &&
                     steps.size() == axes.size(),
                 errors::InvalidArgument("starts, ends, axes and steps differ in length"));
  std::vector<Cut> cuts;
  for (size_t index = 0; index < axes.size(); ++index) {
    const int64_t extent = op.dims()[axes[index]];
    const int64_t step = std::clamp(steps[index], -extent - 1, extent + 1);
    PADDLE_ENFORCE_NE(step, 0, errors::InvalidArgument("a step is 0"));
    const auto clamped = [&](int64_t at, int64_t low) {
      return std::min(std::max(at < 0 ? at + extent : at, low), step > 0 ? extent : extent - 1);
    };
    const int64_t start = clamped((*starts)[index], 0);
    const int64_t end = clamped((*ends)[index], step > 0 ? 0 : -1);
    const int64_t length = std::max<int64_t>(step > 0 ? end - start : start - end, 0);
    cuts.push_back({axes[index], start, CeilDiv(length, std::abs(step)), step});
  }
  return cuts;
}

Shapes InferSlice(const Op& op) {
  Dims dims = op.dims();
  for (const Cut& cut : CutsOf(op)) dims[cut.axis] = cut.count;
  return {dims};
}

void LowerSlice(const Lowering& op) {
  View view = op.In();
  for (const Cut& cut : CutsOf(op)) view = view.Sliced(cut.axis, cut.start, cut.count, cut.step);
  op.SetOut(view);
}

void ReorderSlice(const Order& order, Graph* graph, Node* node) {
  // The new axes must have the dtype of the starts.
  const Op op(*graph, *node);
  Dims axes = PlacesOf(SlicedAxes(op), order);
  const bool narrow = op.HasInput(1) && op.input(1).dtype != DataType::INT64;
  PADDLE_ENFORCE(!narrow || op.input(1).dtype == DataType::INT32,
                 errors::Unimplemented("the dtype of its starts is unknown"));
  SetIntsOrInput("axes", 3, 10, axes, graph, node);
  if (!narrow) return;
  node->inputs[3] =
      graph->AddConstant(MakeConstant<int32_t>({Rank(axes)}, {axes.begin(), axes.end()}), "axes");
}

int AxisOf(const Op& op) { return CheckAxis(op.Int("axis", 0), op.rank()); }

void ReorderJoin(const Order& order, Graph* graph, Node* node) {
  ReorderAxis(order, 0, *graph, node);
}

Shapes InferSplit(const Op& op) {
  const int axis = AxisOf(op);
  const int64_t extent = op.dims()[axis];
  const int64_t count = std::ssize(op.node().outputs);
  Dims even(count, CeilDiv(extent, count));
  if (op.opset() >= 18) even.back() = extent - even[0] * (count - 1);
  const Dims parts = op.IntsOrInput("split", 1).value_or(even);
  Shapes shapes(parts.size(), op.dims());
  int64_t left = extent;
  for (size_t index = 0; index < parts.size() && left >= 0; ++index) {
    shapes[index][axis] = parts[index];
    left = parts[index] < 0 ? -1 : left - parts[index];
  }
  PADDLE_ENFORCE(left == 0 && Rank(parts) == count && op.Int("num_outputs", count) == count,
                 errors::InvalidArgument("extent %d cannot be split into %d outputs as %s", extent,
                                         count, ToString(parts)));
  return shapes;
}

void LowerSplit(const Lowering& op) {
  const int axis = AxisOf(op);
  int64_t start = 0;
  for (int index = 0; const Dims& dims : InferSplit(op)) {
    op.SetOut(index++, op.In().Sliced(axis, start, dims[axis]));
    start += dims[axis];
  }
}

Shapes InferConcat(const Op& op) {
  const int axis = CheckAxis(op.Int("axis"), op.rank());
  Dims dims = op.dims();
  for (int index = 1; index < op.input_count(); ++index) {
    Dims other = op.dims(index);
    const int64_t added = Rank(other) == Rank(dims) ? std::exchange(other[axis], dims[axis]) : 0;
    PADDLE_ENFORCE(other == dims && op.input(index).dtype == op.input(0).dtype,
                   errors::InvalidArgument("%s %s and %s %s cannot be joined on axis %d",
                                           op.input(0).dtype, ToString(op.dims()),
                                           op.input(index).dtype, ToString(op.dims(index)), axis));
    dims[axis] = CheckedAdd(dims[axis], added, "the joined extent");
  }
  return {dims};
}

// Concats that extend each other share one buffer, so that each piece is moved once.
void LowerConcat(const Lowering& op) {
  const int axis = AxisOf(op);
  const auto found = op.state().longest_concats.find(op.node().outputs[0]);
  const ValueId longest =
      found != op.state().longest_concats.end() ? found->second : op.node().outputs[0];
  auto& [whole, filled] = op.state().growing[longest];
  if (!whole) {
    whole = op.program().Allocate(op.output().dtype, *op.graph().values[longest].dims, op.order());
  }
  int64_t end = 0;
  for (int index = 0; index < op.input_count(); ++index) {
    const int64_t extent = op.dims(index)[axis];
    end += extent;
    if (end <= filled) continue;
    op.program().Move(op.In(index), whole.Sliced(axis, end - extent, extent));
    filled = end;
  }
  op.SetOut(whole.Sliced(axis, 0, end));
}

Shapes InferGather(const Op& op) {
  const DataType index_type = op.input(1).dtype;
  PADDLE_ENFORCE(index_type == DataType::INT32 || index_type == DataType::INT64,
                 errors::InvalidType("the indices hold %s, not integers", index_type));
  Dims dims = op.dims();
  dims.insert(dims.erase(dims.begin() + AxisOf(op)), op.dims(1).begin(), op.dims(1).end());
  return {dims};
}

// Constant indices in even steps are a slice.
std::optional<View> GatherAsSlice(const Lowering& op) {
  if (op.input(1).constant == nullptr) return {};
  const int64_t extent = op.dims()[AxisOf(op)];
  op.program().budget().Spend(op.input(1).constant->nbytes() * Budget::kOperation);
  Dims indices = op.InputInts(1);
  for (int64_t& index : indices) {
    if (index < -extent || index >= extent) return {};
    if (index < 0) index += extent;
  }
  const int64_t step = indices.size() > 1 ? indices[1] - indices[0] : 1;
  const auto is_uneven = [&](int64_t a, int64_t b) { return b - a != step; };
  if (indices.empty() || std::ranges::adjacent_find(indices, is_uneven) != indices.end()) return {};
  return op.In().Sliced(AxisOf(op), indices[0], Rank(indices), step).Reshaped(op.out_dims());
}

void LowerGather(const Lowering& op) {
  if (const std::optional<View> slice = GatherAsSlice(op)) return op.SetOut(*slice);
  const Call call{"gather", {op.In(), op.Cast(op.In(1), DataType::INT64)}, {AxisOf(op)}};
  op.SetOut(op.program().Compute(call, op.out_dims()));
}

using enum LayoutRule;

constexpr OpInfo kOps[] = {
    {"Slice",
     {1, 5},
     Types::kAny,
     kKeepsAxes,
     InferSlice,
     LowerSlice,
     "",
     "starts ends axes",
     0b11110,
     nullptr,
     ReorderSlice},
    {"Split",
     {1, 2, kMany},
     Types::kAny,
     kKeepsAxes,
     InferSplit,
     LowerSplit,
     "",
     "axis split num_outputs",
     0b10,
     nullptr,
     ReorderJoin},
    {"Concat",
     {1, kMany},
     Types::kAny,
     kElementwise,
     InferConcat,
     LowerConcat,
     "",
     "axis",
     0,
     nullptr,
     ReorderJoin},
    {"Gather", {2, 2}, Types::kAny, kAsWritten, InferGather, LowerGather, "", "axis"},
};

}  // namespace

std::span<const OpInfo> SliceOps() { return kOps; }

}  // namespace phi::inline v1::graph
