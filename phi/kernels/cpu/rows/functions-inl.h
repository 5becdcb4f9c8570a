// Functions of one vector of floats, compiled once for each Highway target. NaN passes through
// all of them.
#if defined(PHI_ROWS_FUNCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_ROWS_FUNCTIONS_INL_H
#undef PHI_ROWS_FUNCTIONS_INL_H
#else
#define PHI_ROWS_FUNCTIONS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cstdint>
#include <numbers>

#include "phi/infermeta/conv.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, 16> kTag;
inline constexpr int64_t kLanes = hn::MaxLanes(kTag);
using Vector = hn::Vec<hn::CappedTag<float, 16>>;

HWY_INLINE Vector Splat(float value) { return hn::Set(kTag, value); }

struct WholeVector {
  HWY_INLINE Vector Load(const float* from) const { return hn::LoadU(kTag, from); }
  HWY_INLINE void Store(Vector v, float* to) const { hn::StoreU(v, kTag, to); }
};

struct PartialVector {
  HWY_INLINE Vector Load(const float* from) const { return hn::LoadN(kTag, from, lanes); }
  HWY_INLINE void Store(Vector v, float* to) const { hn::StoreN(v, kTag, to, lanes); }
  size_t lanes;
};

// Calls body(offset, part) for each vector of a row; `part` loads and stores it.
template <typename Body>
HWY_INLINE HWY_FLATTEN void ForEachVector(int64_t size, const Body& body) {
  int64_t at = 0;
  for (; at + kLanes <= size; at += kLanes) body(at, WholeVector());
  if (at < size) body(at, PartialVector{static_cast<size_t>(size - at)});
}

// The polynomial with these coefficients, lowest power first.
template <typename... Rest>
HWY_INLINE Vector Polynomial(Vector x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Splat(first);
  } else {
    return hn::MulAdd(Polynomial(x, rest...), x, Splat(first));
  }
}

HWY_INLINE Vector AtLeast(Vector x, Vector low) { return hn::IfThenElse(hn::Lt(x, low), low, x); }
HWY_INLINE Vector AtMost(Vector x, Vector high) { return hn::IfThenElse(hn::Gt(x, high), high, x); }
HWY_INLINE Vector Clip(Vector x, Vector low, Vector high) { return AtMost(AtLeast(x, low), high); }

HWY_INLINE Vector LeakyRelu(Vector x, Vector slope) {
  return hn::IfThenElse(hn::Lt(x, Splat(0)), hn::Mul(x, slope), x);
}

HWY_INLINE Vector HardSigmoid(Vector x, Vector slope, Vector offset) {
  return Clip(hn::MulAdd(x, slope, offset), Splat(0), Splat(1));
}

// Highway's exponential holds for arguments up to 104, and overflows to infinity from 89.
HWY_INLINE Vector Exp(Vector x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(kTag, Clip(x, Splat(-105), Splat(89))));
}

HWY_INLINE Vector Tanh(Vector x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(kTag, Clip(x, Splat(-10), Splat(10))));
}

// 2 to the power of t, which lies in [-126, 128], to within 1e-7 of itself. Adding the large
// constant rounds t, and leaves the exponent's field in the low bits.
HWY_INLINE Vector Exp2(Vector t) {
  const Vector rounder = Splat(0x1.8p23F + 127);
  const Vector rounded = hn::Add(t, rounder);
  const hn::RebindToUnsigned<decltype(kTag)> bits;
  const Vector whole = hn::BitCast(kTag, hn::ShiftLeft<23>(hn::BitCast(bits, rounded)));
  return hn::Mul(whole, Polynomial(hn::Sub(t, hn::Sub(rounded, rounder)), 1.0F, 0.693146978F,
                                   0.24022242F, 0.0555073376F, 0.009671518F, 0.00132647425F));
}

HWY_INLINE Vector TimesSigmoid(Vector factor, Vector x) {
  const Vector t = Clip(hn::Mul(x, Splat(-std::numbers::log2e_v<float>)), Splat(-100), Splat(128));
  return hn::Div(factor, hn::Add(Splat(1), Exp2(t)));
}

// 1 - erf(|x|) to within 1.5e-7, by Abramowitz and Stegun's formula 7.1.26.
HWY_INLINE Vector ErfTail(Vector x) {
  const Vector t = hn::Div(Splat(1), hn::MulAdd(hn::Abs(x), Splat(0.3275911F), Splat(1)));
  const Vector series =
      Polynomial(t, 0.0F, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F);
  return hn::Mul(series, Exp(hn::Neg(hn::Mul(x, x))));
}

// Near zero the Taylor series keeps the relative error small.
HWY_INLINE Vector Erf(Vector x) {
  const Vector series =
      Polynomial(hn::Mul(x, x), 1.0F, -1.0F / 3, 1.0F / 10, -1.0F / 42, 1.0F / 216, -1.0F / 1320);
  const Vector near = hn::Mul(hn::Mul(x, Splat(2 * std::numbers::inv_sqrtpi_v<float>)), series);
  const Vector far = hn::CopySign(hn::Sub(Splat(1), ErfTail(x)), x);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), Splat(0.5F)), near, far);
}

// relu(x) less |x| times the normal distribution's tail, whose logarithm is a fitted polynomial.
// The error is below 2e-7.
HWY_INLINE Vector Gelu(Vector x) {
  const Vector distance = hn::Min(hn::Abs(x), Splat(6));
  const Vector tail = Exp2(Polynomial(distance, -1.0F, -1.15112186F, -0.45904143F, -0.0530278833F,
                                      0.00782372502F, -0.000689436943F, 2.38762422e-05F));
  return hn::NegMulAdd(distance, tail, AtLeast(x, Splat(0)));
}

// (1 + tanh(u)) / 2 is sigmoid(2u).
HWY_INLINE Vector GeluTanh(Vector x) {
  constexpr float kScale = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  return TimesSigmoid(x, hn::Mul(x, Polynomial(hn::Mul(x, x), kScale, kScale * 0.044715F)));
}

// Calls `use` with the activation as a function of one vector.
template <typename Use>
HWY_INLINE void WithActivation(const Activation& activation, const Use& use) {
#define PHI_USE(expression) use([&](Vector v) HWY_ATTR { return expression; })
  const Vector alpha = Splat(activation.alpha);
  const Vector beta = Splat(activation.beta);
  switch (activation.kind) {
    case Activation::kNone:
      return PHI_USE(v);
    case Activation::kRelu:
      return PHI_USE(hn::IfThenZeroElse(hn::Lt(v, Splat(0)), v));
    case Activation::kLeakyRelu:
      return PHI_USE(LeakyRelu(v, alpha));
    case Activation::kClip:
      return PHI_USE(Clip(v, alpha, beta));
    case Activation::kSigmoid:
      return PHI_USE(TimesSigmoid(Splat(1), v));
    case Activation::kTanh:
      return PHI_USE(Tanh(v));
    case Activation::kHardSigmoid:
      return PHI_USE(HardSigmoid(v, alpha, beta));
    case Activation::kHardSwish:
      return PHI_USE(hn::Mul(v, HardSigmoid(v, Splat(1.0F / 6), Splat(0.5F))));
    case Activation::kSilu:
      return PHI_USE(TimesSigmoid(v, v));
    case Activation::kGelu:
      return PHI_USE(Gelu(v));
    case Activation::kGeluTanh:
      return PHI_USE(GeluTanh(v));
  }
#undef PHI_USE
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
