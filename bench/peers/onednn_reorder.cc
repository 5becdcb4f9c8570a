#include "bench/peers/transpose_race.h"

#if PHI_WITH_ONEDNN
#include <ranges>

#include "bench/peers/onednn_stream.h"
#include "phi/backends/onednn/primitive.h"
#endif

namespace phi::inline v1::bench {
namespace {

#if PHI_WITH_ONEDNN

Job Plan(const TransposeCase& given, const void* src, void* dst, int threads) {
  using Type = dnnl::memory::data_type;
  const TransposeCase test = Merged(given);
  const int64_t width = SizeOf(test.dtype);
  if (width > 4 || test.shape.size() > DNNL_MAX_NDIMS) return {};
  const Type type = width == 1 ? Type::u8 : width == 2 ? Type::bf16 : Type::f32;

  dnnl::memory::dims dst_strides(test.shape.size());
  int64_t stride = 1;
  for (const int axis : std::views::reverse(test.perm)) {
    dst_strides[axis] = std::exchange(stride, stride * test.shape[axis]);
  }
  const dnnl::engine& engine = OneDNNContext::GetEngine();
  dnnl::memory x({test.shape, type, vectorize(DenseStrides(test.shape))}, engine,
                 const_cast<void*>(src));
  dnnl::memory out({test.shape, type, dst_strides}, engine, dst);
  // Plan sets the thread count that the primitive is cut for.
  dnnl::reorder reorder;
  onednn::Primitive::Plan(threads, [&](const dnnl::engine&, dnnl::primitive_attr&) {
    reorder = dnnl::reorder(x, out);
    return dnnl::primitive_desc();
  });
  return [=, own = std::make_shared<OneDNNStream>(threads)]() mutable {
    reorder.execute(own->stream, x, out);
    own->stream.wait();
  };
}

#else

Job Plan(const TransposeCase&, const void*, void*, int) { return {}; }

#endif

}  // namespace

constinit const Contestant kOneDNN = {"onednn", Plan};

}  // namespace phi::inline v1::bench
