#pragma once

// What the convolution kernels share: where a window lies, and what happens to its sum.

#include "phi/kernels/gpu/conv/arguments.h"
#include "phi/kernels/gpu/numbers.h"

namespace phi::inline v1::gpu {

// The inputs of one row and one group.
class Window {
 public:
  PHI_DEVICE Window(const ConvArguments& args, uint32_t row, uint32_t group) {
    PHI_UNROLL
    for (int k = 2; k >= 0; --k) {
      const ConvArguments::Axis& axis = args.axes[k];
      const uint32_t outer = axis.output.Divide(row);
      corner_[k] = (row - outer * axis.output.value) * axis.stride - axis.before;
      row = outer;
    }
    first_ = row * args.x_image_stride + group * args.group_inputs * args.x_channel_stride;
  }

  // The index in x of a tap's first channel, or -1 where the tap lies in the padding.
  PHI_DEVICE int64_t Locate(const ConvArguments& args, uint32_t tap) const {
    uint32_t at[3];
    bool is_inside = true;
    PHI_UNROLL
    for (int k = 2; k >= 0; --k) {
      const ConvArguments::Axis& axis = args.axes[k];
      const uint32_t outer = axis.kernel.Divide(tap);
      at[k] = corner_[k] + (tap - outer * axis.kernel.value) * axis.dilation;
      is_inside &= at[k] < axis.input;
      tap = outer;
    }
    const uint32_t pixel = (at[0] * args.axes[1].input + at[1]) * args.axes[2].input + at[2];
    return is_inside ? first_ + pixel * args.x_pixel_stride : -1;
  }

 private:
  int64_t first_;
  uint32_t corner_[3];  // Wraps in the padding before the data.
};

template <typename Bits>
PHI_DEVICE float LoadNumber(const ConvArguments& args, const std::byte* array, int64_t index) {
  return Decode<float>(args.type, LoadGlobal<Bits>(array + index * sizeof(Bits)));
}

// NaN stays NaN.
PHI_DEVICE float Clip(float x, float low, float high) {
  return x < low ? low : x > high ? high : x;
}

PHI_DEVICE float Activate(const Epilogue& epilogue, float x) {
  constexpr float kSqrtHalf = 0.70710678F;
  constexpr float kSqrtTwoOverPi = 0.79788456F;
  switch (epilogue.kind) {
    case Epilogue::kNone:
      return x;
    case Epilogue::kRelu:
      return x < 0 ? 0 : x;
    case Epilogue::kLeakyRelu:
      return x < 0 ? epilogue.alpha * x : x;
    case Epilogue::kClip:
      return Clip(x, epilogue.alpha, epilogue.beta);
    case Epilogue::kSigmoid:
      return 1 / (1 + expf(-x));
    case Epilogue::kHardSigmoid:
      return Clip(epilogue.alpha * x + epilogue.beta, 0, 1);
    case Epilogue::kSilu:
      return x / (1 + expf(-x));
    case Epilogue::kHardSwish:
      return x * Clip(x / 6 + 0.5F, 0, 1);
    case Epilogue::kGelu:
      return x / 2 * erfcf(-x * kSqrtHalf);
    case Epilogue::kGeluTanh:
      return x / 2 * (1 + tanhf(kSqrtTwoOverPi * (x + 0.044715F * x * x * x)));
    case Epilogue::kTanh:
      return tanhf(x);
  }
  return x;
}

template <typename Bits>
PHI_DEVICE void StoreResult(const ConvArguments& args, uint32_t row, uint32_t output, float sum) {
  const uint32_t image = args.pixels.Divide(row);
  const uint32_t index =
      args.channels_last ? row * args.outputs.value + output
                         : row + (image * (args.outputs.value - 1) + output) * args.pixels.value;
  const Epilogue& epilogue = args.epilogue;
  if (epilogue.bias != nullptr) sum += LoadNumber<Bits>(args, epilogue.bias, output);
  if (epilogue.add_before != nullptr) sum += LoadNumber<Bits>(args, epilogue.add_before, index);
  sum = Activate(epilogue, sum);
  if (epilogue.add_after != nullptr) sum += LoadNumber<Bits>(args, epilogue.add_after, index);
  StoreGlobal(args.out + index * sizeof(Bits), Encode<Bits>(args.type, sum));
}

}  // namespace phi::inline v1::gpu
