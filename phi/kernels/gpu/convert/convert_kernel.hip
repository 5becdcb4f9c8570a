// A tile kernel that computes between its gather and its store. The dtypes are run-time values that
// all lanes share, so there is one kernel for each width of result and precision.

#include "phi/kernels/gpu/convert/arguments.h"
#include "phi/kernels/gpu/move/tile_store.h"
#include "phi/kernels/gpu/numbers.h"

namespace phi::inline v1::gpu {

template <typename Bits, typename Work, int kCount>
PHI_DEVICE void GatherNumbers(const ConvertArguments& args, const uint32_t (&offsets)[kCount],
                              Work (&values)[kCount]) {
  PHI_UNROLL
  for (int j = 0; j < kCount; ++j) {
    values[j] = Decode<Work>(args.src_type, Gather<Bits>(args.tile, offsets[j]));
  }
}

// Units outside a run may name any channel.
template <typename Work>
PHI_DEVICE Scale<Work> ScaleOf(const ConvertArguments& args, uint32_t channel) {
  channel = channel < args.last_channel ? channel : args.last_channel;
  if (args.table != nullptr) {
    return LoadGlobal<Scale<Work>>(args.table + channel * sizeof(Scale<Work>));
  }
  if constexpr (std::is_same_v<Work, float>) {
    return args.in_float[channel];
  } else {
    return args.in_double[channel];
  }
}

template <typename Unit, typename Work, int kCount>
PHI_DEVICE void ApplyScales(const ConvertArguments& args, const TargetChunk<Unit>& chunk,
                            Work (&values)[kCount]) {
  const uint32_t channel = args.first_channel + chunk.channel;
  if (args.tile.channels.rank == 0) {
    const Scale<Work> scale = ScaleOf<Work>(args, channel);
    PHI_UNROLL
    for (int j = 0; j < kCount; ++j) values[j] = scale.alpha * values[j] + scale.shift;
    return;
  }
  uint32_t channels[kCount];
  args.tile.channels.Offsets(channel, chunk.first, channels);
  PHI_UNROLL
  for (int j = 0; j < kCount; ++j) {
    const Scale<Work> scale = ScaleOf<Work>(args, channels[j]);
    values[j] = scale.alpha * values[j] + scale.shift;
  }
}

template <typename Unit, typename Work>
PHI_KERNEL(sizeof(Unit) == 1 ? 2 : 4)
ConvertTiles(PHI_KERNEL_ARGUMENT ConvertArguments given) {
  const ConvertArguments& args = InPlace(given);
  ForEachTargetChunk<Unit>(args.tile, [&](const TargetChunk<Unit>& chunk) {
    constexpr int kCount = UnitsOfChunk<Unit>::kCount;
    Work values[kCount];
    if (args.src_unit == 1) {
      GatherNumbers<uint8_t>(args, chunk.offsets, values);
    } else if (args.src_unit == 2) {
      GatherNumbers<uint16_t>(args, chunk.offsets, values);
    } else if (args.src_unit == 4 || std::is_same_v<Work, float>) {
      GatherNumbers<uint32_t>(args, chunk.offsets, values);
    } else {
      GatherNumbers<uint64_t>(args, chunk.offsets, values);
    }
    ApplyScales(args, chunk, values);

    UnitsOfChunk<Unit> units;
    if (args.beta != 0) {
      units = chunk.Load();
      PHI_UNROLL
      for (int j = 0; j < kCount; ++j) {
        values[j] += static_cast<Work>(args.beta) * Decode<Work>(args.dst_type, units.at[j]);
      }
    }
    PHI_UNROLL
    for (int j = 0; j < kCount; ++j) units.at[j] = Encode<Unit>(args.dst_type, values[j]);
    chunk.Store(units);
  });
}

PHI_KERNEL(1) UploadWords(PHI_KERNEL_ARGUMENT UploadArguments given) {
  const UploadArguments& args = InPlace(given);
  if (threadIdx.x >= args.count) return;
  StoreGlobal(args.dst + threadIdx.x * sizeof(uint64_t), args.words[threadIdx.x]);
}

template <typename Unit>
auto KernelFor(bool in_double) {
  return in_double ? ConvertTiles<Unit, double> : ConvertTiles<Unit, float>;
}

hipError_t LaunchConvert(const Launch& launch, int dst_unit, bool in_double,
                         const ConvertArguments& arguments) {
  const auto kernel = dst_unit == 1   ? KernelFor<uint8_t>(in_double)
                      : dst_unit == 2 ? KernelFor<uint16_t>(in_double)
                      : dst_unit == 4 ? KernelFor<uint32_t>(in_double)
                                      : ConvertTiles<uint64_t, double>;
  return LaunchKernel(kernel, launch, arguments);
}

hipError_t LaunchUpload(hipStream_t stream, const UploadArguments& arguments) {
  return LaunchKernel(UploadWords, {1, 0, stream}, arguments);
}

}  // namespace phi::inline v1::gpu
