#include "phi/kernels/matmul_kernel.h"

#include <algorithm>

#include "phi/backends/onednn/primitive.h"
#include "phi/core/kernel_registry.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/rows/rows.h"

namespace phi {
namespace {

constexpr size_t kCachedProducts = 256;

// The threads, the two transposition flags, then the dims of the three tensors.
using Key = std::vector<int64_t>;

struct KeyHash {
  size_t operator()(const Key& key) const {
    size_t hash = 0;
    for (const int64_t value : key) hash = HashCombine(hash, value);
    return hash;
  }
};

dnnl::memory::desc Describe(const DenseTensor& matrices, bool transposed) {
  dnnl::memory::dims dims = vectorize(matrices.dims());
  dnnl::memory::dims strides = vectorize(DenseStrides(matrices.dims()));
  if (transposed) {
    std::swap(dims.end()[-1], dims.end()[-2]);
    std::swap(strides.end()[-1], strides.end()[-2]);
  }
  return {dims, onednn::ToOneDNNDataType(matrices.dtype()), strides};
}

}  // namespace

template <typename T, typename Context>
void MatmulKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& y,
                  bool transpose_x, bool transpose_y, DenseTensor* out) {
  const int rank = out->dims().size();
  PADDLE_ENFORCE(
      rank >= 2 && rank <= DNNL_MAX_NDIMS && x.dims().size() == rank && y.dims().size() == rank,
      errors::InvalidArgument("matmul: shapes %s and %s need one rank, from 2 to %d", x.dims(),
                              y.dims(), DNNL_MAX_NDIMS));
  T* product = cpu::AllocDense<T>(dev_ctx, out->numel(), out);
  if (x.numel() == 0 || y.numel() == 0) return std::fill(product, product + out->numel(), T{});

  Key key{dev_ctx.NumThreads(), transpose_x, transpose_y};
  for (const DDim* dims : {&x.dims(), &y.dims(), &out->dims()}) {
    key.append_range(*dims);
  }
  static auto* const cache = new LruCache<Key, onednn::Primitive, KeyHash>(kCachedProducts);
  const auto primitive = cache->GetOrCreate(key, [&] {
    return onednn::Primitive(dev_ctx.NumThreads(), [&](const auto& engine, auto& attributes) {
      return dnnl::matmul::primitive_desc(engine, Describe(x, transpose_x),
                                          Describe(y, transpose_y), Describe(*out, false),
                                          attributes);
    });
  });
  primitive->Execute(
      dev_ctx,
      {{DNNL_ARG_SRC, x.data<T>()}, {DNNL_ARG_WEIGHTS, y.data<T>()}, {DNNL_ARG_DST, product}});
}

}  // namespace phi

PD_REGISTER_KERNEL(matmul, OneDNN, ONEDNN, phi::MatmulKernel, float) {}
