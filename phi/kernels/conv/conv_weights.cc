#include "phi/kernels/conv/conv_weights.h"

#include "phi/kernels/conv/registered_kernels.h"

namespace phi::inline v1 {
namespace {

DenseTensor Flipped(const DenseTensor& w) {
  DDim strides = w.strides();
  for (int axis = 2; axis < strides.size(); ++axis) strides[axis] = -strides[axis];
  const int64_t taps = w.numel() / (w.dims()[0] * w.dims()[1]);
  return w.View(w.dims(), strides, taps - 1);
}

}  // namespace

ConvWeights::ConvWeights(const DeviceContext& dev_ctx, const DenseTensor& w,
                         const std::optional<DenseTensor>& bias, const ConvOptions& options)
    : w_(DenseConvInput(dev_ctx, "w", w)) {
  if (bias) bias_ = DenseConvInput(dev_ctx, "bias", *bias);
  CheckConvWeights(w_, bias_, options);
  filter_ = options.mode == ConvMode::kCorrelation ? w_ : DenseConvInput(dev_ctx, "w", Flipped(w_));
}

std::shared_ptr<const void> ConvWeights::Packed(
    const std::string& format, FunctionRef<std::shared_ptr<const void>()> pack) const {
  {
    const std::lock_guard lock(mutex_);
    if (auto held = packed_[format].lock()) return held;
  }
  std::shared_ptr<const void> made = pack();
  const std::lock_guard lock(mutex_);
  packed_[format] = made;
  return made;
}

}  // namespace phi::inline v1
