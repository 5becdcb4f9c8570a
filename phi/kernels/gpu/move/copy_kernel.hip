// The vector copy: lanes take consecutive units of the destination, straight from the source.

#include "phi/backends/gpu/device.h"
#include "phi/kernels/gpu/move/arguments.h"

namespace phi::inline v1::gpu {

template <typename Unit>
PHI_KERNEL(6)
CopyUnits(PHI_KERNEL_ARGUMENT CopyArguments given) {
  const CopyArguments& args = InPlace(given);
  const uint32_t first = blockIdx.x * (kBlockThreads * kCopySteps) +
                         FirstItem(threadIdx.x, args.wavefront, kCopySteps);
  int64_t from[kCopySteps] = {};
  int64_t to[kCopySteps] = {};
  PHI_NO_UNROLL
  for (int k = 0; k < args.rank; ++k) {
    const CopyArguments::Axis axis = args.axes[k];
    PHI_UNROLL
    for (int i = 0; i < kCopySteps; ++i) {
      const uint32_t count = axis.inner.Divide(first + i * args.wavefront);
      from[i] += count * axis.src_step;
      to[i] += count * axis.dst_step;
    }
  }

  // All of the loads are in flight before the first store waits for one.
  Unit units[kCopySteps] = {};
  PHI_UNROLL
  for (int i = 0; i < kCopySteps; ++i) {
    if (first + i * args.wavefront >= args.units || args.src == nullptr) continue;
    units[i] = LoadGlobal<Unit>(args.src + from[i]);
  }
  PHI_UNROLL
  for (int i = 0; i < kCopySteps; ++i) {
    if (first + i * args.wavefront < args.units) StoreGlobal(args.dst + to[i], units[i]);
  }
}

hipError_t LaunchCopy(const Launch& launch, int unit, const CopyArguments& arguments) {
  const auto kernel = unit == 1   ? CopyUnits<uint8_t>
                      : unit == 2 ? CopyUnits<uint16_t>
                      : unit == 4 ? CopyUnits<uint32_t>
                      : unit == 8 ? CopyUnits<uint64_t>
                                  : CopyUnits<uint4>;
  return LaunchKernel(kernel, launch, arguments);
}

}  // namespace phi::inline v1::gpu
