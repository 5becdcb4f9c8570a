// The tiled and packed plans: a block moves one tile through shared memory.

#include "phi/kernels/gpu/move/tile_store.h"

namespace phi::inline v1::gpu {

// Where Word is wider than Unit, its units belong to sibling runs of the destination: the lane
// transposes them in registers, and stores a chunk of each.
template <typename Unit, typename Word = Unit>
PHI_KERNEL(4)
MoveTiles(PHI_KERNEL_ARGUMENT TileArguments given) {
  const TileArguments& args = InPlace(given);
  ForEachTargetChunk<Unit>(args, [&](const TargetChunk<Unit>& chunk) {
    constexpr int kCount = UnitsOfChunk<Unit>::kCount;
    constexpr int kSiblings = kCount / UnitsOfChunk<Word>::kCount;
    Word words[kCount];
    PHI_UNROLL
    for (int j = 0; j < kCount; ++j) words[j] = Gather<Word>(args, chunk.offsets[j]);

    PHI_UNROLL
    for (int sibling = 0; sibling < kSiblings; ++sibling) {
      UnitsOfChunk<Unit> units;
      PHI_UNROLL
      for (int j = 0; j < kCount; ++j) {
        if constexpr (kSiblings == 1) {
          units.at[j] = words[j];
        } else {
          units.at[j] = static_cast<Unit>(words[j] >> (8 * sizeof(Unit) * sibling));
        }
      }
      chunk.Store(units, sibling * args.sibling_stride);
    }
  });
}

hipError_t LaunchTile(const Launch& launch, int unit, bool siblings,
                      const TileArguments& arguments) {
  const auto kernel = unit == 1   ? (siblings ? MoveTiles<uint8_t, uint32_t> : MoveTiles<uint8_t>)
                      : unit == 2 ? (siblings ? MoveTiles<uint16_t, uint32_t> : MoveTiles<uint16_t>)
                      : unit == 4 ? MoveTiles<uint32_t>
                      : unit == 8 ? MoveTiles<uint64_t>
                                  : MoveTiles<uint4>;
  return LaunchKernel(kernel, launch, arguments);
}

}  // namespace phi::inline v1::gpu
