#include "phi/kernels/permute/split_axis.h"

#include <algorithm>
#include <numeric>

#include "phi/core/integer_math.h"

namespace phi::inline v1 {
namespace {

// `count` whole blocks of `steps[level]` indices. Each step divides the next.
AxisPiece WholeBlocks(const AxisAddress& src, const AxisAddress& dst,
                      const std::vector<int64_t>& steps, int level, int64_t first, int64_t count) {
  AxisPiece piece{first, src.ByteOffset(first), dst.ByteOffset(first), {}};
  for (int inner = level; inner >= 0; --inner) {
    const int64_t step = steps[inner];
    const int64_t extent = inner == level ? count : steps[inner + 1] / step;
    piece.axes.push_back({extent, step, src.ByteOffset(step), dst.ByteOffset(step)});
  }
  return piece;
}

// The longest evenly spaced runs that cover the indices from `begin` up to `end`.
std::vector<AxisPiece> Runs(const AxisAddress& src, const AxisAddress& dst, int64_t begin,
                            int64_t end, std::span<const int> order) {
  std::vector<AxisPiece> runs;
  for (int64_t index = begin; index < end; ++index) {
    const int64_t from = src.ByteOffset(order.empty() ? index : order[index]);
    const int64_t to = dst.ByteOffset(index);
    if (!runs.empty()) {
      AxisPiece& run = runs.back();
      PieceAxis& axis = run.axes.back();
      if (axis.extent == 1) axis = {1, 1, from - run.src_offset, to - run.dst_offset};
      if (from == run.src_offset + axis.extent * axis.src_stride &&
          to == run.dst_offset + axis.extent * axis.dst_stride) {
        ++axis.extent;
        continue;
      }
    }
    runs.push_back({index, from, to, {{1, 1, 0, 0}}});
  }
  return runs;
}

// For blocks that do not divide each other, such as 3 and 4: their pattern repeats after 12.
std::vector<AxisPiece> RepeatedRuns(const AxisAddress& src, const AxisAddress& dst,
                                    int64_t extent) {
  const int64_t period = std::lcm(src.Steps().back(), dst.Steps().back());
  const int64_t repeats = extent / period;
  std::vector<AxisPiece> pieces = Runs(src, dst, 0, repeats > 0 ? period : 0, {});
  for (AxisPiece& piece : pieces) {
    piece.axes.insert(piece.axes.begin(),
                      {repeats, period, src.ByteOffset(period), dst.ByteOffset(period)});
  }
  std::ranges::move(Runs(src, dst, repeats * period, extent, {}), std::back_inserter(pieces));
  return pieces;
}

}  // namespace

AxisAddress::AxisAddress(char letter, const LayoutString& layout, const DenseTensor& tensor) {
  int64_t step = layout.BlockSize(letter);
  digits_.push_back({step, 0});
  for (int index = 0; index < layout.axes().size(); ++index) {
    const LayoutAxis& axis = layout.axes()[index];
    // The stride of an axis of extent 1 may be anything.
    if (axis.letter != letter || tensor.dims()[index] == 1) continue;
    const int64_t stride = tensor.strides()[index] * SizeOf(tensor.dtype());
    if (axis.block == 0) {
      digits_.front().stride = stride;
    } else {
      step /= axis.block;
      digits_.push_back({step, stride});
    }
  }
}

int64_t AxisAddress::ByteOffset(int64_t index) const {
  int64_t offset = 0;
  for (const Digit& digit : digits_) {
    offset += index / digit.step * digit.stride;
    index %= digit.step;
  }
  return offset;
}

std::vector<int64_t> AxisAddress::Steps() const {
  std::vector<int64_t> steps(digits_.size());
  std::ranges::transform(digits_, steps.rbegin(), &Digit::step);
  return steps;
}

std::vector<AxisPiece> SplitAxis(const AxisAddress& src, const AxisAddress& dst, int64_t extent,
                                 std::span<const int> order) {
  if (!order.empty()) return Runs(src, dst, 0, extent, order);
  std::vector<int64_t> steps;
  std::ranges::set_union(src.Steps(), dst.Steps(), std::back_inserter(steps));
  const auto does_not_divide = [](int64_t step, int64_t next) { return next % step != 0; };
  if (std::ranges::adjacent_find(steps, does_not_divide) != steps.end()) {
    return RepeatedRuns(src, dst, extent);
  }

  std::vector<AxisPiece> pieces;
  int64_t first = 0;
  for (int level = static_cast<int>(steps.size()) - 1; level >= 0; --level) {
    const int64_t count = (extent - first) / steps[level];
    if (count > 0) pieces.push_back(WholeBlocks(src, dst, steps, level, first, count));
    first += count * steps[level];
  }
  return pieces;
}

std::vector<AxisPiece> SplitPadding(const AxisAddress& dst, int64_t extent) {
  const std::vector<int64_t> steps = dst.Steps();
  std::vector<AxisPiece> pieces;
  int64_t first = extent;
  for (int level = 0; level + 1 < std::ssize(steps); ++level) {
    const int64_t count = (RoundUp(first, steps[level + 1]) - first) / steps[level];
    if (count > 0) pieces.push_back(WholeBlocks(dst, dst, steps, level, first, count));
    first += count * steps[level];
  }
  return pieces;
}

}  // namespace phi::inline v1
