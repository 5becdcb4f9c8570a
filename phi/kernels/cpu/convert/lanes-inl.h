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
namespace phi::inline v1::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Exact, for every dtype that is sent to lanes of D.
template <typename T, class D>
HWY_INLINE hn::Vec<D> LoadWidened(D d, const T* from) {
  using Work = hn::TFromD<D>;
  const hn::Rebind<int32_t, D> di;
  const auto stored = hn::LoadU(hn::Rebind<T, D>(), from);
  if constexpr (std::is_same_v<T, Work>) {
    return stored;
  } else if constexpr (sizeof(T) == 4 || (sizeof(T) == 2 && sizeof(Work) == 4)) {
    return hn::PromoteTo(d, stored);
  } else if constexpr (sizeof(T) == 2) {
    return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<float, D>(), stored));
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
    return hn::DemoteTo(hn::Rebind<T, D>(), RoundToOdd(d, value));
  } else {
    return hn::DemoteTo(hn::Rebind<T, D>(), value);
  }
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
