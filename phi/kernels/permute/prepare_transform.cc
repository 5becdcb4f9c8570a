#include "phi/kernels/permute/prepare_transform.h"

#include "phi/infermeta/transfer_layout.h"

namespace phi::inline v1 {

void CheckAddend(const TransformOptions& options, const DenseTensor& out) {
  PADDLE_ENFORCE(
      options.beta == 0 || out.initialized(),
      errors::InvalidArgument("transform: beta %s needs an out to add to", options.beta));
}

BoundTransform PrepareTransform(const DeviceContext& dev_ctx, DataType dtype, const DenseTensor& x,
                                const TransformOptions& options, const DenseTensor* out,
                                MoveRunner run_move) {
  dev_ctx.CheckInput("transform", "x", x);
  PADDLE_ENFORCE_EQ(
      x.dtype(), dtype,
      errors::InvalidType("transform: x holds %s, but the kernel is for %s", x.dtype(), dtype));
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("transform: out is null"));
  PADDLE_ENFORCE(x.opaque_layout() == nullptr && out->opaque_layout() == nullptr,
                 errors::InvalidArgument("transform: no layout string describes a tensor in "
                                         "oneDNN's layout; convert it with TransferLayout"));
  CheckAddend(options, *out);

  DenseTensor result = *out;
  MetaTensor result_meta(&result);
  BoundTransform bound{TransformInferMeta(x, options, &result_meta), x, std::move(result)};
  dev_ctx.Alloc(&bound.out, bound.out.dtype());
  if (!bound.out.is_contiguous()) CheckDistinctTargets(Normalize(CopyMove(bound.out, bound.out)));
  if (x.MayOverlap(bound.out)) {
    bound.x = DenseTensor(dtype, x.dims());
    void* aside = dev_ctx.Alloc(&bound.x, dtype);
    run_move(CopyMove(x, bound.x), x.data(), aside);
  }
  return bound;
}

std::string GeometryKey(const BoundTransform& transform) {
  std::string key;
  key.reserve(512);
  const auto append = [&key](const auto& values) {
    key.append(reinterpret_cast<const char*>(std::data(values)),
               std::size(values) * sizeof(values[0]));
  };
  const TransformSpec& spec = transform.spec;
  const std::optional<Arithmetic>& arithmetic = spec.arithmetic;
  const int header[] = {spec.src.axes().size(),
                        spec.dst.axes().size(),
                        static_cast<int>(transform.x.dtype()),
                        static_cast<int>(transform.out.dtype()),
                        arithmetic.has_value(),
                        arithmetic && arithmetic->per_channel(),
                        arithmetic && arithmetic->in_double,
                        arithmetic && arithmetic->beta != 0};
  append(header);
  for (const LayoutString* layout : {&spec.src, &spec.dst}) {
    for (const auto [letter, block] : layout->axes()) {
      // A block holds its extent, which is positive; an axis, the complement of its own.
      append(std::array<int64_t, 1>{block != 0 ? block : ~spec.ExtentOf(letter)});
      key.push_back(letter);
    }
  }
  append(transform.x.strides());
  append(transform.out.strides());
  if (!spec.channel_order.empty()) append(spec.channel_order);
  return key;
}

BoundMove PrepareTransferLayout(const DeviceContext& dev_ctx, const DenseTensor& x,
                                DataLayout dst_layout, DenseTensor* out) {
  dev_ctx.CheckInput("transfer_layout", "x", x);
  const std::vector<int> perm = LayoutPermutation(x.layout(), dst_layout, x.dims().size());
  BoundMove bound = PrepareTranspose(dev_ctx, x.dtype(), x, perm, out);
  out->set_layout(dst_layout);
  return bound;
}

}  // namespace phi::inline v1
