#include "phi/infermeta/transform.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "phi/core/integer_math.h"
#include "phi/infermeta/quoted.h"

namespace phi::inline v1 {
namespace {

void CheckSameLetters(const LayoutString& src, const LayoutString& dst) {
  const uint32_t unmatched = src.letters() ^ dst.letters();
  if (unmatched == 0) return;
  const auto letter = static_cast<char>('A' + std::countr_zero(unmatched));
  throw errors::InvalidArgument(
      "transform: layouts '%s' and '%s' need the same letters, but only '%s' has %s", src, dst,
      src.Has(letter) ? src : dst, letter);
}

void ReadExtents(const DDim& dims, const TransformOptions& options, TransformSpec* spec) {
  const LayoutString& src = spec->src;
  PADDLE_ENFORCE_EQ(dims.size(), src.axes().size(),
                    errors::InvalidArgument("transform: layout '%s' has %d axes, but x has %d: %s",
                                            src, src.axes().size(), dims.size(), dims));
  for (int index = 0; index < dims.size(); ++index) {
    const auto [letter, block] = src.axes()[index];
    if (block == 0) {
      spec->extents[letter - 'A'] = CheckedMul(dims[index], src.BlockSize(letter), "an extent");
    }
    PADDLE_ENFORCE(block == 0 || block == dims[index],
                   errors::InvalidArgument(
                       "transform: layout '%s' needs extent %d on axis %d, but x has shape %s", src,
                       block, index, dims));
  }
  for (const auto& [name, extent] : options.extents) {
    PADDLE_ENFORCE(name.size() == 1 && src.Has(name[0]),
                   errors::InvalidArgument("transform: extents names %s, which is no axis of '%s'",
                                           Quoted(name), src));
    int64_t& padded = spec->extents[name[0] - 'A'];
    const int64_t least = std::max<int64_t>(padded - src.BlockSize(name[0]) + 1, 0);
    PADDLE_ENFORCE(
        extent >= least && extent <= padded,
        errors::InvalidArgument(
            "transform: extents gives %s=%d, but shape %s in '%s' holds %s", name, extent, dims,
            src, least == padded ? Format("%d", least) : Format("%d to %d", least, padded)));
    padded = extent;
  }
}

DDim ResultDims(const TransformSpec& spec) {
  DDim dims;
  for (const auto [letter, block] : spec.dst.axes()) {
    const int64_t size = spec.dst.BlockSize(letter);
    const int64_t rounded_up = CheckedAdd(spec.ExtentOf(letter), size - 1, "an extent");
    dims.push_back(block != 0 ? block : rounded_up / size);
  }
  return dims;
}

DataLayout TagOf(const LayoutString& layout) {
  for (const DataLayout tag :
       {DataLayout::NCHW, DataLayout::NHWC, DataLayout::NCDHW, DataLayout::NDHWC}) {
    const auto same = [](const LayoutAxis& axis, char c) { return axis == LayoutAxis{c, 0}; };
    if (std::ranges::equal(layout.axes(), DataLayoutToString(tag), same)) return tag;
  }
  return DataLayout::ANY;
}

void CheckOneForEachChannel(const char* name, size_t count, const TransformSpec& spec) {
  PADDLE_ENFORCE(
      spec.src.Has(kChannelLetter),
      errors::InvalidArgument("transform: %s has %d values, but layout '%s' has no channel axis C",
                              name, count, spec.src));
  const int64_t channels = spec.ExtentOf(kChannelLetter);
  const bool blocked = spec.src.BlockSize(kChannelLetter) > 1;
  PADDLE_ENFORCE_EQ(static_cast<int64_t>(count), channels,
                    errors::InvalidArgument(
                        "transform: %s has %d values, but there are %d channels%s", name, count,
                        channels, blocked ? " (extents gives the count without padding)" : ""));
}

void ReadChannelOrder(const std::vector<int>& order, TransformSpec* spec) {
  if (order.empty()) return;
  CheckOneForEachChannel("channel_order", order.size(), *spec);
  std::vector<bool> seen(order.size());
  for (const int channel : order) {
    PADDLE_ENFORCE(channel >= 0 && channel < std::ssize(order),
                   errors::InvalidArgument("transform: channel_order holds %d, outside 0 to %d",
                                           channel, order.size() - 1));
    PADDLE_ENFORCE(!seen[channel],
                   errors::InvalidArgument("transform: channel_order repeats %d", channel));
    seen[channel] = true;
  }
  if (!std::ranges::is_sorted(order)) spec->channel_order = order;
}

bool AllAre(const std::vector<double>& values, double wanted) {
  return std::ranges::all_of(values, [wanted](double value) { return value == wanted; });
}

bool OutsideFloat(double value) {
  const double size = std::abs(value);
  return size > std::numeric_limits<float>::max() ||
         (size != 0 && size < std::numeric_limits<float>::min());
}

Arithmetic MakeArithmetic(DataType from, DataType to, const TransformOptions& options) {
  Arithmetic arithmetic{from, to, options.alpha, options.shift, options.beta, false};
  for (const DataType dtype : {from, to}) {
    PADDLE_ENFORCE(
        std::ranges::contains(kArithmeticDataTypes, dtype),
        errors::InvalidType("transform: cannot cast or scale %s; that takes uint8, int8, "
                            "int32, float16, bfloat16, float32 or float64",
                            dtype));
    arithmetic.in_double |= dtype == DataType::INT32 || dtype == DataType::FLOAT64;
  }
  // With no channels there may be no values, and then nothing is computed.
  const size_t count = std::max(options.alpha.size(), options.shift.size());
  for (std::vector<double>* values : {&arithmetic.alpha, &arithmetic.shift}) {
    values->resize(count, values->empty() ? 0 : double{values->front()});
    arithmetic.in_double |= std::ranges::any_of(*values, OutsideFloat);
  }
  arithmetic.in_double |= OutsideFloat(options.beta);
  std::ranges::replace(arithmetic.shift, 0.0, -0.0);
  return arithmetic;
}

}  // namespace

bool TransformOptions::Scales() const {
  return !AllAre(alpha, 1) || !AllAre(shift, 0) || beta != 0;
}

TransformSpec TransformInferMeta(const MetaTensor& x, const TransformOptions& options,
                                 MetaTensor* out) {
  TransformSpec spec{LayoutString(options.src), LayoutString(options.dst)};
  CheckSameLetters(spec.src, spec.dst);
  ReadExtents(x.dims(), options, &spec);
  ReadChannelOrder(options.channel_order, &spec);
  if (options.alpha.size() != 1) CheckOneForEachChannel("alpha", options.alpha.size(), spec);
  if (options.shift.size() != 1) CheckOneForEachChannel("shift", options.shift.size(), spec);

  const bool scales = options.Scales();
  DataType dtype = options.dtype != DataType::UNDEFINED ? options.dtype : out->dtype();
  const bool dtype_is_given = dtype != DataType::UNDEFINED;
  if (!dtype_is_given) dtype = x.dtype();
  if (scales || dtype != x.dtype()) spec.arithmetic = MakeArithmetic(x.dtype(), dtype, options);
  const bool is_integer =
      dtype == DataType::UINT8 || dtype == DataType::INT8 || dtype == DataType::INT32;
  PADDLE_ENFORCE(dtype_is_given || !scales || !is_integer,
                 errors::InvalidArgument("transform: scaling %s needs the result's dtype, such as "
                                         "float32, or an out that has it",
                                         dtype));

  const DDim dims = ResultDims(spec);
  PADDLE_ENFORCE(options.beta == 0 || out->dtype() == DataType::UNDEFINED ||
                     (out->dims() == dims && out->dtype() == dtype),
                 errors::InvalidArgument("transform: beta %s needs an out of shape %s and dtype %s",
                                         options.beta, dims, dtype));
  out->SetOutput("transform", dtype, dims, TagOf(spec.dst));
  return spec;
}

}  // namespace phi::inline v1
