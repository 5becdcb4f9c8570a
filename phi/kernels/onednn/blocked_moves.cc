#include "phi/kernels/onednn/blocked_moves.h"

#include <algorithm>

namespace phi::inline v1::onednn {
namespace {

// An index along a blocked axis is a number in mixed radix: one step of a digit passes `unit`
// indices, and `stride` elements of memory.
struct Digit {
  int64_t unit;
  int64_t stride;
};

// Most significant first.
std::vector<Digit> DigitsOf(const dnnl::memory::desc& desc, int axis) {
  const dnnl::memory::dims blocks = desc.get_inner_blks();
  const dnnl::memory::dims owners = desc.get_inner_idxs();
  std::vector<Digit> digits;
  Digit next{1, 1};
  for (int block = desc.get_inner_nblks() - 1; block >= 0; --block) {
    if (owners[block] == axis) {
      digits.push_back(next);
      next.unit *= blocks[block];
    }
    next.stride *= blocks[block];
  }
  digits.push_back({next.unit, desc.get_strides()[axis]});
  std::ranges::reverse(digits);
  return digits;
}

// Adds one axis to `move`, as a box for each digit: the whole steps of that digit that are left,
// with every digit below it in full.
void AppendBoxes(Move move, const std::vector<Digit>& digits, int64_t extent, int64_t plain_stride,
                 std::vector<Move>* boxes) {
  const auto axis_of = [&](const Digit& digit, int64_t steps) {
    return MoveAxis{steps, digit.stride * move.width, digit.unit * plain_stride * move.width};
  };
  for (size_t top = 0; top < digits.size(); ++top) {
    const MoveAxis whole = axis_of(digits[top], extent / digits[top].unit);
    if (whole.extent == 0) continue;
    Move& box = boxes->emplace_back(move);
    box.axes.push_back(whole);
    for (size_t low = top + 1; low < digits.size(); ++low) {
      box.axes.push_back(axis_of(digits[low], digits[low - 1].unit / digits[low].unit));
    }
    extent %= digits[top].unit;
    move.src_offset += whole.extent * whole.src_stride;
    move.dst_offset += whole.extent * whole.dst_stride;
  }
}

}  // namespace

std::vector<Move> BlockedMoves(const dnnl::memory::desc& desc, const DDim& plain_strides,
                               Direction direction) {
  std::vector<Move> moves(1);
  moves[0].width = static_cast<int64_t>(dnnl::memory::data_type_size(desc.get_data_type()));
  const dnnl::memory::dims dims = desc.get_dims();
  for (int axis = 0; axis < plain_strides.size(); ++axis) {
    if (dims[axis] == 1) continue;  // Its strides may be anything.
    const std::vector<Digit> digits = DigitsOf(desc, axis);
    std::vector<Move> boxes;
    for (const Move& move : moves) {
      AppendBoxes(move, digits, dims[axis], plain_strides[axis], &boxes);
    }
    moves = std::move(boxes);
  }
  if (direction == Direction::kToPlain) return moves;
  for (Move& move : moves) {
    std::swap(move.src_offset, move.dst_offset);
    for (MoveAxis& axis : move.axes) std::swap(axis.src_stride, axis.dst_stride);
  }
  return moves;
}

}  // namespace phi::inline v1::onednn
