#include "phi/kernels/cpu/rows/broadcast.h"

#include <algorithm>
#include <array>

#include "phi/kernels/cpu/rows/rows.h"

namespace phi::inline v1::cpu {
namespace {

constexpr size_t kOut = 3;  // The output's place, after the inputs.
using Offsets = std::array<int64_t, kOut + 1>;

struct Axis {
  int64_t extent;
  Offsets strides;
};

// The axes of the loop, innermost first, with neighbours merged. There are at least two, and along
// the first every tensor is dense or repeats.
AxisVector<Axis> LoopAxes(std::initializer_list<const DenseTensor*> inputs,
                          const DenseTensor& out) {
  AxisVector<Axis> axes{{1, {}}};
  for (int back = 1; back <= out.dims().size(); ++back) {
    Axis axis{out.dims().end()[-back], {}};
    axis.strides[kOut] = out.strides().end()[-back];
    for (size_t index = 0; const DenseTensor* input : inputs) {
      const int64_t extent = back <= input->dims().size() ? input->dims().end()[-back] : 1;
      PADDLE_ENFORCE(
          extent == 1 || extent == axis.extent,
          errors::InvalidArgument("shape %s does not broadcast to %s", input->dims(), out.dims()));
      axis.strides[index++] = extent == 1 ? 0 : input->strides().end()[-back];
    }
    if (axis.extent == 1) continue;
    Axis& inner = axes.back();
    const auto continues = [&](int64_t a, int64_t b) { return a == b * inner.extent; };
    const auto is_unit = [](int64_t stride) { return stride == 0 || stride == 1; };
    if (inner.extent == 1 && axis.strides[kOut] == 1 &&
        std::ranges::all_of(axis.strides, is_unit)) {
      inner = axis;
    } else if (std::ranges::equal(axis.strides, inner.strides, continues)) {
      inner.extent *= axis.extent;
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.size() == 1) axes.push_back({1, {}});
  return axes;
}

}  // namespace

void ForEachBlock(const CPUContext& dev_ctx, std::initializer_list<const DenseTensor*> inputs,
                  DenseTensor* out, FunctionRef<void(const Block&)> body) {
  const DataType dtype = (*inputs.begin())->dtype();
  for (const DenseTensor* input : inputs) {
    PADDLE_ENFORCE_EQ(input->dtype(), dtype,
                      errors::InvalidType("the inputs hold %s and %s", dtype, input->dtype()));
  }
  auto* const out_data = static_cast<std::byte*>(dev_ctx.Alloc(out, dtype));
  if (out->numel() == 0) return;

  const AxisVector<Axis> axes = LoopAxes(inputs, *out);
  const int64_t width = SizeOf(dtype);
  const int64_t columns = std::min(axes[0].extent, kTaskElements);
  const int64_t rows = std::min(axes[1].extent, kTaskElements / columns);
  const int64_t steps[] = {columns, rows};
  const int64_t across[] = {CeilDiv(axes[0].extent, columns), CeilDiv(axes[1].extent, rows)};
  const int64_t planes = out->numel() / (axes[0].extent * axes[1].extent);

  const auto run = [&](int64_t number) {
    Block block;
    Offsets offsets{};
    for (int at = 0; at < axes.size(); ++at) {
      const int64_t count = at < 2 ? across[at] : axes[at].extent;
      const int64_t first = number % count * (at < 2 ? steps[at] : 1);
      number /= count;
      if (at == 0) block.columns = std::min(columns, axes[0].extent - first);
      if (at == 1) block.rows = std::min(rows, axes[1].extent - first);
      for (size_t k = 0; k <= kOut; ++k) offsets[k] += first * axes[at].strides[k];
    }
    for (size_t k = 0; k < inputs.size(); ++k) {
      const auto* data = static_cast<const std::byte*>(inputs.begin()[k]->data());
      block.inputs[k] = {data + offsets[k] * width, axes[1].strides[k], axes[0].strides[k] == 0};
    }
    block.out = out_data + offsets[kOut] * width;
    block.out_row_stride = axes[1].strides[kOut];
    body(block);
  };
  const int64_t blocks = planes * across[0] * across[1];
  ParallelRows(dev_ctx, blocks, rows * columns, [&](int64_t begin, int64_t end) {
    for (int64_t number = begin; number < end; ++number) run(number);
  });
}

}  // namespace phi::inline v1::cpu
