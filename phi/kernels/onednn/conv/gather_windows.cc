#include "phi/kernels/onednn/conv/gather_windows.h"

#include <algorithm>

#include "phi/core/integer_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/gather_windows.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

// The same columns of neighbouring pixels: each is `length` floats from one line of the input.
struct Runs {
  const float* line;  // Null in the padding.
  int64_t line_size;
  int64_t start;  // Of the first pixel's run. Parts of a run may lie outside the line.
  int64_t step;
  int64_t length;
  int64_t pixels;
};

// For a run that may reach into the padding.
void CopyClipped(const Runs& runs, int64_t pixel, float* out) {
  for (int64_t i = 0; i < runs.length; i += kLanes) hn::StoreU(Splat(0), kTag, out + i);
  const int64_t start = runs.start + pixel * runs.step;
  const int64_t end = runs.line != nullptr ? std::min(runs.length, runs.line_size - start) : 0;
  for (int64_t i = std::max<int64_t>(-start, 0); i < end; i += kLanes) {
    hn::StoreU(LoadSome(runs.line + start + i, end - i), kTag, out + i);
  }
}

// Stores whole vectors. What spills past a run is overwritten by the next, or lands in the spare.
void CopyRuns(const Runs runs, float* out, int64_t stride) {
  const int64_t spilled = RoundUp(runs.length, kLanes);
  const auto inside = [&](int64_t pixel) {
    const int64_t start = runs.start + pixel * runs.step;
    return runs.line != nullptr && start >= 0 && start + spilled <= runs.line_size;
  };
  int64_t first = 0;
  int64_t end = runs.pixels;
  for (; first < end && !inside(first); ++first) CopyClipped(runs, first, out + first * stride);
  for (; first < end && !inside(end - 1); --end)
    CopyClipped(runs, end - 1, out + (end - 1) * stride);

  const auto copy = [&](int64_t pixel, int64_t i) HWY_ATTR {
    hn::StoreU(hn::LoadU(kTag, runs.line + (runs.start + pixel * runs.step + i)), kTag,
               out + pixel * stride + i);
  };
  if (spilled > 2 * kLanes) {
    for (int64_t pixel = first; pixel < end; ++pixel) {
      for (int64_t i = 0; i < spilled; i += kLanes) copy(pixel, i);
    }
    return;
  }
  // Short runs, as an image's first layer has, would spend their time entering that inner loop.
  for (int64_t i = 0; i < spilled; i += kLanes) {
    for (int64_t pixel = first; pixel < end; ++pixel) copy(pixel, i);
  }
}

void CopyPadded(const float* from, int64_t stride, int64_t rows, int64_t columns, float* out) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < columns; i += kLanes, out += kLanes) {
      hn::StoreU(LoadSome(from + row * stride + i, columns - i), kTag, out);
    }
  }
}

void GatherBlock(const ConvProblem& problem, const float* x, const WindowBlock& block, float* out,
                 int64_t stride) {
  const auto& [depth, height, width] = problem.axes;
  const int64_t channels = problem.in_channels;
  const int64_t group_channels = channels / problem.groups;
  const int64_t line_size = width.input * channels;
  // Where a window's taps are neighbours in memory, a whole row of them is one run.
  const bool joined = problem.groups == 1 && width.dilation == 1;
  const int64_t runs_per_line = joined ? 1 : width.kernel;
  const int64_t run_size = joined ? width.kernel * channels : group_channels;

  for (int64_t done = 0; done < block.rows;) {
    const int64_t line = (block.first_row + done) / width.output;
    const int64_t column = (block.first_row + done) % width.output;
    const int64_t pixels = std::min(width.output - column, block.rows - done);
    const int64_t image = line / height.output / depth.output;
    const int64_t first_z = line / height.output % depth.output * depth.stride - depth.before;
    const int64_t first_y = line % height.output * height.stride - height.before;

    int64_t skipped = block.first_column % run_size;
    int64_t tap_x = block.first_column / run_size % runs_per_line;
    int64_t tap_y = block.first_column / run_size / runs_per_line % height.kernel;
    int64_t tap_z = block.first_column / run_size / runs_per_line / height.kernel;
    for (int64_t written = 0; written < block.columns;) {
      const int64_t z = first_z + tap_z * depth.dilation;
      const int64_t y = first_y + tap_y * height.dilation;
      const int64_t at = column * width.stride - width.before + tap_x * width.dilation;
      const bool inside = z >= 0 && z < depth.input && y >= 0 && y < height.input;
      const int64_t length = std::min(run_size - skipped, block.columns - written);
      CopyRuns({inside ? x + ((image * depth.input + z) * height.input + y) * line_size : nullptr,
                line_size, at * channels + block.group * group_channels + skipped,
                pixels > 1 ? width.stride * channels : 0, length, pixels},
               out + done * stride + written, stride);
      written += length;
      skipped = 0;
      if (++tap_x < runs_per_line) continue;
      tap_x = 0;
      if (++tap_y < height.kernel) continue;
      tap_y = 0;
      ++tap_z;
    }
    done += pixels;
  }
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(CopyPadded);
HWY_EXPORT(GatherBlock);

void CopyRows(const float* from, int64_t stride, int64_t rows, int64_t columns, float* out) {
  HWY_DYNAMIC_DISPATCH(CopyPadded)(from, stride, rows, columns, out);
}

void GatherWindows(const ConvProblem& problem, const float* x, const WindowBlock& block, float* out,
                   int64_t stride) {
  HWY_DYNAMIC_DISPATCH(GatherBlock)(problem, x, block, out, stride);
}

}  // namespace phi::inline v1::onednn
#endif
