// Vectors of each storage dtype, to and from the float or double lanes that arithmetic uses.
// Highway compiles this once for each instruction set.
#if defined(PHI_KERNELS_CPU_CONVERT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_KERNELS_CPU_CONVERT_LANES_INL_H
#undef PHI_KERNELS_CPU_CONVERT_LANES_INL_H
#else
#define PHI_KERNELS_CPU_CONVERT_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <limits>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::convert::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Where the processor converts no float16, Highway's stand-in knows neither infinity nor NaN.
inline constexpr bool kConvertsHalves = (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) ||
                                        (HWY_ARCH_ARM_A64 && (HWY_TARGET & HWY_ALL_NEON) != 0);

// float16 or bfloat16 to float.
template <class DF, class V>
HWY_INLINE hn::Vec<DF> FromSixteenBits(DF df, V stored) {
  if constexpr (kConvertsHalves || std::is_same_v<hn::TFromV<V>, hwy::bfloat16_t>) {
    return hn::PromoteTo(df, stored);
  } else {
    const hn::RebindToSigned<DF> di;
    const auto bits = hn::PromoteTo(di, hn::BitCast(hn::Rebind<uint16_t, DF>(), stored));
    const auto size = hn::And(bits, hn::Set(di, 0x7FFF));
    const auto rebias = hn::IfThenElse(hn::Lt(size, hn::Set(di, 0x7C00)), hn::Set(di, 112 << 23),
                                       hn::Set(di, 224 << 23));
    const auto normal = hn::Add(hn::ShiftLeft<13>(size), rebias);
    const auto denormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(df, size), hn::Set(df, 0x1p-24F)));
    const auto wide = hn::IfThenElse(hn::Lt(size, hn::Set(di, 0x400)), denormal, normal);
    return hn::BitCast(df, hn::Or(wide, hn::ShiftLeft<16>(hn::Xor(bits, size))));
  }
}

template <typename T, class V>
HWY_INLINE auto ToSixteenBits(V value) {
  const hn::DFromV<V> df;
  const hn::Rebind<T, decltype(df)> stored;
  if constexpr (std::is_same_v<T, hwy::bfloat16_t>) {
    // Arithmetic has made every NaN quiet, so its upper half is one too. That saves Highway's
    // steps.
    const hn::RebindToUnsigned<decltype(df)> du;
    const hn::Repartition<uint16_t, decltype(df)> halves;
    const auto bits = hn::BitCast(du, value);
    const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
    const auto rounded =
        hn::BitCast(halves, hn::MaskedAddOr(bits, hn::RebindMask(du, hn::Eq(value, value)),
                                            hn::Add(bits, odd), hn::Set(du, 0x7FFF)));
    return hn::BitCast(stored, hn::LowerHalf(hn::ConcatOdd(halves, rounded, rounded)));
  } else if constexpr (kConvertsHalves) {
    return hn::DemoteTo(stored, value);
  } else {
    const hn::RebindToSigned<decltype(df)> di;
    const auto size = hn::Min(hn::Abs(value), hn::Set(df, 0x1p16F));
    const auto bits = hn::BitCast(di, size);
    const auto odd = hn::And(hn::ShiftRight<13>(bits), hn::Set(di, 1));
    const auto normal =
        hn::ShiftRight<13>(hn::Add(hn::Add(bits, odd), hn::Set(di, 0xFFF - (112 << 23))));
    const auto denormal = hn::NearestInt(hn::Mul(size, hn::Set(df, 0x1p24F)));
    auto half = hn::IfThenElse(hn::Lt(bits, hn::Set(di, 113 << 23)), denormal, normal);
    half = hn::IfThenElse(hn::RebindMask(di, hn::IsNaN(value)), hn::Set(di, 0x7E00), half);
    const auto sign = hn::And(hn::ShiftRight<16>(hn::BitCast(di, value)), hn::Set(di, 0x8000));
    return hn::BitCast(stored,
                       hn::DemoteTo(hn::RebindToUnsigned<decltype(stored)>(), hn::Or(half, sign)));
  }
}

// Exact, for every dtype that is sent to lanes of D.
template <typename T, class D>
HWY_INLINE hn::Vec<D> LoadWidened(D d, const T* from) {
  using Work = hn::TFromD<D>;
  const hn::Rebind<int32_t, D> di;
  const auto stored = hn::LoadU(hn::Rebind<T, D>(), from);
  if constexpr (std::is_same_v<T, Work>) {
    return stored;
  } else if constexpr (sizeof(T) == 4) {
    return hn::PromoteTo(d, stored);
  } else if constexpr (sizeof(T) == 2 && sizeof(Work) == 4) {
    return FromSixteenBits(d, stored);
  } else if constexpr (sizeof(T) == 2) {
    return hn::PromoteTo(d, FromSixteenBits(hn::Rebind<float, D>(), stored));
  } else if constexpr (sizeof(Work) == 4) {
    return hn::ConvertTo(d, hn::PromoteTo(di, stored));
  } else {
    return hn::PromoteTo(d, hn::PromoteTo(di, stored));
  }
}

// Doubles to floats, inexact ones to whichever neighbour is odd. Rounding those again, to 16 bits,
// gives what rounding the doubles once would.
template <class D>
HWY_INLINE auto RoundToOdd(D d, hn::Vec<D> exact) {
  const hn::Rebind<float, D> df;
  const hn::Rebind<int32_t, D> di;
  const auto nearest = hn::DemoteTo(df, exact);
  const auto size = hn::Abs(hn::PromoteTo(d, nearest));
  const auto one_where = [&](auto mask) HWY_ATTR {
    return hn::DemoteTo(di, hn::IfThenElseZero(mask, hn::Set(d, 1.0)));
  };
  const auto too_large = one_where(hn::Gt(size, hn::Abs(exact)));
  const auto too_small = one_where(hn::Lt(size, hn::Abs(exact)));
  const auto truncated = hn::Sub(hn::BitCast(di, nearest), too_large);
  return hn::BitCast(df, hn::Or3(truncated, too_large, too_small));
}

// To nearest even, saturating, with 0 for NaN.
template <typename T, class D>
HWY_INLINE auto RoundToInteger(D d, hn::Vec<D> value) {
  const hn::Rebind<int32_t, D> di;
  const auto number = hn::IfThenZeroElse(hn::IsNaN(value), value);
  const auto clamped = hn::Clamp(number, hn::Set(d, std::numeric_limits<T>::min()),
                                 hn::Set(d, std::numeric_limits<T>::max()));
  hn::Vec<decltype(di)> whole;
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    whole = hn::NearestInt(clamped);
  } else {
    whole = hn::DemoteToNearestInt(di, clamped);
  }
  if constexpr (sizeof(T) == 4) {
    return whole;
  } else {
    const auto words = hn::BitCast(hn::Rebind<uint32_t, D>(), whole);
    return hn::BitCast(hn::Rebind<T, D>(), hn::TruncateTo(hn::Rebind<uint8_t, D>(), words));
  }
}

template <typename T, class D>
HWY_INLINE auto Narrow(D d, hn::Vec<D> value) {
  using Work = hn::TFromD<D>;
  if constexpr (std::is_same_v<T, Work>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return RoundToInteger<T>(d, value);
  } else if constexpr (sizeof(T) == 2 && sizeof(Work) == 8) {
    return ToSixteenBits<T>(RoundToOdd(d, value));
  } else if constexpr (sizeof(T) == 2) {
    return ToSixteenBits<T>(value);
  } else {
    return hn::DemoteTo(hn::Rebind<T, D>(), value);
  }
}

}  // namespace phi::inline v1::cpu::convert::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
