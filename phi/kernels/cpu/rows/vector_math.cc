#include "phi/kernels/cpu/rows/vector_math.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "phi/backends/cpu/cpu_info.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/rows/vector_math.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include <hwy/highway.h>

#include "phi/kernels/cpu/rows/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

template <typename Function>
HWY_INLINE void MapWith(const float* x, int64_t size, float* out, const Function& function) {
  ForEachVector(size, [&](int64_t at, auto part)
                          HWY_ATTR { part.Store(function(part.Load(x + at)), out + at); });
}

#define PHI_MAP(expression) MapWith(x, size, out, [&](Vector v) HWY_ATTR { return expression; })

void Map(UnaryOp op, const float* x, int64_t size, float* out) {
  switch (op) {
    case UnaryOp::kSqrt:
      return PHI_MAP(hn::Sqrt(v));
    case UnaryOp::kErf:
      return PHI_MAP(Erf(v));
    case UnaryOp::kExp:
      return PHI_MAP(Exp(v));
    case UnaryOp::kNegative:
      return PHI_MAP(hn::Neg(v));
    case UnaryOp::kCeil:
      return PHI_MAP(hn::Ceil(v));
    case UnaryOp::kFloor:
      return PHI_MAP(hn::Floor(v));
  }
}

void Activate(const Activation& activation, const float* x, int64_t size, float* out) {
  WithActivation(activation,
                 [&](const auto& function) HWY_ATTR { MapWith(x, size, out, function); });
}

#undef PHI_MAP

template <bool kMayRepeat, typename Function, typename... Inputs>
HWY_INLINE void CombineRows(const Block& block, const Function& function, Inputs... inputs) {
  const int64_t columns = block.columns;
  for (int64_t row = 0; row < block.rows; ++row) {
    float* out = static_cast<float*>(block.out) + row * block.out_row_stride;
    ForEachVector(columns, [&](int64_t at, auto part) HWY_ATTR {
      const auto load = [&](const Block::Input& input) HWY_ATTR {
        const float* data = static_cast<const float*>(input.data) + row * input.row_stride;
        return kMayRepeat && input.repeats ? Splat(*data) : part.Load(data + at);
      };
      part.Store(function(load(inputs)...), out + at);
    });
  }
}

template <typename Function, typename... Inputs>
HWY_INLINE void CombineWith(const Block& block, const Function& function, Inputs... inputs) {
  (inputs.repeats || ...) ? CombineRows<true>(block, function, inputs...)
                          : CombineRows<false>(block, function, inputs...);
}

#define PHI_COMBINE(function)                                                             \
  CombineWith(                                                                            \
      block, [](Vector a, Vector b) HWY_ATTR { return function(a, b); }, block.inputs[0], \
      block.inputs[1])

void Combine(BinaryOp op, const Block& block) {
  switch (op) {
    case BinaryOp::kAdd:
      return PHI_COMBINE(hn::Add);
    case BinaryOp::kSubtract:
      return PHI_COMBINE(hn::Sub);
    case BinaryOp::kMultiply:
      return PHI_COMBINE(hn::Mul);
    case BinaryOp::kDivide:
      return PHI_COMBINE(hn::Div);
    case BinaryOp::kMaximum:
      return PHI_COMBINE(AtLeast);
    case BinaryOp::kMinimum:
      return PHI_COMBINE(AtMost);
    case BinaryOp::kPRelu:
      return PHI_COMBINE(LeakyRelu);
    case BinaryOp::kPow:
      throw errors::Unimplemented("pow has no vector loop");
  }
}

#undef PHI_COMBINE

void MultiplyAdd(const Block& block, float floor) {
  CombineWith(
      block,
      [floor](Vector a, Vector b, Vector c)
          HWY_ATTR { return AtLeast(hn::MulAdd(a, b, c), Splat(floor)); },
      block.inputs[0], block.inputs[1], block.inputs[2]);
}

void WeightedSum(const float* const* rows, const float* weights, int64_t count, int64_t size,
                 float* out) {
  ForEachVector(size, [&](int64_t at, auto part) HWY_ATTR {
    Vector sum = Splat(0);
    for (int64_t row = 0; row < count; ++row) {
      sum = hn::MulAdd(part.Load(rows[row] + at), Splat(weights[row]), sum);
    }
    part.Store(sum, out + at);
  });
}

