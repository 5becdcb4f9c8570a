#include "phi/api/transform_items.h"

#include <bit>

#include "phi/api/transform.h"

namespace phi::inline v1 {
namespace {

// The same transform of Items::AsBytes(): both layouts end in one more axis.
TransformOptions OnBytes(const TransformOptions& options) {
  const LayoutString src(options.src);
  const int unused = std::countr_one(src.letters() | 1U << (kChannelLetter - 'A'));
  PADDLE_ENFORCE_LT(unused, 26,
                    errors::InvalidArgument("transform: items that are not numbers need a letter "
                                            "for their bytes, and '%s' leaves none",
                                            src));
  const auto letter = static_cast<char>('A' + unused);
  TransformOptions widened = options;
  widened.src = Format("%s%s", src, letter);
  widened.dst = Format("%s%s", LayoutString(options.dst), letter);
  widened.dtype = DataType::UINT8;
  return widened;
}

}  // namespace

bool NeedsNumbers(DataType dtype, const TransformOptions& options) {
  return options.Scales() || (options.dtype != DataType::UNDEFINED && options.dtype != dtype);
}

DDim TransformedDims(const Items& x, const TransformOptions& options) {
  const bool is_number = x.dtype != DataType::UNDEFINED;
  PADDLE_ENFORCE(is_number || !NeedsNumbers(x.dtype, options),
                 errors::InvalidType("transform: only numbers in the machine's byte order can be "
                                     "cast or scaled"));
  DenseTensor result;
  MetaTensor meta(&result);
  TransformInferMeta(DenseTensor(is_number ? x.dtype : DataType::UINT8, x.dims), options, &meta);
  return result.dims();
}

void TransformItems(const DeviceContext& dev_ctx, const Items& x, const TransformOptions& options,
                    const Items& out) {
  if ((x.IsTyped() && out.IsTyped()) || NeedsNumbers(x.dtype, options) || x.dtype != out.dtype) {
    DenseTensor target = out.AsTensor();
    return Transform(dev_ctx, x.AsTensor(), options, &target);
  }
  DenseTensor target = out.AsBytes();
  Transform(dev_ctx, x.AsBytes(), OnBytes(options), &target);
}

}  // namespace phi::inline v1
