#include "phi/infermeta/window.h"

#include <algorithm>

#include "phi/core/integer_math.h"

namespace phi::inline v1 {
namespace {

void CheckList(const char* op, const char* name, const std::vector<int64_t>& values, int64_t least,
               int rank, bool may_be_pairs = false) {
  const auto length = std::ssize(values);
  PADDLE_ENFORCE(length == 0 || length == rank || (may_be_pairs && length == 2 * rank),
                 errors::InvalidArgument("%s: %s has %d values, but there are %d spatial axes", op,
                                         name, length, rank));
  for (const int64_t value : values) {
    PADDLE_ENFORCE_GE(
        value, least,
        errors::InvalidArgument("%s: %s must be at least %d, not %d", op, name, least, value));
  }
}

void SetPadding(const WindowOptions& options, int rank, int index, WindowAxis* axis) {
  if (options.padding_mode == PaddingMode::kValid) return;
  if (options.padding_mode != PaddingMode::kExplicit) {
    const int64_t read_by_last = (axis->input - 1) % axis->stride + 1;
    const int64_t total = std::max<int64_t>(axis->span() - read_by_last, 0);
    axis->before = options.padding_mode == PaddingMode::kSame ? total / 2 : total - total / 2;
    axis->after = total - axis->before;
  } else if (!options.paddings.empty()) {
    const bool pairs = std::ssize(options.paddings) != rank;
    axis->before = options.paddings[pairs ? 2 * index : index];
    axis->after = options.paddings[pairs ? 2 * index + 1 : index];
  }
}

// Zero where no window fits.
int64_t OutputLength(const WindowAxis& axis, int64_t padded, Rounding rounding) {
  const int64_t room = padded - axis.span();
  if (rounding == Rounding::kFloor) return room < 0 ? 0 : room / axis.stride + 1;
  const int64_t steps = room / axis.stride + (room % axis.stride > 0 ? 1 : 0);
  if (steps < 0 || axis.input == 0) return 0;
  const bool starts_past_input = steps > (axis.before + axis.input - 1) / axis.stride;
  return starts_past_input ? steps : steps + 1;
}

}  // namespace

std::vector<WindowAxis> InferWindow(const char* op, const DDim& input, const DDim& kernel,
                                    const WindowOptions& options, Rounding rounding) {
  const int rank = input.size();
  PADDLE_ENFORCE_EQ(
      kernel.size(), rank,
      errors::InvalidArgument("%s: the kernel has %d axes, but there are %d spatial axes", op,
                              kernel.size(), rank));
  CheckList(op, "the input's extents", vectorize(input), 0, rank);
  CheckList(op, "the kernel's extents", vectorize(kernel), 1, rank);
  CheckList(op, "strides", options.strides, 1, rank);
  CheckList(op, "dilations", options.dilations, 1, rank);
  CheckList(op, "paddings", options.paddings, 0, rank, /*may_be_pairs=*/true);

  std::vector<WindowAxis> axes(rank);
  for (int index = 0; index < rank; ++index) {
    WindowAxis& axis = axes[index];
    axis.input = input[index];
    axis.kernel = kernel[index];
    if (!options.strides.empty()) axis.stride = options.strides[index];
    if (!options.dilations.empty()) axis.dilation = options.dilations[index];
    constexpr const char* kSpan = "the kernel with its dilations";
    CheckedAdd(CheckedMul(axis.kernel - 1, axis.dilation, kSpan), 1, kSpan);
    SetPadding(options, rank, index, &axis);
    constexpr const char* kPadded = "the input with its paddings";
    const int64_t padded =
        CheckedAdd(CheckedAdd(axis.input, axis.before, kPadded), axis.after, kPadded);
    axis.output = OutputLength(axis, padded, rounding);
    PADDLE_ENFORCE_GT(axis.output, 0,
                      errors::InvalidArgument(
                          "%s: the window does not fit on spatial axis %d: kernel %d with dilation "
                          "%d spans %d, but the input with its paddings has %d",
                          op, index, axis.kernel, axis.dilation, axis.span(), padded));
  }
  return axes;
}

}  // namespace phi::inline v1
