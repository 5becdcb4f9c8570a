// Blocked layouts, casts and scaling beside oneDNN's reorder.

#include <cstring>

#include "bench/peers/transform_race.h"
#include "bench/race.h"
#include "phi/api/transform.h"

namespace phi::inline v1::bench {
namespace {

using enum DataType;

enum Scaling { kNone, kScalar, kPerChannel, kAccumulate };

struct Size {
  const char* name;
  DDim dims;  // In NCHW or OIHW order.
};
using Sizes = std::array<Size, 3>;

struct Conversion {
  const char* src;
  const char* dst;
  DataType from;
  DataType to;
  Scaling scaling;
  const Sizes* sizes;
};

// Sizes for the first two caches, for the last, and for memory.
const Sizes kActivations{
    {{"S", {1, 64, 14, 14}}, {"M", {1, 256, 56, 56}}, {"L", {32, 256, 56, 56}}}};
const Sizes kImages{{{"S", {1, 3, 64, 64}}, {"M", {1, 3, 224, 224}}, {"L", {2, 3, 1080, 1920}}}};
const Sizes kWeights{{{"S", {32, 32, 3, 3}}, {"M", {256, 256, 3, 3}}, {"L", {2048, 1024, 3, 3}}}};

constexpr Conversion kConversions[] = {
    {"NCHW", "NCHW16c", FLOAT32, FLOAT32, kNone, &kActivations},
    {"NCHW16c", "NCHW", FLOAT32, FLOAT32, kNone, &kActivations},
    {"NHWC", "NCHW8c", FLOAT32, FLOAT32, kNone, &kActivations},
    {"NCHW16c", "NCHW4c", FLOAT32, FLOAT32, kNone, &kActivations},
    {"NCHW", "NCHW4c", INT8, INT8, kNone, &kActivations},
    {"NCHW32c", "NCHW", INT8, INT8, kNone, &kActivations},
    {"NCHW", "NCHW16c", FLOAT32, FLOAT32, kNone, &kImages},
    {"NCHW16c", "NCHW", FLOAT32, FLOAT32, kNone, &kImages},
    {"NHWC", "NCHW4c", UINT8, UINT8, kNone, &kImages},
    {"NHWC", "NCHW", UINT8, FLOAT32, kPerChannel, &kImages},
    {"OIHW", "OIHW16i16o", FLOAT32, FLOAT32, kNone, &kWeights},
    {"OIHW", "OIHW16i16o", FLOAT32, BFLOAT16, kNone, &kWeights},
    {"NCHW", "NCHW", FLOAT32, BFLOAT16, kNone, &kActivations},
    {"NCHW", "NCHW16c", FLOAT32, BFLOAT16, kNone, &kActivations},
    {"NHWC", "NCHW16c", BFLOAT16, FLOAT32, kNone, &kActivations},
    {"NCHW", "NHWC", FLOAT32, UINT8, kScalar, &kActivations},
    {"NCHW", "NCHW4c", FLOAT32, INT8, kPerChannel, &kActivations},
    {"NHWC", "NCHW", INT8, FLOAT32, kPerChannel, &kActivations},
    {"NHWC", "NCHW", INT32, FLOAT32, kPerChannel, &kActivations},
    {"NCHW", "NHWC", FLOAT32, FLOAT32, kScalar, &kActivations},
    {"NCHW", "NHWC", FLOAT32, FLOAT16, kNone, &kActivations},
    {"NHWC", "NCHW", FLOAT32, FLOAT32, kAccumulate, &kActivations}};

// Small whole numbers, which every dtype holds and halves exactly.
DenseTensor Counting(const DDim& dims, const char* layout, DataType dtype) {
  std::vector<uint8_t> values(product(dims));
  for (size_t i = 0; i < values.size(); ++i) values[i] = 2 * (i % 59);
  return Transform(DenseTensor::Borrow(values.data(), UINT8, dims),
                   {.src = layout[0] == 'O' ? "OIHW" : "NCHW", .dst = layout, .dtype = dtype});
}

TransformOptions OptionsOf(const Conversion& test, const DDim& dims) {
  TransformOptions options{test.src, test.dst};
  if (test.sizes != &kWeights) options.extents = {{"C", dims[1]}};
  if (test.scaling != kNone) options.alpha.assign(test.scaling == kPerChannel ? dims[1] : 1, 0.5);
  if (test.scaling == kAccumulate) options.beta = 0.5;
  return options;
}

// Ours for 0 threads, else oneDNN's, which must give our result.
Job Plan(const Conversion& test, const DDim& dims, int onednn_threads) {
  const TransformOptions options = OptionsOf(test, dims);
  const DenseTensor x = Counting(dims, test.src, test.from);
  DenseTensor out = Counting(dims, test.dst, test.to);
  // Everything that a caller pays for: the checks, the registry and the plan's look-up.
  Job ours = [=, dev_ctx = CPUContext()]() mutable { Transform(dev_ctx, x, options, &out); };
  if (onednn_threads == 0) return ours;

  DenseTensor theirs = Counting(dims, test.dst, test.to);
  Job peer = PlanOneDNNTransform(dims, options, x, &theirs, onednn_threads);
  if (!peer) return peer;
  ours();
  peer();
  PADDLE_ENFORCE_EQ(std::memcmp(out.data(), theirs.data(), out.nbytes()), 0,
                    errors::External("oneDNN's result differs from %s to %s", test.src, test.dst));
  return [peer, alive = std::pair(x, theirs)] { peer(); };
}

void Add(const Conversion& test, const Size& size) {
  constexpr const char* kScalingNames[] = {"", "_scale", "_scales", "_beta"};
  const auto brief = [](DataType dtype) {
    return Format("%s%d", dtype == BFLOAT16 ? "bf" : DataTypeToString(dtype).substr(0, 1),
                  8 * SizeOf(dtype));
  };
  // oneDNN may have only its reference loop for these. They are averaged apart, not to flatter us.
  const bool rare = test.to == FLOAT16 || test.scaling == kAccumulate;
  const std::string name = Format(
      "transform%s/%s_%s_%s_%s%s%s_%s", rare ? "_rare" : "", test.src, brief(test.from), test.dst,
      brief(test.to), kScalingNames[test.scaling], test.sizes == &kImages ? "_rgb" : "", size.name);
  const int64_t bytes = product(size.dims) * std::max(SizeOf(test.from), SizeOf(test.to));
  AddContestant(name, "phi", bytes, [&] { return Plan(test, size.dims, 0); });
  AddContestant(name, "onednn", bytes, [&] { return Plan(test, size.dims, GetNumThreads()); });
  // On a small tensor the peer may do better alone.
  if (bytes < 1 << 20)
    AddContestant(name, "onednn:1", bytes, [&] { return Plan(test, size.dims, 1); });
}

[[maybe_unused]] const bool kAdded = [] {
  for (const Conversion& test : kConversions) {
    for (const Size& size : *test.sizes) Add(test, size);
  }
  return true;
}();

}  // namespace
}  // namespace phi::inline v1::bench
