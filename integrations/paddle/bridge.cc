// Puts phi_transpose behind PaddlePaddle's own kernels. phi_kernels.paddle compiles this file
// against the installed PaddlePaddle. Both projects have a namespace phi, so of ours only the C ABI
// is here.
#include <sys/mman.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <vector>

// This header would leave __SSE2__ defined as nothing, which GCC 16's own headers cannot evaluate.
#if defined(__SSE2__)
#include <immintrin.h>
#pragma push_macro("__SSE2__")
#undef __SSE2__
#include "paddle/phi/common/float16.h"
#pragma pop_macro("__SSE2__")
#endif

#include "paddle/phi/backends/onednn/onednn_context.h"
#include "paddle/phi/core/dense_tensor.h"
#include "paddle/phi/core/kernel_context.h"
#include "paddle/phi/core/kernel_factory.h"
#include "phi/capi/phi_kernels.h"

namespace {

using Dims = std::vector<int64_t>;

enum class Op { kTranspose, kGradient, kFused };

decltype(&phi_transpose) transpose;
decltype(&phi_last_error) last_error;
std::atomic<int64_t> calls;

// The input's axes in the order of the result, so that what is left to do is a strided copy.
struct View {
  void Add(int64_t extent, int64_t stride) {
    dims.push_back(extent);
    strides.push_back(stride);
  }

  Dims dims;
  Dims strides;
};

Dims DenseStrides(const Dims& dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * dims[axis - 1];
  }
  return strides;
}

// False where `axis` is no permutation.
bool ResolveAxes(const std::vector<int>& axis, int rank, bool invert, std::vector<int>* perm) {
  std::vector<int> inverse(rank, -1);
  if (static_cast<int>(axis.size()) != rank) return false;
  for (int position = 0; position < rank; ++position) {
    const int source = axis[position] < 0 ? axis[position] + rank : axis[position];
    if (source < 0 || source >= rank || inverse[source] != -1) return false;
    inverse[source] = position;
    perm->push_back(source);
  }
  if (invert) *perm = inverse;
  return true;
}

// Through the C API: our oneDNN's C++ header calls functions that PaddlePaddle's older one lacks.
template <typename T>
T Query(const dnnl::memory::desc& desc, dnnl_query_t what) {
  T value{};
  dnnl::error::wrap_c_api(dnnl_memory_desc_query(desc.get(true), what, &value), "a query failed");
  return value;
}

// False unless the descriptor is strided, with at most one block and no padding.
bool ViewOneDNN(const phi::DenseTensor& x, const std::vector<int>& perm, View* view) {
  // PaddlePaddle then lists the dims in another order than its user sees.
  if (phi::OneDNNContext::tls().get_cur_paddle_data_layout() == phi::DataLayout::NHWC) return false;
  const dnnl::memory::desc& desc = x.mem_desc();
  if (!desc) return false;
  const Dims dims = common::vectorize(x.dims());
  const auto list = [&](dnnl_query_t what) {
    const int64_t* values = *Query<const dnnl_dims_t*>(desc, what);
    return Dims(values, values + dims.size());
  };
  if (Query<dnnl_format_kind_t>(desc, dnnl_query_format_kind) != dnnl_blocked ||
      Query<int>(desc, dnnl_query_ndims_s32) != x.dims().size()) {
    return false;
  }
  const int blocks = Query<int>(desc, dnnl_query_inner_nblks_s32);
  if (list(dnnl_query_dims) != dims || list(dnnl_query_padded_dims) != dims || blocks > 1 ||
      Query<int64_t>(desc, dnnl_query_submemory_offset_s64) != 0) {
    return false;
  }
  const Dims strides = list(dnnl_query_strides);
  for (const int axis : perm) {
    const bool blocked = blocks == 1 && list(dnnl_query_inner_idxs)[0] == axis;
    const int64_t block = blocked ? list(dnnl_query_inner_blks)[0] : 1;
    view->Add(dims[axis] / block, strides[axis]);
    if (blocked) view->Add(block, 1);
  }
  return true;
}

