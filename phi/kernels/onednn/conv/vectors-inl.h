// What the convolutions' vector kernels share, compiled once for each Highway target.
#if defined(PHI_CONV_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_CONV_VECTORS_INL_H
#undef PHI_CONV_VECTORS_INL_H
#else
#define PHI_CONV_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>

#include "phi/kernels/cpu/rows/functions-inl.h"
#include "phi/kernels/onednn/conv/epilogue.h"

// Arrays of vectors stay in registers only where their loops are unrolled in full. Under a
// sanitizer they stay in memory anyway, and unrolling would only multiply the time to compile.
#if HWY_IS_ASAN
#define PHI_UNROLLED
#else
#define PHI_UNROLLED HWY_UNROLL(32)
#endif
#define PHI_EACH(index, count) PHI_UNROLLED for (int index = 0; index < (count); ++index)

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace math = cpu::HWY_NAMESPACE;
using math::kLanes;
using math::kTag;
using math::Splat;
using math::Vector;

// A whole vector, or its first `count` lanes where there are fewer. The other lanes load as zero.
HWY_INLINE Vector LoadSome(const float* from, int64_t count) {
  return HWY_LIKELY(count >= kLanes) ? hn::LoadU(kTag, from) : hn::LoadN(kTag, from, count);
}

HWY_INLINE void StoreSome(Vector values, float* to, int64_t count) {
  HWY_LIKELY(count >= kLanes) ? hn::StoreU(values, kTag, to) : hn::StoreN(values, kTag, to, count);
}

// Starts loading a cache line. The address need not be valid.
template <int kLocality = 3>
HWY_INLINE void Fetch(uintptr_t address) {
  __builtin_prefetch(std::bit_cast<const void*>(address), 0, kLocality);
}

// NaN passes through. On x86 that comes free: its minimum and maximum then give the second operand.
HWY_INLINE Vector Clamp(Vector values, Vector low, Vector high) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
  return hn::Min(high, hn::Max(low, values));
#else
  return math::Clip(values, low, high);
#endif
}

// Applies the steps that follow the bias to the sums of the element at `at`, and stores them.
template <typename Part>
HWY_INLINE void StoreFused(Vector sums, const FusedSteps& steps, const Part& part, float* out,
                           int64_t at) {
  if (steps.addend != nullptr) sums = hn::Add(sums, part.Load(steps.addend + at));
  part.Store(steps.clamps ? Clamp(sums, Splat(steps.low), Splat(steps.high)) : sums, out + at);
}

}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
