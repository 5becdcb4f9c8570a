#include "phi/kernels/permute/lower_transform.h"

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/kernels/permute/split_axis.h"

namespace phi::inline v1 {
namespace {

// The choices that one logical axis offers. A step takes one from each axis.
using Choices = std::vector<TransformMove>;

Choices ToChoices(const std::vector<AxisPiece>& pieces, bool counts_channels = false) {
  Choices choices;
  for (const AxisPiece& piece : pieces) {
    TransformMove& choice = choices.emplace_back(
        TransformMove{{}, piece.src_offset, piece.dst_offset, counts_channels ? piece.first : 0});
    for (const PieceAxis& axis : piece.axes) {
      choice.axes.push_back(
          {axis.extent, axis.src_stride, axis.dst_stride, counts_channels ? axis.step : 0});
    }
  }
  return choices;
}

// Every way to take one choice from each axis.
Choices Combine(const std::vector<Choices>& axes, int64_t steps_so_far) {
  if (std::ranges::any_of(axes, &Choices::empty)) return {};
  Choices combined(1);
  for (const Choices& choices : axes) {
    PADDLE_ENFORCE_LE(steps_so_far + std::ssize(combined) * std::ssize(choices), kMaxTransformSteps,
                      errors::InvalidArgument("transform: these blocks or this channel_order need "
                                              "more than %d separate moves",
                                              kMaxTransformSteps));
    Choices longer;
    for (const TransformMove& start : combined) {
      for (const TransformMove& choice : choices) {
        TransformMove& move = longer.emplace_back(start);
        std::ranges::copy_if(choice.axes, std::back_inserter(move.axes),
                             [](const TransformAxis& a) { return a.extent + a.padding > 1; });
        move.src_offset += choice.src_offset;
        move.dst_offset += choice.dst_offset;
        move.first_channel += choice.first_channel;
      }
    }
    combined = std::move(longer);
  }
  return combined;
}

// MergeAxes, for the axes that have nothing but strides.
TransformMove Simplify(const TransformMove& move) {
  Move plain{{}, 1, move.src_offset, move.dst_offset};
  TransformMove simple{{}, 0, 0, move.first_channel};
  for (TransformAxis axis : move.axes) {
    if (axis.channel_stride == 0 && axis.padding == 0) {
      plain.axes.push_back({axis.extent, axis.src_stride, axis.dst_stride});
      continue;
    }
    if (axis.dst_stride < 0 && axis.padding == 0) {
      plain.src_offset += axis.src_stride * (axis.extent - 1);
      plain.dst_offset += axis.dst_stride * (axis.extent - 1);
      simple.first_channel += axis.channel_stride * (axis.extent - 1);
      axis = {axis.extent, -axis.src_stride, -axis.dst_stride, -axis.channel_stride};
    }
    simple.axes.push_back(axis);
  }
  plain = MergeAxes(plain);
  for (const MoveAxis& axis : plain.axes) {
    simple.axes.push_back({axis.extent, axis.src_stride, axis.dst_stride});
  }
  std::ranges::sort(simple.axes, std::greater(), &TransformAxis::dst_stride);
  simple.src_offset = plain.src_offset;
  simple.dst_offset = plain.dst_offset;
  return simple;
}

// `region` has the destination's strides on both sides, so that its dense runs merge.
Move ToFill(const TransformMove& region, int64_t width) {
  Move fill = Normalize(region.AsMove(width));
  fill.src_offset = 0;
  for (MoveAxis& axis : fill.axes) axis.src_stride = 0;
  return fill;
}

// Hands the first run of padding to the last run of data, where the one continues the other.
void AttachPadding(Choices* data, Choices* padding) {
  if (padding->front().axes.size() != 1 || data->back().axes.size() != 1) return;
  const TransformAxis& zeros = padding->front().axes.front();
  TransformAxis& run = data->back().axes.front();
  if (run.extent > 1 && run.dst_stride != zeros.dst_stride) return;
  if (data->back().dst_offset + run.extent * zeros.dst_stride != padding->front().dst_offset)
    return;
  run.dst_stride = zeros.dst_stride;
  run.padding = zeros.extent;
  padding->erase(padding->begin());
}

// The logical axes, by the place of their last block: the innermost first.
std::string LettersInsideOut(const LayoutString& layout) {
  std::string letters;
  for (int index = layout.axes().size() - 1; index >= 0; --index) {
    const char letter = layout.axes()[index].letter;
    if (!letters.contains(letter)) letters.push_back(letter);
  }
  return letters;
}

}  // namespace

Move TransformMove::AsMove(int64_t width) const {
  Move move;
  move.width = width;
  move.src_offset = src_offset;
  move.dst_offset = dst_offset;
  for (const TransformAxis& axis : axes) {
    move.axes.push_back({axis.extent, axis.src_stride, axis.dst_stride});
  }
  return move;
}

TransformSteps LowerTransform(const BoundTransform& transform, Padding padding) {
  TransformSteps steps;
  if (transform.out.numel() == 0) return steps;
  const TransformSpec& spec = transform.spec;
  const bool per_channel = spec.arithmetic && spec.arithmetic->per_channel();

  std::vector<Choices> data;
  std::vector<Choices> zeros;
  std::vector<Choices> region;  // What a fill covers of the other axes.
  std::vector<Choices> padded;
  for (const char letter : LettersInsideOut(spec.dst)) {
    const AxisAddress src(letter, spec.src, transform.x);
    const AxisAddress dst(letter, spec.dst, transform.out);
    const int64_t extent = spec.ExtentOf(letter);
    const bool is_channel = letter == kChannelLetter;
    const std::span order(spec.channel_order.data(), is_channel ? spec.channel_order.size() : 0);
    data.push_back(ToChoices(SplitAxis(src, dst, extent, order), is_channel && per_channel));
    zeros.push_back(ToChoices(SplitPadding(dst, extent)));
    region.push_back(ToChoices(SplitAxis(dst, dst, extent)));
    padded.push_back(ToChoices(SplitAxis(dst, dst, RoundUp(extent, spec.dst.BlockSize(letter)))));
    if (padding == Padding::kAttached && !zeros.back().empty()) {
      AttachPadding(&data.back(), &zeros.back());
      padding = Padding::kFilled;
    }
  }

  // Where the padding of two axes crosses, the later axis fills it.
  for (size_t axis = 0; axis < region.size(); ++axis) {
    region[axis] = zeros[axis];
    for (const TransformMove& fill : Combine(region, std::ssize(steps.fills))) {
      steps.fills.push_back(ToFill(fill, SizeOf(transform.out.dtype())));
    }
    region[axis] = padded[axis];
  }
  for (const TransformMove& move : Combine(data, std::ssize(steps.fills))) {
    steps.moves.push_back(Simplify(move));
  }
  return steps;
}

std::ostream& operator<<(std::ostream& os, const TransformSteps& steps) {
  for (const Move& fill : steps.fills) os << "fill at " << fill.dst_offset << ": " << fill << '\n';
  for (const TransformMove& move : steps.moves) {
    os << "move " << move.src_offset << "->" << move.dst_offset << ':';
    for (const TransformAxis& axis : move.axes) {
      os << ' ' << MoveAxis{axis.extent, axis.src_stride, axis.dst_stride};
      if (axis.channel_stride != 0) os << 'c';
      if (axis.padding != 0) os << '+' << axis.padding;
    }
    os << '\n';
  }
  return os;
}

}  // namespace phi::inline v1
