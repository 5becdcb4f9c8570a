// Winograd's minimal filtering F(m, 3) along one axis is y = Aᵀ[(G g) ⊙ (Bᵀ d)]: the filter g and
// the m + 2 inputs d are evaluated at m + 2 points, multiplied there, and interpolated back. More
// axes repeat each transform along each of them. Vectors run across channels, so nothing shuffles.

#include "phi/kernels/onednn/conv/winograd_tile.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/winograd_tile.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector Times(float factor, Vector v) { return hn::Mul(Splat(factor), v); }
HWY_INLINE Vector Plus(Vector sum, float factor, Vector v) {
  return hn::MulAdd(Splat(factor), v, sum);
}

// F(2, 3), at the points 0, ±1 and ∞.
struct Two {
  static constexpr int kOutputs = 2;
  static constexpr int kPoints = 4;

  static HWY_INLINE void Filter(const Vector* g, Vector* u) {
    const Vector even = Times(0.5F, hn::Add(g[0], g[2]));
    u[0] = hn::Neg(g[0]);
    u[1] = Plus(even, 0.5F, g[1]);
    u[2] = Plus(even, -0.5F, g[1]);
    u[3] = g[2];
  }
  static HWY_INLINE void Input(const Vector* d, Vector* v) {
    v[0] = hn::Sub(d[2], d[0]);
    v[1] = hn::Add(d[2], d[1]);
    v[2] = hn::Sub(d[2], d[1]);
    v[3] = hn::Sub(d[3], d[1]);
  }
  static HWY_INLINE void Output(const Vector* m, Vector* y) {
    y[0] = hn::Add(m[0], hn::Add(m[1], m[2]));
    y[1] = hn::Add(m[3], hn::Sub(m[1], m[2]));
  }
};

// F(4, 3), at the points 0, ±a, ±b and ∞. These a and b halve the error of the usual 1 and 2.
struct Four {
  static constexpr int kOutputs = 4;
  static constexpr int kPoints = 6;
  static constexpr float kA = 0.625F;
  static constexpr float kB = 1.5F;
  static constexpr float kAA = kA * kA;
  static constexpr float kBB = kB * kB;

  static HWY_INLINE void Filter(const Vector* g, Vector* u) {
    const auto pair = [g](float point, float scale, Vector* to) HWY_ATTR {
      const Vector even = Times(scale, Plus(g[0], point * point, g[2]));
      to[0] = Plus(even, scale * point, g[1]);
      to[1] = Plus(even, -scale * point, g[1]);
    };
    u[0] = Times(1 / (kAA * kBB), g[0]);
    pair(kA, 1 / (2 * kAA * (kAA - kBB)), u + 1);
    pair(kB, 1 / (2 * kBB * (kBB - kAA)), u + 3);
    u[5] = g[2];
  }
  static HWY_INLINE void Input(const Vector* d, Vector* v) {
    const auto pair = [d](float point, float other_squared, Vector* to) HWY_ATTR {
      const Vector even = Plus(d[4], -other_squared, d[2]);
      const Vector odd = Plus(d[3], -other_squared, d[1]);
      to[0] = Plus(even, point, odd);
      to[1] = Plus(even, -point, odd);
    };
    v[0] = Plus(Plus(d[4], -(kAA + kBB), d[2]), kAA * kBB, d[0]);
    pair(kA, kBB, v + 1);
    pair(kB, kAA, v + 3);
    v[5] = Plus(Plus(d[5], -(kAA + kBB), d[3]), kAA * kBB, d[1]);
  }
  static HWY_INLINE void Output(const Vector* m, Vector* y) {
    const Vector even_a = hn::Add(m[1], m[2]);
    const Vector odd_a = hn::Sub(m[1], m[2]);
    const Vector even_b = hn::Add(m[3], m[4]);
    const Vector odd_b = hn::Sub(m[3], m[4]);
    y[0] = hn::Add(m[0], hn::Add(even_a, even_b));
    y[1] = Plus(Times(kA, odd_a), kB, odd_b);
    y[2] = Plus(Times(kAA, even_a), kBB, even_b);
    y[3] = Plus(Plus(m[5], kAA * kA, odd_a), kBB * kB, odd_b);
  }
};

using Transform = void (*)(const Vector*, Vector*);

