#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/backends/gpu/launch.h"
#include "phi/kernels/gpu/divisor.h"
#include "phi/kernels/gpu/number_type.h"

namespace phi::inline v1::gpu {

// What follows the sum, in this order. `kind` is an Activation::Kind.
struct Epilogue {
  enum Kind : uint8_t {
    kNone,
    kRelu,
    kLeakyRelu,
    kClip,
    kSigmoid,
    kHardSigmoid,
    kSilu,
    kHardSwish,
    kGelu,
    kGeluTanh,
    kTanh,
  };

  const std::byte* bias;
  const std::byte* add_before;
  Kind kind;
  float alpha;
  float beta;
  const std::byte* add_after;
};

// Some whole images of a convolution, whose results number less than 2^31. A row is one output
// pixel of one image. Strides count elements.
struct ConvArguments {
  struct Axis {
    Divisor output;
    Divisor kernel;
    uint32_t input;
    uint32_t stride;
    uint32_t dilation;
    uint32_t before;
  };

  const std::byte* x;
  const std::byte* filter;  // [taps, C / groups, O]
  std::byte* out;
  Epilogue epilogue;
  NumberType type;
  bool channels_last;
  // Whether four channels of x, and four outputs of the filter, can be read in one access.
  bool x_in_quads;
  bool filter_in_quads;

  Axis axes[3];
  uint32_t rows;
  uint32_t taps;
  uint32_t group_inputs;
  Divisor input_quads;  // group_inputs / 4, rounded up.
  Divisor group_outputs;
  Divisor outputs;
  Divisor pixels;  // Of one result.
  int64_t x_image_stride;
  int64_t x_channel_stride;
  int64_t x_pixel_stride;

  uint32_t first_block;
  Divisor column_tiles;  // For the matrix product: along a group's outputs, then the rows.
  Divisor row_tiles;
};

enum class ConvMethod : uint8_t {
  kGemm64,   // A block computes 64 rows of 64 outputs,
  kGemm128,  // or 128 of 128.
  kDirect,   // A thread computes one result.
  kFinish,   // `out` holds the sums already, and only the epilogue is left.
};

hipError_t LaunchGemmConv(uint32_t blocks, hipStream_t stream, int tile,
                          const ConvArguments& arguments);
hipError_t LaunchDirectConv(uint32_t blocks, hipStream_t stream, bool has_sums,
                            const ConvArguments& arguments);

}  // namespace phi::inline v1::gpu
