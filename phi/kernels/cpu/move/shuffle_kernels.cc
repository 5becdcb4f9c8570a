#include "phi/kernels/cpu/move/shuffle_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/move/shuffle_kernels.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kVectorBytes = std::clamp<int>(HWY_MAX_BYTES, 16, 64);
// Without AVX-512 VBMI, a byte can only be picked from within a 16-byte block.
constexpr bool kBytesCrossBlocks = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

template <typename Lane, int kBytes>
constexpr int kWindowBytes = sizeof(Lane) > 1 || kBytesCrossBlocks ? kBytes : 16;

template <class D>
HWY_INLINE hn::Vec<D> Pick(D d, const std::byte* window, hn::Vec<D> positions) {
  const hn::Repartition<uint8_t, D> bytes;
  const auto* from = reinterpret_cast<const uint8_t*>(window);
  if constexpr (kWindowBytes<hn::TFromD<D>, D().MaxBytes()> == 16 && sizeof(hn::TFromD<D>) == 1) {
    return hn::TableLookupBytes(hn::LoadDup128(d, from), positions);
  } else {
    return hn::TableLookupLanes(hn::BitCast(d, hn::LoadU(bytes, from)),
                                hn::IndicesFromVec(d, positions));
  }
}

// `offsets` are the vector's: in the destination, then of each window.
template <class D>
HWY_INLINE void BuildVector(D d, hn::Vec<D> positions, hn::Vec<D> owners, const int64_t* offsets,
                            int windows, const std::byte* from, std::byte* to) {
  const hn::Repartition<uint8_t, D> bytes;
  auto result = Pick(d, from + offsets[1], positions);
  auto window = hn::Zero(d);
  HWY_UNROLL(4)
  for (int i = 1; i < windows; ++i) {
    window = hn::Add(window, hn::Set(d, 1));
    result =
        hn::IfThenElse(hn::Eq(owners, window), Pick(d, from + offsets[1 + i], positions), result);
  }
  hn::StoreU(hn::BitCast(bytes, result), bytes, reinterpret_cast<uint8_t*>(to + offsets[0]));
}

// kWindows is 0 where the count is only known at run time.
template <typename Lane, int kBytes, int kWindows>
void Shuffle(const ShuffleLoop& loop, const std::byte* src, std::byte* dst, Slice slice) {
  const hn::FixedTag<Lane, kBytes / sizeof(Lane)> d;
  const auto load = [d](const uint8_t* table) HWY_ATTR {
    return hn::BitCast(d, hn::Load(hn::FixedTag<uint8_t, kBytes>(), table));
  };
  const int windows = kWindows > 0 ? kWindows : loop.windows;
  const std::span<const ShuffleLoop::Lanes> pattern = loop.lanes;
  const int64_t* const first_offsets = loop.offsets.data();

  // The tables of one vector stay in registers.
  if (kWindows > 0 && pattern.size() == 1) {
    const auto positions = load(pattern[0].position);
    const auto owners = load(pattern[0].window);
    int64_t offsets[1 + ShuffleKernelInfo::kUnrolledWindows] = {};
    std::copy_n(first_offsets, 1 + kWindows, offsets);
    for (const Offsets step : slice.Of(loop.steps)) {
      BuildVector(d, positions, owners, offsets, windows, src + step.src, dst + step.dst);
    }
    return;
  }
  for (const Offsets step : slice.Of(loop.steps)) {
    const int64_t* offsets = first_offsets;
    for (const ShuffleLoop::Lanes& lanes : pattern) {
      BuildVector(d, load(lanes.position), load(lanes.window), offsets, windows, src + step.src,
                  dst + step.dst);
      offsets += 1 + windows;
    }
  }
}

template <typename Lane, int kBytes>
constexpr ShuffleKernelInfo kKernel{sizeof(Lane),
                                    kBytes,
                                    kWindowBytes<Lane, kBytes>,
                                    Shuffle<Lane, kBytes, 0>,
                                    {Shuffle<Lane, kBytes, 1>, Shuffle<Lane, kBytes, 2>,
                                     Shuffle<Lane, kBytes, 3>, Shuffle<Lane, kBytes, 4>}};

std::span<const ShuffleKernelInfo> Kernels() {
  static constexpr ShuffleKernelInfo kKernels[] = {
#if HWY_MAX_BYTES > 16 && HWY_TARGET > HWY_AVX3_DL
      kKernel<uint32_t, kVectorBytes>,
#endif
      kKernel<uint8_t, kVectorBytes>,
#if HWY_MAX_BYTES > 16
      kKernel<uint8_t, 16>,
#endif
  };
  return kKernels;
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

HWY_EXPORT(Kernels);

std::span<const ShuffleKernelInfo> ShuffleKernels() { return HWY_DYNAMIC_DISPATCH(Kernels)(); }

}  // namespace phi::inline v1::cpu
#endif
