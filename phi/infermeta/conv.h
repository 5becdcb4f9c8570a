#pragma once

#include <array>
#include <optional>
#include <string>

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/window.h"

namespace phi::inline v1 {

// A true convolution flips the kernel; cross-correlation, which networks use, does not.
enum class ConvMode : uint8_t { kCorrelation, kConvolution };

struct Activation {
  enum Kind : uint8_t {
    kNone,
    kRelu,
    kLeakyRelu,  // alpha * x below zero.
    kClip,       // To [alpha, beta].
    kSigmoid,
    kHardSigmoid,  // alpha * x + beta, clipped to [0, 1].
    kSilu,
    kHardSwish,  // x * clip(x / 6 + 1 / 2, 0, 1).
    kGelu,
    kGeluTanh,
    kTanh,
  };
  Kind kind = kNone;
  float alpha = 0;
  float beta = 0;

  friend bool operator==(const Activation& a, const Activation& b) = default;
};

// Where a second input, of the result's shape, is added.
enum class Residual : uint8_t { kNone, kBeforeActivation, kAfterActivation };

struct ConvOptions {
  WindowOptions window = {};
  int64_t groups = 1;
  // Of x and the result: channels first (NCHW, NCDHW) or last (NHWC, NDHWC), at any rank.
  // ALL_LAYOUT takes the tag of x. The weights are always [O, C / groups, ...].
  DataLayout layout = DataLayout::ALL_LAYOUT;
  ConvMode mode = ConvMode::kCorrelation;
  Activation activation = {};
  // Where a residual input is given, kNone stands for kBeforeActivation.
  Residual residual = Residual::kNone;
  // Empty takes the choice of an earlier search, else the heuristic's.
  std::string algorithm = {};
};

// One checked cross-correlation, on no particular device.
struct PHI_API ConvProblem {
  DataType dtype = DataType::FLOAT32;
  bool channels_last = false;
  int64_t batch = 1;
  int64_t in_channels = 1;
  int64_t out_channels = 1;
  int64_t groups = 1;
  // Depth, height and width. Only the last `spatial_rank` are real; those before have extent 1.
  std::array<WindowAxis, 3> axes;
  int spatial_rank = 2;
  bool has_bias = false;
  Activation activation;
  Residual residual = Residual::kNone;

  int64_t Product(int64_t WindowAxis::* extent) const {
    return axes[0].*extent * axes[1].*extent * axes[2].*extent;
  }
  // Positions in one image, and in the kernel.
  int64_t in_pixels() const { return Product(&WindowAxis::input); }
  int64_t out_pixels() const { return Product(&WindowAxis::output); }
  int64_t taps() const { return Product(&WindowAxis::kernel); }

  // One value for each real axis.
  DDim Spatial(int64_t WindowAxis::* value) const;
  // In the problem's layout.
  DDim input_dims() const;
  DDim output_dims() const;
  DataLayout layout() const;

  size_t Hash() const;
  friend bool operator==(const ConvProblem& a, const ConvProblem& b) = default;
};

PHI_API std::ostream& operator<<(std::ostream& os, const ConvProblem& problem);

// Throws unless `w_dims` is [O, C / groups] and 1 to 3 kernel extents.
PHI_API void CheckConvFilter(const DDim& w_dims, int64_t groups);

// The shape of the result. Channels are first unless the options say otherwise.
PHI_API DDim ConvOutputShape(const DDim& x_dims, const DDim& w_dims, const ConvOptions& options);

// Checks all that can be checked before the input is known.
PHI_API void CheckConvWeights(const DenseTensor& w, const std::optional<DenseTensor>& bias,
                              const ConvOptions& options);

// Checks the shapes, dtypes and options. No tensor needs storage.
PHI_API ConvProblem ConvInferMeta(const DenseTensor& x, const DenseTensor& w,
                                  const std::optional<DenseTensor>& bias,
                                  const ConvOptions& options);

}  // namespace phi::inline v1
