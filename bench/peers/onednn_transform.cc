#include "bench/peers/transform_race.h"

#if PHI_WITH_ONEDNN
#include "bench/peers/onednn_stream.h"
#endif

namespace phi::inline v1::bench {

#if PHI_WITH_ONEDNN

namespace {

using Tag = dnnl::memory::format_tag;

dnnl::memory Describe(const DDim& dims, const std::string& layout, const DenseTensor& tensor) {
  static const std::map<std::string, Tag> kTags = {
      {"NCHW", Tag::nchw},       {"NHWC", Tag::nhwc},
      {"NCHW4c", Tag::nChw4c},   {"NCHW8c", Tag::nChw8c},
      {"NCHW16c", Tag::nChw16c}, {"NCHW32c", Tag::aBcd32b},
      {"OIHW", Tag::oihw},       {"OIHW16i16o", Tag::OIhw16i16o}};
  return {{vectorize(dims), onednn::ToOneDNNDataType(tensor.dtype()), kTags.at(layout)},
          OneDNNContext::GetEngine(),
          const_cast<void*>(tensor.data())};
}

}  // namespace

Job PlanOneDNNTransform(const DDim& dims, const TransformOptions& options, const DenseTensor& x,
                        DenseTensor* out, int threads) {
  std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, Describe(dims, options.src, x)},
      {DNNL_ARG_DST, Describe(dims, options.dst, *out)}};
  dnnl::primitive_attr attributes;
  if (options.alpha != std::vector{1.0}) {
    const dnnl::memory scales({{std::ssize(options.alpha)}, dnnl::memory::data_type::f32, Tag::a},
                              OneDNNContext::GetEngine());
    std::ranges::copy(options.alpha, static_cast<float*>(scales.get_data_handle()));
    arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC] = scales;
    attributes.set_scales_mask(DNNL_ARG_SRC, options.alpha.size() > 1 ? 1 << 1 : 0);
  }
  if (options.beta != 0) {
    dnnl::post_ops sum;
    sum.append_sum(static_cast<float>(options.beta));
    attributes.set_post_ops(sum);
  }

  // Plan sets the thread count that the primitive is cut for.
  dnnl::reorder reorder;
  onednn::Primitive::Plan(threads, [&](const dnnl::engine&, dnnl::primitive_attr&) {
    const dnnl::reorder::primitive_desc desc(arguments[DNNL_ARG_SRC], arguments[DNNL_ARG_DST],
                                             attributes, /*allow_empty=*/true);
    if (desc) reorder = dnnl::reorder(desc);
    return dnnl::primitive_desc();
  });
  if (!reorder) return {};
  return [=, own = std::make_shared<OneDNNStream>(threads)] {
    reorder.primitive::execute(own->stream, arguments);
    own->stream.wait();
  };
}

#else

Job PlanOneDNNTransform(const DDim&, const TransformOptions&, const DenseTensor&, DenseTensor*,
                        int) {
  return {};
}

#endif

}  // namespace phi::inline v1::bench
