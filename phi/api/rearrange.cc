#include "phi/api/rearrange.h"

#include "phi/api/dispatch.h"
#include "phi/core/lru_cache.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

Items SplitItems(Items items, const SplitShape& shape) {
  items.strides = shape.Strides(items.strides);
  items.dims = shape.dims;
  return items;
}

RearrangeSpec PlanRearrange(const DDim& x_dims, std::string_view pattern,
                            const AxisExtents& extents) {
  static auto* const patterns = new LruCache<std::string, RearrangePattern>(128);
  const auto parse = [pattern] { return RearrangePattern(pattern); };
  return InferRearrange(x_dims, *patterns->GetOrCreate(std::string(pattern), parse), extents);
}

void RearrangeItems(const DeviceContext& dev_ctx, const Items& x, const RearrangeSpec& spec,
                    const Items& out) {
  PADDLE_ENFORCE(out.dims == spec.out_dims && product(x.dims) == product(out.dims),
                 errors::InvalidArgument("rearrange: shapes %s and %s do not fit a result of %s",
                                         x.dims, out.dims, spec.out_dims));
  if (x.nbytes() > 0)
    TransposeItems(dev_ctx, SplitItems(x, spec.x), spec.perm, SplitItems(out, spec.out));
}

DenseTensor Rearrange(const DenseTensor& x, std::string_view pattern, const AxisExtents& extents) {
  DenseTensor out;
  Rearrange(DefaultContextFor(x), x, pattern, extents, &out);
  return out;
}

void Rearrange(const DeviceContext& dev_ctx, const DenseTensor& x, std::string_view pattern,
               const AxisExtents& extents, DenseTensor* out) {
  dev_ctx.CheckInput("rearrange", "x", x);
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("rearrange: out is null"));
  PADDLE_ENFORCE(x.opaque_layout() == nullptr && out->opaque_layout() == nullptr,
                 errors::InvalidArgument("rearrange: no pattern describes a tensor in oneDNN's "
                                         "layout; convert it with TransferLayout"));
  const RearrangeSpec spec = PlanRearrange(x.dims(), pattern, extents);
  DenseTensor result = *out;
  MetaTensor(&result).SetOutput("rearrange", x.dtype(), spec.out_dims, x.layout());
  dev_ctx.Alloc(&result, x.dtype());
  RearrangeItems(dev_ctx, Items::Of(x), spec, Items::Of(result));
  *out = std::move(result);
}

}  // namespace phi::inline v1
