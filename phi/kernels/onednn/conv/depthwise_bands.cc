#include "phi/kernels/onednn/conv/depthwise_bands.h"

#include <algorithm>
#include <utility>

#include "phi/core/integer_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/depthwise_bands.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/depthwise_window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

// Stepping across rows is a pattern that the hardware does not fetch ahead of.
constexpr int64_t kFetchAheadBytes = 4 << 10;

template <int kStride>
HWY_INLINE Vector LoadStrided(const float* from) {
  const Vector low = hn::LoadU(kTag, from);
  if constexpr (kStride == 1) return low;
#if HWY_TARGET != HWY_SCALAR
  return hn::ConcatEven(kTag, hn::LoadU(kTag, from + kLanes), low);
#endif
  return low;
}

// The lanes whose columns, from `first` on, are no padding.
template <int kStride>
HWY_INLINE auto Inside(int64_t first, int64_t width) {
  const hn::RebindToUnsigned<decltype(kTag)> d;
  const auto columns = hn::Add(hn::ShiftLeft<kStride - 1>(hn::Iota(d, 0)), hn::Set(d, first));
  return hn::RebindMask(kTag, hn::Lt(columns, hn::Set(d, width)));
}

HWY_INLINE void FetchLines(const float* from, int64_t floats) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(from) + kFetchAheadBytes;
  for (uintptr_t at = 0; at < floats * sizeof(float); at += 64) Fetch(start + at);
}

// A row whose margins lie outside the tensor is read from a copy.
HWY_NOINLINE void CopyOuterRows(const DepthwiseBands& bands, int span, const float** rows) {
  const ConvProblem& problem = *bands.problem;
  const int64_t width = problem.axes[2].input;
  const int64_t size = problem.batch * problem.in_channels * problem.in_pixels();
  for (int row = 0; row < span; ++row) {
    if (rows[row] == bands.zeros + kRowMargin) continue;
    const int64_t offset = rows[row] - bands.x;
    if (offset >= kRowMargin && offset + width + kRowMargin <= size) continue;
    float* const copy = bands.spare_rows + row * (width + 2 * kRowMargin) + kRowMargin;
    std::copy_n(std::exchange(rows[row], copy), width, copy);
  }
}

template <int kTaps, int kStride>
void RunBands(const DepthwiseBands& bands, const Epilogue& epilogue) {
  constexpr int kSpan = SpanOf(kBandRows, kTaps, kStride);
  static_assert(kSpan <= kMaxBandSpan);
  const ConvProblem& problem = *bands.problem;
  const WindowAxis height = problem.axes[1];
  const WindowAxis width = problem.axes[2];
  const int64_t pixels = problem.in_pixels();
  const int64_t planes = problem.batch * problem.in_channels;
  const int64_t outer_planes = CeilDiv(kRowMargin, pixels);
  const int64_t per_plane = CeilDiv(height.output, kBandRows);

  int64_t plane = bands.begin / per_plane;
  int64_t channel = plane % problem.in_channels;
  int64_t first_row = bands.begin % per_plane * kBandRows;
  for (int64_t band = bands.begin; band < bands.end; ++band) {
    const float* const input = bands.x + plane * pixels;
    const float* rows[kSpan];
    PHI_EACH(row, kSpan) {
      const int64_t y = first_row * kStride - height.before + row;
      rows[row] = y >= 0 && y < height.input ? input + y * width.input : bands.zeros + kRowMargin;
    }
    if (plane < outer_planes || plane + outer_planes >= planes) CopyOuterRows(bands, kSpan, rows);

    const int64_t outputs = std::min<int64_t>(kBandRows, height.output - first_row);
    const int64_t offset = (plane * height.output + first_row) * width.output;
    const FusedSteps steps = epilogue.FusedAt(offset, channel);
    const float* const filter = bands.filters + channel * kTaps * width.kernel;
    float* const out = epilogue.out() + offset;
    math::ForEachVector(width.output, [&](int64_t column, auto part) HWY_ATTR {
      const int64_t done = outputs * column;
      const int64_t share = outputs * std::min(kLanes, width.output - column);
      FetchLines(input + (first_row * width.input + done * kStride) * kStride,
                 share * kStride * kStride);
      FetchLines(out + done, share);

      Vector sums[kBandRows];
      PHI_EACH(row, kBandRows) sums[row] = Splat(steps.bias != nullptr ? *steps.bias : 0);
      for (int64_t tap_x = 0; tap_x < width.kernel; ++tap_x) {
        const int64_t first = column * kStride - width.before + tap_x;
        const auto inside = Inside<kStride>(first, width.input);
        AddWindows<kTaps, kStride>(
            [&](int tap_y) HWY_ATTR { return Splat(filter[tap_y * width.kernel + tap_x]); },
            [&](int row) HWY_ATTR {
              return hn::IfThenElseZero(inside, LoadStrided<kStride>(rows[row] + first));
            },
            sums);
      }
      PHI_EACH(row, kBandRows) {
        if (row < outputs) StoreFused(sums[row], steps, part, out, row * width.output + column);
      }
    });
    epilogue.Finish({offset, outputs, width.output, width.output});

    first_row += kBandRows;
    if (first_row < height.output) continue;
    first_row = 0;
    ++plane;
    if (++channel == problem.in_channels) channel = 0;
  }
}

void RunAnyBands(const DepthwiseBands& bands, const Epilogue& epilogue) {
  constexpr decltype(&RunBands<3, 1>) kKernels[3][2] = {{RunBands<3, 1>, RunBands<3, 2>},
                                                        {RunBands<5, 1>, RunBands<5, 2>},
                                                        {RunBands<7, 1>, RunBands<7, 2>}};
  const WindowAxis& height = bands.problem->axes[1];
  kKernels[height.kernel / 2 - 1][height.stride - 1](bands, epilogue);
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(RunAnyBands);

void RunDepthwiseBands(const DepthwiseBands& bands, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(RunAnyBands)(bands, epilogue);
}

}  // namespace phi::inline v1::onednn
#endif
