#pragma once

#include <cstdint>
#include <vector>

#include "phi/core/ddim.h"

namespace phi::inline v1 {

// The SAME modes give ceil(input / stride) outputs. An odd total puts its extra padding after the
// data (kSame, ONNX's SAME_UPPER) or before it (kSameLower).
enum class PaddingMode : uint8_t { kExplicit, kValid, kSame, kSameLower };

// How a convolution's or a pool's window slides. An empty list stands for the default.
struct WindowOptions {
  std::vector<int64_t> strides = {};    // One for each axis.
  std::vector<int64_t> paddings = {};   // One for each axis, or before0, after0, before1, ...
  std::vector<int64_t> dilations = {};  // One for each axis.
  PaddingMode padding_mode = PaddingMode::kExplicit;  // Any other mode ignores `paddings`.
};

// Output i reads the inputs i * stride - before + k * dilation, for each k below `kernel`.
struct WindowAxis {
  int64_t input = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;
  int64_t output = 1;

  constexpr int64_t span() const { return (kernel - 1) * dilation + 1; }
  // How far the last window reaches past the input. It exceeds `after` only in ceil mode, and is
  // negative where the end of the input is never read.
  constexpr int64_t overhang() const { return (output - 1) * stride + span() - before - input; }

  friend bool operator==(const WindowAxis& a, const WindowAxis& b) = default;
};

// Pooling's ceil mode keeps a last, partial window, unless it would start past the input.
enum class Rounding : uint8_t { kFloor, kCeil };

// The output-length rule, for the spatial extents `input` and `kernel`. Errors start with `op`.
PHI_API std::vector<WindowAxis> InferWindow(const char* op, const DDim& input, const DDim& kernel,
                                            const WindowOptions& options,
                                            Rounding rounding = Rounding::kFloor);

}  // namespace phi::inline v1
