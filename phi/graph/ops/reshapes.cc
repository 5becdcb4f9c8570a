// Operators that regroup or rename axes. Most only make another view of their input.

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

Shapes InferTranspose(const Op& op) { return {Permuted(op.dims(), PermOf(op))}; }
void LowerTranspose(const Lowering& op) { op.SetOut(op.In().Permuted(PermOf(op))); }

Shapes InferReshape(const Op& op) {
  const Dims asked = op.InputInts(1);
  Dims dims = asked;
  for (int axis = 0; axis < std::min(Rank(dims), op.rank()); ++axis) {
    if (dims[axis] == 0 && op.Int("allowzero", 0) == 0) dims[axis] = op.dims()[axis];
  }
  const int64_t numel = Product(op.dims());
  const auto is_negative = [](int64_t extent) { return extent < 0; };
  if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
    *open = 1;
    const int64_t rest = std::ranges::any_of(dims, is_negative) ? 0 : Product(dims);
    *open = rest > 0 ? numel / rest : -1;
  }
  PADDLE_ENFORCE(
      std::ranges::none_of(dims, is_negative) && Product(dims) == numel,
      errors::InvalidArgument("shape %s cannot become %s", ToString(op.dims()), ToString(asked)));
  return {dims};
}

Shapes InferFlatten(const Op& op) {
  const int64_t given = op.Int("axis", 1);
  const int axis = given == op.rank() ? op.rank() : CheckAxis(given, op.rank());
  return {Dims{Product(op.dims(), 0, axis), Product(op.dims(), axis, op.rank())}};
}

Shapes InferSqueeze(const Op& op) {
  const Dims axes = op.IntsOrInput("axes", 1).value_or(Dims());
  Order kept = IdentityAxes(op.rank());
  if (axes.empty()) kept = WithoutUnitAxes(kept, op.dims());
  for (const int axis : CheckAxes(axes, op.rank())) {
    PADDLE_ENFORCE_EQ(
        op.dims()[axis], 1,
        errors::InvalidArgument("axis %d of shape %s is not 1", axis, ToString(op.dims())));
    std::erase(kept, axis);
  }
  return {Permuted(op.dims(), kept)};
}

Shapes InferUnsqueeze(const Op& op) {
  const std::optional<Dims> given = op.IntsOrInput("axes", 1);
  PADDLE_ENFORCE(given, errors::InvalidArgument("'axes' is missing"));
  std::vector<int> axes = CheckAxes(*given, op.rank() + Rank(*given));
  std::ranges::sort(axes);
  Dims dims = op.dims();
  for (const int axis : axes) dims.insert(dims.begin() + axis, 1);
  return {dims};
}

void LowerReshape(const Lowering& op) { op.SetOut(op.program().Reshape(op.In(), op.out_dims())); }

Shapes InferExpand(const Op& op) { return {BroadcastDims(op.dims(), op.InputInts(1))}; }
void LowerExpand(const Lowering& op) { op.SetOut(op.In().Broadcast(op.out_dims())); }

// Splits axes, transposes and merges them again, in one move between any two layouts: the result
// is viewed with the split axes, instead of the input with the merged ones.
void Shuffle(const Lowering& op, const Dims& split, const Order& perm) {
  ProgramBuilder& program = op.program();
  const View source = program.Reshape(op.In(), split).Permuted(perm);
  View result = program.Allocate(source.dtype, op.out_dims(), op.order());
  if (!result.TryReshaped(source.dims)) return op.SetOut(program.Reshape(source, op.out_dims()));
  program.Move(source, result.Reshaped(source.dims));
  op.SetOut(result);
}

Shapes InferShuffle(const Op& op) { return {op.Ints("shape")}; }
void LowerShuffle(const Lowering& op) {
  const Dims perm = op.Ints("perm");
  Shuffle(op, op.Ints("split"), {perm.begin(), perm.end()});
}

Shapes InferBlocks(const Op& op) {
  const int64_t block = op.Int("blocksize");
  const bool to_space = op.node().op == "DepthToSpace";
  const int64_t area = CheckedMul(block, block, "blocksize");
  const Dims& x = op.dims();
  PADDLE_ENFORCE(op.rank() == 4 && block > 0 &&
                     (to_space ? x[1] % area == 0 : x[2] % block == 0 && x[3] % block == 0),
                 errors::InvalidArgument("blocksize %d does not fit shape %s", block, ToString(x)));
  if (to_space) return {Dims{x[0], x[1] / area, x[2] * block, x[3] * block}};
  return {Dims{x[0], x[1] * area, x[2] / block, x[3] / block}};
}

void LowerDepthToSpace(const Lowering& op) {
  const int64_t block = op.Int("blocksize");
  const int64_t channels = op.out_dims()[1];
  const Dims& x = op.dims();
  if (op.String("mode", "DCR") == "DCR") {
    Shuffle(op, {x[0], block, block, channels, x[2], x[3]}, {0, 3, 4, 1, 5, 2});
  } else {
    Shuffle(op, {x[0], channels, block, block, x[2], x[3]}, {0, 1, 4, 2, 5, 3});
  }
}

void LowerSpaceToDepth(const Lowering& op) {
  const int64_t block = op.Int("blocksize");
  const Dims& x = op.dims();
  Shuffle(op, {x[0], x[1], x[2] / block, block, x[3] / block, block},
          op.String("mode", "DCR") == "DCR" ? Order{0, 3, 5, 1, 2, 4} : Order{0, 1, 3, 5, 2, 4});
}

using enum LayoutRule;

constexpr OpInfo kOps[] = {
    {"Transpose", {1, 1}, Types::kAny, kTranspose, InferTranspose, LowerTranspose, "", "perm"},
    {"Reshape",
     {2, 2},
     Types::kAny,
     kAsWritten,
     InferReshape,
     LowerReshape,
     "",
     "allowzero=0|1",
     0b10},
    {"Flatten", {1, 1}, Types::kAny, kAsWritten, InferFlatten, LowerReshape, "", "axis"},
    {"Squeeze", {1, 2}, Types::kAny, kAsWritten, InferSqueeze, LowerReshape, "", "axes", 0b10},
    {"Unsqueeze", {1, 2}, Types::kAny, kAsWritten, InferUnsqueeze, LowerReshape, "", "axes", 0b10},
    {"Expand", {2, 2}, Types::kAny, kAsWritten, InferExpand, LowerExpand, "", "", 0b10},
    {"DepthToSpace",
     {1, 1},
     Types::kAny,
     kRewrites,
     InferBlocks,
     LowerDepthToSpace,
     "",
     "blocksize mode=DCR|CRD"},
    {"SpaceToDepth",
     {1, 1},
     Types::kAny,
     kRewrites,
     InferBlocks,
     LowerSpaceToDepth,
     "",
     "blocksize mode=DCR|CRD"},
    {kShuffle, {1, 1}, Types::kAny, kRewrites, InferShuffle, LowerShuffle},
};

}  // namespace

std::span<const OpInfo> ReshapeOps() { return kOps; }

Order PermOf(const Op& transpose) {
  Order perm = ReversedAxes(transpose.rank());
  if (!transpose.Has("perm")) return perm;
  const Dims given = transpose.Ints("perm");
  PADDLE_ENFORCE_EQ(given.size(), perm.size(),
                    errors::InvalidArgument("perm %s does not fit shape %s", ToString(given),
                                            ToString(transpose.dims())));
  return CheckAxes(given, transpose.rank());
}

}  // namespace phi::inline v1::graph
