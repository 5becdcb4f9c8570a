#include "phi/kernels/onednn/conv/depthwise_line.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/depthwise_line.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/depthwise_window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

// Neighbouring outputs that are summed at once, so that each input is loaded once for all of them.
constexpr int kPixels = 7;

// For each line, the addresses of `span` inputs from `start` on, padding included.
HWY_INLINE void ListInputs(const DepthwiseLine& line, int64_t start, int span,
                           const float** pixels) {
  for (int64_t index = 0; index < line.count; ++index) {
    for (int64_t at = start; at < start + span; ++at) {
      const bool inside = at >= 0 && at < line.width.input;
      *pixels++ = inside ? line.inputs[index] + at * line.channels : line.zeros;
    }
  }
}

template <int kTaps, int kStride, typename Part>
HWY_INLINE void SumTile(const DepthwiseLine& line, const float* const* pixels, int64_t shift,
                        int64_t channel, const Part& part, Vector (&sums)[kPixels]) {
  constexpr int kSpan = SpanOf(kPixels, kTaps, kStride);
  const float* const panel = line.panels + channel / kLanes * line.panel_size;
  for (int64_t index = 0; index < line.count; ++index, pixels += kSpan) {
    const float* const taps = panel + line.taps[index] * kLanes;
    AddWindows<kTaps, kStride>(
        [&](int tap) HWY_ATTR { return hn::LoadU(kTag, taps + tap * kLanes); },
        [&](int input) HWY_ATTR { return part.Load(pixels[input] + (shift + channel)); }, sums);
  }
}

template <int kTaps, int kStride>
void RunLine(const DepthwiseLine& line, const Epilogue& epilogue) {
  constexpr int kSpan = SpanOf(kPixels, kTaps, kStride);
  const int64_t channels = line.channels;
  const int64_t width = line.width.input;
  const float* pixels[kMaxDepthwiseLines * kSpan];
  auto upcoming = reinterpret_cast<uintptr_t>(line.upcoming);
  // Tiles that read no padding share the addresses of the first such tile, `shift` floats on.
  bool shares = false;
  int64_t shift = 0;
  for (int64_t first = 0; first < line.width.output; first += kPixels) {
    const int64_t start = first * kStride - line.width.before;
    const bool interior = start >= 0 && start + kSpan <= width;
    if (shares && interior) {
      shift += kPixels * kStride * channels;
    } else {
      ListInputs(line, start, kSpan, pixels);
      shift = 0;
    }
    shares = interior;
    const int64_t outputs = std::min<int64_t>(kPixels, line.width.output - first);
    const int64_t offset = line.offset + first * channels;
    const FusedSteps steps = epilogue.FusedAt(offset, 0);
    float* const out = epilogue.out() + offset;
    math::ForEachVector(channels, [&](int64_t channel, auto part) HWY_ATTR {
      // Stepping across channels is a pattern that the hardware does not fetch ahead of.
      for (int64_t index = 0; index < line.upcoming_lines; ++index) {
        PHI_UNROLLED
        for (int i = 0; i < kPixels * kStride; ++i, upcoming += kLanes * sizeof(float))
          Fetch(upcoming);
      }
      Vector sums[kPixels];
      const Vector bias = steps.bias != nullptr ? part.Load(steps.bias + channel) : Splat(0);
      PHI_UNROLLED
      for (Vector& sum : sums) sum = bias;
      SumTile<kTaps, kStride>(line, pixels, shift, channel, part, sums);
      PHI_UNROLLED
      for (int pixel = 0; pixel < kPixels; ++pixel) {
        if (pixel < outputs) StoreFused(sums[pixel], steps, part, out, pixel * channels + channel);
      }
    });
    epilogue.Finish({offset, outputs, channels, channels});
  }
}

void RunAnyLine(const DepthwiseLine& line, const Epilogue& epilogue) {
  constexpr decltype(&RunLine<3, 1>) kKernels[3][2] = {{RunLine<3, 1>, RunLine<3, 2>},
                                                       {RunLine<5, 1>, RunLine<5, 2>},
                                                       {RunLine<7, 1>, RunLine<7, 2>}};
  kKernels[line.width.kernel / 2 - 1][line.width.stride - 1](line, epilogue);
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(RunAnyLine);

bool HasDepthwiseKernel(const WindowAxis& width) {
  return (width.kernel == 3 || width.kernel == 5 || width.kernel == 7) && width.stride <= 2 &&
         width.dilation == 1;
}

void RunDepthwiseLine(const DepthwiseLine& line, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(RunAnyLine)(line, epilogue);
}

}  // namespace phi::inline v1::onednn
#endif
