// One thread for each result, in the order of memory: for groups too narrow for a matrix product.

#include "phi/kernels/gpu/conv/window.h"

namespace phi::inline v1::gpu {

template <typename Bits>
PHI_DEVICE float SumWindow(const ConvArguments& args, uint32_t row, uint32_t output) {
  const Window window(args, row, args.group_outputs.Divide(output));
  float sum = 0;
  for (uint32_t tap = 0; tap < args.taps; ++tap) {
    const int64_t first = window.Locate(args, tap);
    PHI_NO_UNROLL
    for (uint32_t c = 0; c < args.group_inputs; ++c) {
      const int64_t weight = int64_t{tap * args.group_inputs + c} * args.outputs.value + output;
      const float x =
          first < 0 ? 0 : LoadNumber<Bits>(args, args.x, first + c * args.x_channel_stride);
      sum += x * LoadNumber<Bits>(args, args.filter, weight);
    }
  }
  return sum;
}

template <typename Bits, bool kHasSums>
PHI_KERNEL(4)
DirectConv(PHI_KERNEL_ARGUMENT ConvArguments given) {
  const ConvArguments& args = InPlace(given);
  const uint32_t index = (args.first_block + blockIdx.x) * kBlockThreads + threadIdx.x;
  if (index >= args.rows * args.outputs.value) return;
  const uint32_t plane = args.channels_last ? index : args.pixels.Divide(index);
  const uint32_t outer = args.outputs.Divide(plane);
  const uint32_t output = plane - outer * args.outputs.value;
  const uint32_t row = args.channels_last ? outer : index - (plane - outer) * args.pixels.value;
  const float sum =
      kHasSums ? LoadNumber<Bits>(args, args.out, index) : SumWindow<Bits>(args, row, output);
  StoreResult<Bits>(args, row, output, sum);
}

hipError_t LaunchDirectConv(uint32_t blocks, hipStream_t stream, bool has_sums,
                            const ConvArguments& arguments) {
  const auto kernel = arguments.type == NumberType::kFloat32
                          ? (has_sums ? DirectConv<uint32_t, true> : DirectConv<uint32_t, false>)
                          : (has_sums ? DirectConv<uint16_t, true> : DirectConv<uint16_t, false>);
  return LaunchKernel(kernel, {blocks, 0, stream}, arguments);
}

}  // namespace phi::inline v1::gpu
