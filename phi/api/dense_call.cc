#include "phi/api/dense_call.h"

#include "phi/api/transpose.h"

namespace phi::inline v1 {

void RunOnDenseTensors(const DeviceContext& dev_ctx, const DenseTensor& x, DenseTensor* out,
                       FunctionRef<void(MetaTensor*)> infer,
                       FunctionRef<void(const DenseTensor&, DenseTensor*)> run, bool reads_out) {
  DenseTensor target = *out;
  MetaTensor target_meta(&target);
  infer(&target_meta);
  const bool direct = target.is_contiguous() && !target.MayOverlap(x);
  const DataLayout tag = target.layout();
  DenseTensor result = direct ? target : DenseTensor(target.dtype(), target.dims(), tag);
  if (!direct && reads_out) Copy(dev_ctx, target, &result);
  run(Contiguous(dev_ctx, x), &result);
  if (!direct) Copy(dev_ctx, result, &target);
  *out = direct ? result : target;
}

}  // namespace phi::inline v1