// Vectors that are `stride` floats apart.
template <typename Float>
struct Strided {
  Float* data;
  int64_t stride;

  HWY_INLINE Vector Load(int index) const { return hn::LoadU(kTag, data + index * stride); }
  HWY_INLINE void Store(int index, Vector v) const { hn::StoreU(v, kTag, data + index * stride); }
  HWY_INLINE Strided From(int64_t index) const { return {data + index * stride, stride}; }
};
using Source = Strided<const float>;
using Target = Strided<float>;

// From kFrom × kFrom vectors to kTo × kTo: along the height, then along the width.
template <int kFrom, int kTo, Transform kTransform, typename Load, typename Store>
HWY_INLINE void AcrossPlane(const Load& load, const Store& store) {
  Vector columns[kFrom][kTo];
  PHI_EACH(column, kFrom) {
    Vector values[kFrom];
    PHI_EACH(row, kFrom) values[row] = load(row * kFrom + column);
    kTransform(values, columns[column]);
  }
  PHI_EACH(row, kTo) {
    Vector values[kFrom];
    Vector results[kTo];
    PHI_EACH(column, kFrom) values[column] = columns[column][row];
    kTransform(values, results);
    PHI_EACH(column, kTo) store(row * kTo + column, results[column]);
  }
}

// From kFrom slices of `plane` vectors to kTo.
template <int kFrom, int kTo, Transform kTransform>
void AlongDepth(Source from, Target to, int plane) {
  for (int index = 0; index < plane; ++index) {
    Vector values[kFrom];
    Vector results[kTo];
    PHI_EACH(slice, kFrom) values[slice] = from.Load(slice * plane + index);
    kTransform(values, results);
    PHI_EACH(slice, kTo) to.Store(slice * plane + index, results[slice]);
  }
}

template <typename Rule>
void FilterPlane(Source taps, Target points) {
  AcrossPlane<3, Rule::kPoints, Rule::Filter>([&](int index) HWY_ATTR { return taps.Load(index); },
                                              [&](int index, Vector v)
                                                  HWY_ATTR { points.Store(index, v); });
}

template <typename Rule, typename Part>
HWY_NOINLINE void InputPlane(const float* const* pixels, int64_t channel, Part part,
                             Target points) {
  AcrossPlane<Rule::kPoints, Rule::kPoints, Rule::Input>(
      [&](int index) HWY_ATTR { return part.Load(pixels[index] + channel); },
      [&](int index, Vector v) HWY_ATTR { points.Store(index, v); });
}

// Returns whether all of the sums are finite.
template <typename Rule>
bool OutputPlane(Source points, float* sums) {
  Vector zeros[2] = {Splat(0), Splat(0)};
  AcrossPlane<Rule::kPoints, Rule::kOutputs, Rule::Output>(
      [&](int index) HWY_ATTR { return points.Load(index); },
      [&](int index, Vector v) HWY_ATTR {
        zeros[index % 2] = Plus(zeros[index % 2], 0, v);
        hn::StoreU(v, kTag, sums + index * kLanes);
      });
  return hn::AllFalse(kTag, hn::IsNaN(hn::Add(zeros[0], zeros[1])));
}

// Holds one vector for each point of a tile.
struct Stage {
  Source source() const { return {values, kLanes}; }
  Target target() { return {values, kLanes}; }
  HWY_ALIGN float values[kMaxTilePoints * kLanes];
};

void FilterTile(TileShape shape, const float* taps, int64_t size, float* points,
                int64_t point_stride) {
  constexpr int kPlaneTaps = 9;
  const int plane = shape.points_across() * shape.points_across();
  Stage stage;
  for (int64_t at = 0; at < size; at += kLanes) {
    Source from{taps + at, size};
    if (shape.depth > 1) {
      (shape.depth == 2 ? AlongDepth<3, 4, Two::Filter>
                        : AlongDepth<3, 6, Four::Filter>)(from, stage.target(), kPlaneTaps);
      from = stage.source();
    }
    for (int slice = 0; slice < shape.points_deep(); ++slice) {
      (shape.side == 2 ? FilterPlane<Two>
                       : FilterPlane<Four>)(from.From(slice * kPlaneTaps),
                                            Target{points + at, point_stride}.From(slice * plane));
    }
  }
}

