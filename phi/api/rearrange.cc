#include "phi/api/rearrange.h"

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"
#include "phi/core/lru_cache.h"

namespace phi::inline v1 {
namespace {

std::shared_ptr<const RearrangePattern> Parse(std::string_view pattern) {
  static auto* const cache = new LruCache<std::string, RearrangePattern>(128);
  return cache->GetOrCreate(std::string(pattern), [&] { return RearrangePattern(pattern); });
}

}  // namespace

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
  DenseTensor result = *out;
  MetaTensor result_meta(&result);
  const RearrangeSpec spec = RearrangeInferMeta(x, *Parse(pattern), extents, &result_meta);
  void* data = dev_ctx.Alloc(&result, x.dtype());
  if (x.numel() > 0) {
    DenseTensor split = DenseTensor::Borrow(data, x.dtype(), spec.out.dims,
                                            spec.out.Strides(result.strides()), result.place());
    Transpose(dev_ctx, x.View(spec.x.dims, spec.x.Strides(x.strides())), spec.perm, &split);
  }
  *out = std::move(result);
}

}  // namespace phi::inline v1
