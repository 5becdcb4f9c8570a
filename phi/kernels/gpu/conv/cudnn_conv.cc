#if defined(PHI_WITH_CUDNN)
#include "phi/kernels/gpu/conv/cudnn_conv.h"

#include <cudnn.h>
#include <dlfcn.h>
#include <glog/logging.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "phi/backends/gpu/gpu_call.h"
#include "phi/backends/gpu/stream_fence.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/conv/select_algorithm.h"
#include "phi/kernels/gpu/conv/launch_conv.h"

namespace phi::inline v1::gpu {
namespace {

constexpr size_t kCachedProblems = 1024;
constexpr size_t kMaxWorkspaceBytes = size_t{1} << 30;
constexpr int64_t kVectorBytes = 16;

// cuDNN's FFT and Winograd algorithms spread a NaN or an infinity beyond the windows that read it.
constexpr std::pair<const char*, cudnnConvolutionFwdAlgo_t> kAlgorithms[] = {
    {"cudnn_precomp_gemm", CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM},
    {"cudnn_implicit_gemm", CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM},
    {"cudnn_gemm", CUDNN_CONVOLUTION_FWD_ALGO_GEMM}};

// Opened rather than linked, so that the back end loads where cuDNN is missing.
void* Library() {
  static void* const library = dlopen(Format("libcudnn.so.%d", CUDNN_MAJOR).c_str(), RTLD_NOW);
  return library;
}

void* Symbol(const char* name) {
  void* const symbol = dlsym(Library(), name);
  PADDLE_ENFORCE_NOT_NULL(symbol, errors::External("cuDNN has no %s", name));
  return symbol;
}

#define CUDNN(name)                                                                \
  ([] {                                                                            \
    static const auto function = reinterpret_cast<decltype(&name)>(Symbol(#name)); \
    return function;                                                               \
  }())

void CheckCudnn(cudnnStatus_t status) {
  PADDLE_ENFORCE_EQ(status, CUDNN_STATUS_SUCCESS,
                    errors::External("cuDNN failed: %s", CUDNN(cudnnGetErrorString)(status)));
}

// One handle serves each device, for one thread at a time. They live as long as the process.
void WithHandle(const GPUContext& dev_ctx, FunctionRef<void(cudnnHandle_t)> use) {
  static std::mutex mutex;
  static auto* const handles = new std::map<int, cudnnHandle_t>;
  const DeviceGuard guard(dev_ctx);
  const std::lock_guard lock(mutex);
  cudnnHandle_t& handle = (*handles)[dev_ctx.GetPlace().GetDeviceId()];
  if (handle == nullptr) CheckCudnn(CUDNN(cudnnCreate)(&handle));
  CheckCudnn(CUDNN(cudnnSetStream)(handle, StreamOf(dev_ctx)));
  use(handle);
}

template <typename Struct>
std::shared_ptr<Struct> Create(cudnnStatus_t (*create)(Struct**),
                               cudnnStatus_t (*destroy)(Struct*)) {
  Struct* descriptor = nullptr;
  CheckCudnn(create(&descriptor));
  return {descriptor, destroy};
}

struct Descriptors {
  explicit Descriptors(const ConvProblem& problem) {
    const int rank = std::max(problem.spatial_rank, 2);
    // cuDNN lists dims channels first, whatever the format.
    const auto list = [&](std::vector<int64_t> values, int64_t WindowAxis::* member) {
      for (int k = 3 - rank; k < 3; ++k) values.push_back(problem.axes[k].*member);
      return std::vector<int>(values.begin(), values.end());
    };
    const auto format = problem.channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
    const auto type = problem.dtype == DataType::FLOAT32   ? CUDNN_DATA_FLOAT
                      : problem.dtype == DataType::FLOAT16 ? CUDNN_DATA_HALF
                                                           : CUDNN_DATA_BFLOAT16;
    const auto tensor = [&](int64_t channels, int64_t WindowAxis::* extent) {
      auto made = Create(CUDNN(cudnnCreateTensorDescriptor), CUDNN(cudnnDestroyTensorDescriptor));
      CheckCudnn(CUDNN(cudnnSetTensorNdDescriptorEx)(
          made.get(), format, type, rank + 2, list({problem.batch, channels}, extent).data()));
      return made;
    };
    x = tensor(problem.in_channels, &WindowAxis::input);
    out = tensor(problem.out_channels, &WindowAxis::output);

    filter = Create(CUDNN(cudnnCreateFilterDescriptor), CUDNN(cudnnDestroyFilterDescriptor));
    const std::vector<int> filter_dims =
        list({problem.out_channels, problem.in_channels / problem.groups}, &WindowAxis::kernel);
    CheckCudnn(CUDNN(cudnnSetFilterNdDescriptor)(filter.get(), type, format, rank + 2,
                                                 filter_dims.data()));

    conv =
        Create(CUDNN(cudnnCreateConvolutionDescriptor), CUDNN(cudnnDestroyConvolutionDescriptor));
    CheckCudnn(CUDNN(cudnnSetConvolutionNdDescriptor)(
        conv.get(), rank, list({}, &WindowAxis::before).data(),
        list({}, &WindowAxis::stride).data(), list({}, &WindowAxis::dilation).data(),
        CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    CheckCudnn(CUDNN(cudnnSetConvolutionGroupCount)(conv.get(), static_cast<int>(problem.groups)));
    // By default, float32 would be cut to TF32's ten bits.
    const auto math = type == CUDNN_DATA_FLOAT ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH;
    CheckCudnn(CUDNN(cudnnSetConvolutionMathType)(conv.get(), math));
  }

  std::shared_ptr<cudnnTensorStruct> x;
  std::shared_ptr<cudnnTensorStruct> out;
  std::shared_ptr<cudnnFilterStruct> filter;
  std::shared_ptr<cudnnConvolutionStruct> conv;
};

class CudnnPlan final : public ConvPlan {
 public:
  CudnnPlan(const GPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights,
            cudnnConvolutionFwdAlgo_t algorithm, size_t workspace_bytes)
      : ConvPlan(problem),
        descriptors_(problem),
        algorithm_(algorithm),
        workspace_bytes_(workspace_bytes),
        filter_(PackFilter(dev_ctx, problem, weights,
                           problem.channels_last ? std::vector{0, 2, 1} : std::vector{0, 1, 2})),
        bias_(weights.bias_data()),
        fence_(dev_ctx) {}

  int64_t workspace_bytes() const override { return static_cast<int64_t>(workspace_bytes_); }

  void Run(const DeviceContext& context, const ConvBuffers& buffers) const override {
    const auto& dev_ctx = ContextCast<GPUContext>(context);
    CheckAligned(problem(), buffers, bias_);
    // cuDNN's kernels read whole vectors, so views that start between two go through a copy.
    const auto aligned = [&](const void* array, const DDim& dims) {
      const int64_t bytes = product(dims) * SizeOf(problem().dtype);
      const bool suits = reinterpret_cast<uintptr_t>(array) % kVectorBytes == 0;
      return std::pair(suits ? nullptr : dev_ctx.AllocBytes(bytes), bytes);
    };
    const auto [x, x_bytes] = aligned(buffers.x, problem().input_dims());
    const auto [out, out_bytes] = aligned(buffers.out, problem().output_dims());
    if (x) dev_ctx.CopyAsync(x.get(), buffers.x, x_bytes);
    Forward(dev_ctx, x ? x.get() : buffers.x, buffers.workspace, out ? out.get() : buffers.out);
    if (out) dev_ctx.CopyAsync(buffers.out, out.get(), out_bytes);

    if (bias_ != nullptr || buffers.residual != nullptr || problem().activation != Activation{}) {
      LaunchConv(dev_ctx, problem(), ConvMethod::kFinish, nullptr, bias_, buffers);
    }
    fence_.Cover(dev_ctx);
  }

 private:
  void Forward(const GPUContext& dev_ctx, const void* x, void* workspace, void* out) const {
    const float one = 1;
    const float zero = 0;
    WithHandle(dev_ctx, [&](cudnnHandle_t handle) {
      CheckCudnn(CUDNN(cudnnConvolutionForward)(
          handle, &one, descriptors_.x.get(), x, descriptors_.filter.get(), filter_.get(),
          descriptors_.conv.get(), algorithm_, workspace, workspace_bytes_, &zero,
          descriptors_.out.get(), out));
    });
  }

  Descriptors descriptors_;
  cudnnConvolutionFwdAlgo_t algorithm_;
  size_t workspace_bytes_;
  std::shared_ptr<const void> filter_;
  const void* bias_;
  StreamFence fence_;
};

// cuDNN pads both ends alike, and counts in int.
bool IsExpressible(const ConvProblem& problem) {
  const auto is_symmetric = [](const WindowAxis& axis) {
    const int64_t spare = axis.input + 2 * axis.before - axis.span();
    return spare >= 0 && spare / axis.stride + 1 == axis.output &&
           std::max(axis.stride, axis.dilation) <= INT32_MAX;
  };
  return problem.batch > 0 && std::ranges::all_of(problem.axes, is_symmetric) &&
         std::max(product(problem.input_dims()), product(problem.output_dims())) <= INT32_MAX;
}

std::vector<ConvAlgorithm> AskCudnn(const GPUContext& dev_ctx, const ConvProblem& problem) {
  const Descriptors described(problem);
  std::vector<ConvAlgorithm> algorithms;
  WithHandle(dev_ctx, [&](cudnnHandle_t handle) {
    for (const auto& [name, algorithm] : kAlgorithms) {
      size_t bytes = 0;
      const cudnnStatus_t status = CUDNN(cudnnGetConvolutionForwardWorkspaceSize)(
          handle, described.x.get(), described.filter.get(), described.conv.get(),
          described.out.get(), algorithm, &bytes);
      if (status != CUDNN_STATUS_SUCCESS || bytes > kMaxWorkspaceBytes) continue;
      algorithms.push_back(
          {name, [algorithm, bytes](const DeviceContext& context, const ConvProblem& conv,
                                    const ConvWeights& weights) {
             return std::make_unique<CudnnPlan>(ContextCast<GPUContext>(context), conv, weights,
                                                algorithm, bytes);
           }});
    }
  });
  return algorithms;
}

}  // namespace

void AddCudnnAlgorithms(const GPUContext& dev_ctx, const ConvProblem& problem,
                        std::vector<ConvAlgorithm>* algorithms) {
  static auto* const cache =
      new LruCache<ConvKey, std::vector<ConvAlgorithm>, ConvKey::Hash>(kCachedProblems);
  if (Library() == nullptr || !IsExpressible(problem)) return;
  const ConvKey key(dev_ctx, problem);
  // Starting cuDNN allocates and waits, which would spoil a capture.
  if (cache->Find(key) == nullptr && IsCapturing(dev_ctx)) return;
  const auto found = cache->GetOrCreate(key, [&]() -> std::vector<ConvAlgorithm> {
    try {
      return AskCudnn(dev_ctx, problem);
    } catch (const errors::External& error) {
      VLOG(1) << error.what();
      return {};
    }
  });
  algorithms->append_range(*found);
}

}  // namespace phi::inline v1::gpu
#endif