void SumRows(const float* const* rows, int64_t count, int64_t size, float scale, float* out) {
  ForEachVector(size, [&](int64_t at, auto part) HWY_ATTR {
    Vector sum = Splat(0);
    for (int64_t row = 0; row < count; ++row) sum = hn::Add(sum, part.Load(rows[row] + at));
    part.Store(hn::Mul(sum, Splat(scale)), out + at);
  });
}

void Maximum(const float* const* rows, int64_t count, int64_t size, float* out) {
  ForEachVector(size, [&](int64_t at, auto part) HWY_ATTR {
    Vector best = Splat(-std::numeric_limits<float>::infinity());
    for (int64_t row = 0; row < count; ++row) best = hn::Max(part.Load(rows[row] + at), best);
    part.Store(best, out + at);
  });
}

// The sum of term(index) below `count`, in four chains that hide the latency of the additions.
template <typename Term>
HWY_INLINE Vector SumOf(int64_t count, const Term& term) {
  Vector a = Splat(0), b = a, c = a, d = a;
  int64_t index = 0;
  for (; index + 4 <= count; index += 4) {
    a = hn::Add(a, term(index));
    b = hn::Add(b, term(index + 1));
    c = hn::Add(c, term(index + 2));
    d = hn::Add(d, term(index + 3));
  }
  for (; index < count; ++index) a = hn::Add(a, term(index));
  return hn::Add(hn::Add(a, b), hn::Add(c, d));
}

void SumColumns(const float* x, int64_t rows, int64_t columns, bool squares, float scale,
                float* out) {
  ForEachVector(columns, [&](int64_t at, auto part) HWY_ATTR {
    const Vector sum = SumOf(rows, [&](int64_t row) HWY_ATTR {
      const Vector v = part.Load(x + row * columns + at);
      return squares ? hn::Mul(v, v) : v;
    });
    part.Store(hn::Mul(sum, Splat(scale)), out + at);
  });
}

// The sum of the elements' distances from `centre`, or of the squares of those.
HWY_INLINE float SumAround(const float* x, int64_t size, float centre, bool squares) {
  const auto term = [&](Vector v) HWY_ATTR {
    v = hn::Sub(v, Splat(centre));
    return squares ? hn::Mul(v, v) : v;
  };
  const int64_t whole = size / kLanes;
  const Vector sum = SumOf(
      whole, [&](int64_t index) HWY_ATTR { return term(hn::LoadU(kTag, x + index * kLanes)); });
  const Vector rest = term(hn::LoadNOr(Splat(centre), kTag, x + whole * kLanes, size % kLanes));
  return hn::ReduceSum(kTag, hn::Add(sum, rest));
}

float Sum(const float* x, int64_t size, bool squares) { return SumAround(x, size, 0, squares); }

void Softmax(const float* x, int64_t size, float* out) {
  Vector best = Splat(x[0]);
  for (int64_t at = 0; at < size; at += kLanes) {
    best = hn::Max(best, hn::LoadNOr(best, kTag, x + at, size - at));
  }
  best = hn::MaxOfLanes(kTag, best);
  MapWith(x, size, out, [&](Vector v) HWY_ATTR { return Exp(hn::Sub(v, best)); });
  const Vector scale = Splat(1 / Sum(out, size, false));
  MapWith(out, size, out, [&](Vector v) HWY_ATTR { return hn::Mul(v, scale); });
}

Moments Normalize(const float* x, const float* scale, const float* bias, float epsilon,
                  int64_t size, float* out) {
  const auto count = static_cast<float>(size);
  const float mean = SumAround(x, size, 0, false) / count;
  const float inverse = 1 / std::sqrt(SumAround(x, size, mean, true) / count + epsilon);
  ForEachVector(size, [&](int64_t at, auto part) HWY_ATTR {
    const Vector normal = hn::Mul(hn::Sub(part.Load(x + at), Splat(mean)), Splat(inverse));
    part.Store(hn::MulAdd(normal, part.Load(scale + at), part.Load(bias + at)), out + at);
  });
  return {mean, inverse};
}

}  // namespace

VectorMath MakeVectorMath() {
  return {Map,     Activate,   Combine, MultiplyAdd, WeightedSum, SumRows,
          Maximum, SumColumns, Sum,     Softmax,     Normalize};
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

HWY_EXPORT(MakeVectorMath);

const VectorMath& GetVectorMath() {
  static const VectorMath math = (ApplyIsaCap(), HWY_DYNAMIC_DISPATCH(MakeVectorMath)());
  return math;
}

}  // namespace phi::inline v1::cpu
#endif
