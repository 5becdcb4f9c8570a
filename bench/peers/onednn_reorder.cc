#include "bench/peers/transpose_race.h"

#if PHI_WITH_ONEDNN
#include "phi/backends/onednn/primitive.h"
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
#include <oneapi/dnnl/dnnl_threadpool.hpp>
#endif
#endif

namespace phi::inline v1::bench {
namespace {

#if PHI_WITH_ONEDNN

// Unlike our own oneDNN back end, the peer makes its stream and memory objects ahead of the call.
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
struct Stream final : dnnl::threadpool_interop::threadpool_iface {
  explicit Stream(int threads)
      : threads(threads),
        stream(dnnl::threadpool_interop::make_stream(OneDNNContext::GetEngine(), this)) {}

  int get_num_threads() const override { return threads; }
  bool get_in_parallel() const override { return CPUContext::InParallelFor(); }
  uint64_t get_flags() const override { return 0; }
  void wait() override {}
  void parallel_for(int count, const std::function<void(int, int)>& body) override {
    dev_ctx.ParallelFor(count, [&](int64_t part, int) { body(static_cast<int>(part), count); });
  }

  CPUContext dev_ctx;
  int threads;
  dnnl::stream stream;
};
#else
struct Stream {
  explicit Stream(int /*threads*/) {}
  dnnl::stream stream{OneDNNContext::GetEngine()};
};
#endif

Job Plan(const TransposeCase& given, const void* src, void* dst, int threads) {
  using Type = dnnl::memory::data_type;
  const TransposeCase test = Merged(given);
  const int64_t width = SizeOf(test.dtype);
  if (width > 4 || test.shape.size() > DNNL_MAX_NDIMS) return {};
  const Type type = width == 1 ? Type::u8 : width == 2 ? Type::bf16 : Type::f32;

  dnnl::memory::dims dst_strides(test.shape.size());
  int64_t stride = 1;
  for (auto axis = test.perm.rbegin(); axis != test.perm.rend(); ++axis) {
    dst_strides[*axis] = std::exchange(stride, stride * test.shape[*axis]);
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
  return [=, own = std::make_shared<Stream>(threads)]() mutable {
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
