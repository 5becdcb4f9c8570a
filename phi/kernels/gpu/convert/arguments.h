#pragma once

#include "phi/kernels/gpu/move/arguments.h"
#include "phi/kernels/gpu/number_type.h"

namespace phi::inline v1::gpu {

// An image's coefficients fit among the arguments. More go to a table in device memory.
inline constexpr int kInlineChannels = 4;

template <typename Work>
struct alignas(2 * sizeof(Work)) Scale {
  Work alpha;
  Work shift;
};

struct ConvertArguments {
  TileArguments tile;
  NumberType src_type;
  NumberType dst_type;
  uint32_t src_unit;
  uint32_t first_channel;
  uint32_t last_channel;  // Of all the coefficients.
  double beta;
  const std::byte* table;  // Of Scales. Null where they are inline.
  Scale<float> in_float[kInlineChannels];
  Scale<double> in_double[kInlineChannels];
};

hipError_t LaunchConvert(const Launch& launch, int dst_unit, bool in_double,
                         const ConvertArguments& arguments);

// A few of the host's bytes, carried to the device as a kernel's argument. Unlike a copy, that
// never waits, and leaves a captured graph with no pointer into the host's memory.
struct UploadArguments {
  std::byte* dst;
  uint32_t count;
  uint64_t words[kBlockThreads];
};

hipError_t LaunchUpload(hipStream_t stream, const UploadArguments& arguments);

}  // namespace phi::inline v1::gpu
