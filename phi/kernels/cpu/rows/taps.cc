#include "phi/kernels/cpu/rows/taps.h"

#include <algorithm>

#include "phi/kernels/cpu/rows/rows.h"

namespace phi::inline v1::cpu {

namespace {

int64_t MostTaps(const std::vector<AxisTaps>& axes) {
  int64_t taps = 1;
  for (const AxisTaps& axis : axes) {
    int64_t most = 0;
    for (int64_t at = 0; at < axis.positions(); ++at)
      most = std::max(most, std::ssize(axis.at(at)));
    taps *= most;
  }
  return taps;
}

}  // namespace

void ForEachPixel(const CPUContext& dev_ctx, const DenseTensor& x, std::vector<AxisTaps> axes,
                  int64_t channels, FunctionRef<void(const Pixel&)> body) {
  const int64_t absent = 3 - std::ssize(axes);
  PADDLE_ENFORCE(absent >= 0 && absent < 3,
                 errors::InvalidArgument("a window has 1 to 3 axes, not %d", axes.size()));
  AxisTaps unit;
  unit.Add(0);
  unit.EndPosition();
  axes.insert(axes.begin(), absent, unit);
  const int64_t batch = x.dims().at(0);
  const int64_t depth = axes[0].positions();
  const int64_t height = axes[1].positions();
  const int64_t width = axes[2].positions();
  const int64_t taps = MostTaps(axes);
  const float* data = x.data<float>();

  const auto run_lines = [&](int64_t begin, int64_t end) {
    std::vector<const float*> rows(taps + 1);
    for (int64_t line = begin; line < end; ++line) {
      const float* image = data + line / (depth * height) * (x.numel() / batch);
      int64_t position[] = {line / height % depth, line % height, 0};
      for (int64_t& column = position[2]; column < width; ++column) {
        int64_t count = 0;
        for (const int64_t a : axes[0].at(position[0])) {
          for (const int64_t b : axes[1].at(position[1])) {
            for (const int64_t c : axes[2].at(column)) rows[count++] = image + a + b + c;
          }
        }
        body({line * width + column, position + absent, rows.data(), count});
      }
    }
  };
  ParallelRows(dev_ctx, batch * depth * height, width * channels * taps, run_lines);
}

}  // namespace phi::inline v1::cpu