void InputTile(TileShape shape, const float* const* pixels, int64_t channels, float* points,
               int64_t point_stride) {
  const int plane = shape.points_across() * shape.points_across();
  Stage stage;
  math::ForEachVector(channels, [&](int64_t channel, auto part) HWY_ATTR {
    const Target result{points + channel, point_stride};
    const Target planes = shape.depth > 1 ? stage.target() : result;
    for (int slice = 0; slice < shape.points_deep(); ++slice) {
      const float* const* from = pixels + slice * plane;
      const Target to = planes.From(slice * plane);
      shape.side == 2 ? InputPlane<Two>(from, channel, part, to)
                      : InputPlane<Four>(from, channel, part, to);
    }
    if (shape.depth == 1) return;
    (shape.depth == 2 ? AlongDepth<4, 4, Two::Input>
                      : AlongDepth<6, 6, Four::Input>)(stage.source(), result, plane);
  });
}

HWY_NOINLINE void SumAgain(const OutputTile& tile, int side, int64_t slice, int64_t channel,
                           float* sums) {
  for (int64_t row = 0; row < tile.extents[1]; ++row) {
    for (int64_t column = 0; column < tile.extents[2]; ++column) {
      for (int64_t lane = 0; lane < kLanes && channel + lane < tile.channels; ++lane) {
        float& sum = sums[(row * side + column) * kLanes + lane];
        if (!std::isfinite(sum)) sum = tile.plain_sum(slice, row, column, channel + lane);
      }
    }
  }
}

void OutputTileOf(TileShape shape, const float* points, int64_t point_stride,
                  const OutputTile& tile, const Epilogue& epilogue) {
  const int plane = shape.points_across() * shape.points_across();
  const auto [slices, rows, columns] = tile.extents;
  const auto [slice_stride, row_stride, column_stride] = tile.strides;
  const FusedSteps steps = epilogue.FusedAt(tile.offset, tile.first_channel);
  float* const out = epilogue.out() + tile.offset;
  Stage stage;
  HWY_ALIGN float sums[Four::kOutputs * Four::kOutputs * kLanes];
  math::ForEachVector(tile.channels, [&](int64_t channel, auto part) HWY_ATTR {
    Source planes{points + channel, point_stride};
    if (shape.depth > 1) {
      (shape.depth == 2 ? AlongDepth<4, 2, Two::Output>
                        : AlongDepth<6, 4, Four::Output>)(planes, stage.target(), plane);
      planes = stage.source();
    }
    const Vector bias = steps.bias != nullptr ? part.Load(steps.bias + channel) : Splat(0);
    for (int64_t slice = 0; slice < slices; ++slice) {
      const auto transform = shape.side == 2 ? OutputPlane<Two> : OutputPlane<Four>;
      if (!transform(planes.From(slice * plane), sums))
        SumAgain(tile, shape.side, slice, channel, sums);
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) {
          const Vector sum = hn::Load(kTag, sums + (row * shape.side + column) * kLanes);
          StoreFused(hn::Add(sum, bias), steps, part, out,
                     slice * slice_stride + row * row_stride + column * column_stride + channel);
        }
      }
    }
  });
  for (int64_t slice = 0; slice < slices; ++slice) {
    for (int64_t row = 0; row < rows; ++row) {
      epilogue.Finish({tile.offset + slice * slice_stride + row * row_stride, columns,
                       tile.channels, column_stride});
    }
  }
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(FilterTile);
HWY_EXPORT(InputTile);
HWY_EXPORT(OutputTileOf);

void TransformFilter(TileShape shape, const float* taps, int64_t size, float* points,
                     int64_t point_stride) {
  HWY_DYNAMIC_DISPATCH(FilterTile)(shape, taps, size, points, point_stride);
}

void TransformInput(TileShape shape, const float* const* pixels, int64_t channels, float* points,
                    int64_t point_stride) {
  HWY_DYNAMIC_DISPATCH(InputTile)(shape, pixels, channels, points, point_stride);
}

void TransformOutput(TileShape shape, const float* points, int64_t point_stride,
                     const OutputTile& tile, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(OutputTileOf)(shape, points, point_stride, tile, epilogue);
}

}  // namespace phi::inline v1::onednn
#endif
