#include "phi/kernels/onednn/conv/panel_product.h"

#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/panel_product.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

// With kTileRows rows, the sums take three quarters of the registers.
constexpr int kMaxVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;
constexpr int64_t kLineFloats = 16;

int64_t WidestPanel() { return kMaxVectors * kLanes; }

// Fetches memory that will be needed soon, a few bytes for each term of the sum.
struct Lookahead {
  uintptr_t address;
  int64_t step;

  template <int kLocality = 2>
  HWY_INLINE void Step() {
    Fetch<kLocality>(address);
    address += step;
  }
};

template <int kRows, int kVectors>
HWY_INLINE void Finish(Vector (&sums)[kRows][kVectors], const PanelProduct& product, int64_t at) {
  const FusedSteps steps = product.steps;
  const int64_t stride = product.out_stride;
  const int64_t last = product.columns - (kVectors - 1) * kLanes;
  const auto lanes = [last](int v) { return v + 1 < kVectors ? kLanes : last; };
  if (steps.addend != nullptr) {
    PHI_EACH(r, kRows) PHI_EACH(v, kVectors) {
      const float* addend = steps.addend + at + r * stride + v * kLanes;
      sums[r][v] = hn::Add(sums[r][v], LoadSome(addend, lanes(v)));
    }
  }
  if (steps.clamps) {
    PHI_EACH(r, kRows) PHI_EACH(v, kVectors) {
      sums[r][v] = Clamp(sums[r][v], Splat(steps.low), Splat(steps.high));
    }
  }
  float* const out = product.out + at;
  PHI_EACH(r, kRows) PHI_EACH(v, kVectors) {
    StoreSome(sums[r][v], out + r * stride + v * kLanes, lanes(v));
  }
}

template <int kRows, int kVectors>
void MultiplyTiles(const PanelProduct& product, int64_t row, int64_t tiles, Lookahead ahead) {
  constexpr int64_t kWidth = kVectors * kLanes;
  constexpr int64_t kLines = CeilDiv(kWidth, kLineFloats);
  const int64_t depth = product.depth;
  for (; tiles > 0; --tiles, row += kRows) {
    const int64_t at = row * product.out_stride;
    const float* const addend =
        product.steps.addend != nullptr ? product.steps.addend : product.out;
    PHI_EACH(r, kRows) PHI_EACH(line, kLines) {
      __builtin_prefetch(addend + at + r * product.out_stride + line * kLineFloats);
    }

    Vector sums[kRows][kVectors];
    PHI_EACH(v, kVectors) {
      const float* const bias = product.steps.bias;
      const int64_t lanes = v + 1 < kVectors ? kLanes : product.columns - v * kLanes;
      const Vector start = bias != nullptr ? LoadSome(bias + v * kLanes, lanes) : Splat(0);
      PHI_EACH(r, kRows) sums[r][v] = start;
    }
    const float* a[kRows];
    PHI_EACH(r, kRows) a[r] = product.a + (row + r) * product.a_stride;
    const float* panel = product.panel;
    // The next tile's rows, which are one run where the sum takes a whole row.
    Lookahead rows{reinterpret_cast<uintptr_t>(a[0]) + kRows * product.a_stride * sizeof(float),
                   kRows * sizeof(float)};
    for (int64_t term = 0; term < depth; ++term, panel += kWidth) {
      Vector weights[kVectors];
      PHI_EACH(v, kVectors) weights[v] = hn::LoadU(kTag, panel + v * kLanes);
      ahead.Step();
      if (kWidth > 2 * kLineFloats) ahead.Step();
      rows.Step</*kLocality=*/3>();
      PHI_EACH(r, kRows) {
        const Vector value = Splat(a[r][term]);
        PHI_EACH(v, kVectors) sums[r][v] = hn::MulAdd(value, weights[v], sums[r][v]);
      }
    }
    Finish(sums, product, at);
  }
}

template <int... kIndex>
constexpr auto TileKernels(std::integer_sequence<int, kIndex...> /*indices*/) {
  return std::array{&MultiplyTiles<kIndex / kMaxVectors + 1, kIndex % kMaxVectors + 1>...};
}

void MultiplyPanel(const PanelProduct& product) {
  static constexpr auto kKernels =
      TileKernels(std::make_integer_sequence<int, kTileRows * kMaxVectors>());
  const int64_t vectors = CeilDiv(product.columns, kLanes);
  // Tiles of nearly equal height: a last one of a single row would idle the multipliers.
  const int64_t tiles = CeilDiv(product.rows, kTileRows);
  const int64_t height = product.rows / tiles;
  const int64_t taller = product.rows % tiles;

  const int64_t fetches = vectors * kLanes > 2 * kLineFloats ? 2 : 1;
  Lookahead ahead{reinterpret_cast<uintptr_t>(product.panel), 0};
  if (product.next_panel != nullptr) {
    const int64_t step = CeilDiv(vectors * kLanes * sizeof(float), fetches * tiles);
    ahead = {reinterpret_cast<uintptr_t>(product.next_panel),
             std::min<int64_t>(step, kLineFloats * sizeof(float))};
  }
  if (taller > 0) kKernels[height * kMaxVectors + vectors - 1](product, 0, taller, ahead);
  ahead.address += ahead.step * fetches * product.depth * taller;
  kKernels[(height - 1) * kMaxVectors + vectors - 1](product, taller * (height + 1), tiles - taller,
                                                     ahead);
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(WidestPanel);
HWY_EXPORT(MultiplyPanel);

Panels::Panels(int64_t channels) : total(channels), padded(RoundUp(channels, VectorLanes())) {
  count = CeilDiv(channels, HWY_DYNAMIC_DISPATCH(WidestPanel)());
  width = RoundUp(CeilDiv(channels, count), VectorLanes());
}

void Multiply(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(MultiplyPanel)(product); }

}  // namespace phi::inline v1::onednn
#endif
