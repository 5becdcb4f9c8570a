#include "phi/kernels/onednn/conv/clamp_pass.h"

#include <algorithm>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/clamp_pass.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

constexpr hn::Rebind<hwy::bfloat16_t, decltype(kTag)> kNarrowTag;

using HWY_NAMESPACE::LoadSome;
using HWY_NAMESPACE::StoreSome;

HWY_INLINE Vector LoadSome(const hwy::bfloat16_t* from, int64_t count) {
  return hn::PromoteTo(kTag, hn::LoadN(kNarrowTag, from, count));
}

HWY_INLINE void StoreSome(Vector values, hwy::bfloat16_t* to, int64_t count) {
  hn::StoreN(hn::DemoteTo(kNarrowTag, values), kNarrowTag, to, count);
}

template <typename T>
void ClampValues(const Activation activation, const T* added, T* out, int64_t begin, int64_t end) {
  const Vector alpha = Splat(activation.alpha);
  const Vector beta = Splat(activation.beta);
  for (int64_t at = begin; at < end; at += kLanes) {
    Vector v = LoadSome(out + at, end - at);
    v = activation.kind == Activation::kRelu   ? math::AtLeast(v, Splat(0))
        : activation.kind == Activation::kClip ? Clamp(v, alpha, beta)
                                               : math::HardSigmoid(v, alpha, beta);
    StoreSome(added != nullptr ? hn::Add(v, LoadSome(added + at, end - at)) : v, out + at,
              end - at);
  }
}

void ClampRange(const ConvProblem& problem, const void* added, void* out, int64_t begin,
                int64_t end) {
  const auto clamp = [&]<typename T>(T* values) HWY_ATTR {
    ClampValues(problem.activation, static_cast<const T*>(added), values, begin, end);
  };
  problem.dtype == DataType::FLOAT32 ? clamp(static_cast<float*>(out))
                                     : clamp(static_cast<hwy::bfloat16_t*>(out));
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(ClampRange);

void RunClampPass(const CPUContext& dev_ctx, const ConvProblem& problem, const void* residual,
                  void* out) {
  constexpr int64_t kValuesPerTask = 1 << 13;
  cpu::ApplyIsaCap();
  const void* const added = problem.residual == Residual::kAfterActivation ? residual : nullptr;
  const int64_t count = problem.batch * problem.out_pixels() * problem.out_channels;
  dev_ctx.ParallelFor(CeilDiv(count, kValuesPerTask), [&](int64_t task, int) {
    HWY_DYNAMIC_DISPATCH(ClampRange)(problem, added, out, task * kValuesPerTask,
                                     std::min(count, (task + 1) * kValuesPerTask));
  });
}

}  // namespace phi::inline v1::onednn
#endif
