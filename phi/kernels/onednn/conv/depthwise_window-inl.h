// The inner loop of both depthwise kernels, compiled once for each Highway target.
#if defined(PHI_CONV_DEPTHWISE_WINDOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_CONV_DEPTHWISE_WINDOW_INL_H
#undef PHI_CONV_DEPTHWISE_WINDOW_INL_H
#else
#define PHI_CONV_DEPTHWISE_WINDOW_INL_H
#endif

#include "phi/kernels/onednn/conv/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {

// The inputs that `outputs` neighbours read along one axis.
constexpr int SpanOf(int outputs, int taps, int stride) { return (outputs - 1) * stride + taps; }

// Slides the taps along one axis. Each input is loaded once, for all of the outputs that read it.
template <int kTaps, int kStride, int kOutputs, typename Weight, typename Input>
HWY_INLINE void AddWindows(const Weight& weight, const Input& input, Vector (&sums)[kOutputs]) {
  constexpr int kSpan = SpanOf(kOutputs, kTaps, kStride);
  Vector weights[kTaps];
  PHI_EACH(tap, kTaps) weights[tap] = weight(tap);
  PHI_EACH(at, kSpan) {
    const Vector value = input(at);
    PHI_EACH(output, kOutputs) {
      const int tap = at - output * kStride;
      if (tap >= 0 && tap < kTaps) sums[output] = hn::MulAdd(value, weights[tap], sums[output]);
    }
  }
}

}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