// Applies a fused reshape to `dims`. False where anything else is fused.
bool ApplyFusion(const phi::KernelContext& call, phi::DataType dtype, int64_t numel, Dims* dims) {
  const auto& type = call.AttrAt<std::string>(6);
  if (!call.AttrAt<std::vector<int>>(1).empty() || !call.AttrAt<std::vector<int>>(2).empty() ||
      call.AttrAt<float>(4) != 1 || call.AttrAt<float>(5) != 0 ||
      !(type.empty() || (type == "fp32" && dtype == phi::DataType::FLOAT32))) {
    return false;
  }
  const auto& shape = call.AttrAt<std::vector<int>>(3);
  if (shape.empty()) return true;
  Dims reshaped(shape.begin(), shape.end());
  int64_t known = 1;
  for (const int64_t extent : reshaped) known *= extent == -1 ? 1 : extent;
  if (known <= 0) return false;
  int64_t total = 1;
  for (int64_t& extent : reshaped) total *= extent = extent == -1 ? numel / known : extent;
  *dims = reshaped;
  return total == numel;
}

// A large result is fresh memory on every run, and its page faults cost more than the move.
void AskForHugePages(void* data, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, data, bytes) != nullptr) {
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

// False, with nothing changed, where the call is left to the stock kernel.
bool Run(Op op, bool on_onednn, phi::KernelContext* call) {
  const auto& x = call->InputAt<phi::DenseTensor>(0);
  auto* out = call->MutableOutputAt<phi::DenseTensor>(0);
  std::vector<int> perm;
  if (out == nullptr || out == &x || x.numel() <= 1 || !x.meta().is_contiguous() ||
      !ResolveAxes(call->AttrAt<std::vector<int>>(0), x.dims().size(), op == Op::kGradient,
                   &perm)) {
    return false;
  }
  View view;
  const Dims strides = DenseStrides(common::vectorize(x.dims()));
  for (const int axis : perm) view.Add(x.dims()[axis], strides[axis]);
  Dims out_dims = view.dims;
  if (on_onednn && !ViewOneDNN(x, perm, &(view = {}))) return false;
  if (op == Op::kFused && !ApplyFusion(*call, x.dtype(), x.numel(), &out_dims)) return false;

  const auto holder = x.Holder();
  const auto width = static_cast<uint16_t>(phi::SizeOf(x.dtype()));
  DLTensor source{const_cast<void*>(x.data()), {kDLCPU, 0},      static_cast<int>(view.dims.size()),
                  {kDLUInt, 8, width},         view.dims.data(), view.strides.data()};
  DLTensor target = source;
  target.strides = nullptr;
  out->Resize(common::make_ddim(out_dims));
  target.data = call->GetDeviceContext<phi::DeviceContext>().Alloc(out, x.dtype());
  AskForHugePages(target.data, x.numel() * width);
  std::vector<int32_t> identity;
  for (int axis = 0; axis < source.ndim; ++axis) identity.push_back(axis);
  if (transpose(nullptr, &source, identity.data(), &target) != PHI_OK) {
    throw std::runtime_error(last_error());
  }
  if (on_onednn) {
    const auto type = Query<dnnl::memory::data_type>(x.mem_desc(), dnnl_query_data_type);
    out->set_mem_desc({out_dims, type, DenseStrides(out_dims)});
  }
  ++calls;
  return true;
}

void Replace(const char* name, Op op) {
  for (auto& entry : phi::KernelFactory::Instance().kernels().at(name)) {
    const phi::KernelKey& key = entry.first;
    const bool on_onednn = key.backend() == phi::Backend::ONEDNN;
    const bool on_cpu = key.backend() == phi::Backend::CPU && op != Op::kFused;
    if (!(on_cpu || on_onednn) || key.layout() == phi::DataLayout::STRIDED) continue;
    const phi::Kernel stock = entry.second;
    // Only executors make the boxed call. Eager mode keeps the stock function, and makes views.
    phi::Kernel ours(
        [=](phi::KernelContext* call) {
          if (!Run(op, on_onednn, call)) stock(call);
        },
        stock.GetVariadicKernelFn<void*>());
    *ours.mutable_args_def() = stock.args_def();
    ours.get_kerneltype_forvar_fn_ = stock.get_kerneltype_forvar_fn_;
    ours.check_if_onednn_kernel_support_ = stock.check_if_onednn_kernel_support_;
    entry.second = ours;
  }
}

}  // namespace

extern "C" PHI_API void phi_paddle_enable(decltype(transpose) run, decltype(last_error) error) {
  transpose = run;
  last_error = error;
  Replace("transpose", Op::kTranspose);
  Replace("transpose_grad", Op::kGradient);
  Replace("fused_transpose", Op::kFused);
}

extern "C" PHI_API int64_t phi_paddle_calls() { return calls; }
