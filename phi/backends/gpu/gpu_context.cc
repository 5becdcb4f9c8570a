#include "phi/backends/gpu/gpu_context.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/backends/gpu/gpu_call.h"
#include "phi/backends/gpu/launch.h"
#include "phi/core/plugin.h"

namespace phi::inline v1 {
namespace {

using gpu::Check;
using gpu::DeviceGuard;

// Allocates and frees in stream order, from the device's current memory pool.
class StreamAllocator final : public Allocator {
 public:
  StreamAllocator(int device, hipStream_t stream) : device_(device), stream_(stream) {}

  std::shared_ptr<void> Allocate(size_t bytes) override {
    const DeviceGuard guard(device_);
    void* memory = nullptr;
    const hipError_t status = hipMallocAsync(&memory, bytes, stream_);
    if (status != hipSuccess) Check(status, Format("allocate %d bytes on the GPU", bytes).c_str());
    return {memory,
            [device = device_, stream = stream_](void* used) { Free(used, device, stream); }};
  }

 private:
  // May run while the process exits, after the runtime has gone.
  static void Free(void* memory, int device, hipStream_t stream) noexcept {
    try {
      const DeviceGuard guard(device);
      gpu::LogIfFailed(hipFreeAsync(memory, stream), "free GPU memory");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the memory went with the device.
    }
  }

  int device_;
  hipStream_t stream_;
};

GPUInfo QueryDevice(int device) {
  int count = 0;  // CUDA leaves it unwritten where there is no driver.
  if (const hipError_t status = hipGetDeviceCount(&count); status != hipSuccess) {
    gpu::LogIfFailed(status, "count the GPUs");
    throw errors::Unavailable("there is no usable GPU: %s", hipGetErrorString(status));
  }
  PADDLE_ENFORCE(device >= 0 && device < count,
                 errors::Unavailable("there is no GPU %d: this machine has %d", device, count));
  const auto query = [device](auto attribute) {
    int value = 0;
    Check(hipDeviceGetAttribute(&value, attribute, device), "query the GPU");
    return value;
  };
  // HIP counts a grid's threads in 32 bits, whatever the device reports.
  constexpr int64_t kMaxBlocks = UINT32_MAX / gpu::kBlockThreads;
  return {.wavefront = query(hipDeviceAttributeWarpSize),
          .multiprocessors = query(hipDeviceAttributeMultiprocessorCount),
          .max_blocks = std::min<int64_t>(query(hipDeviceAttributeMaxGridDimX), kMaxBlocks)};
}

PlanPolicy PolicyFromEnvironment() {
  const char* setting = std::getenv("PHI_GPU_PLAN");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name.empty() || name == "heuristic") return PlanPolicy::kHeuristic;
  if (name == "measured") return PlanPolicy::kMeasured;
  if (name == "copy") return PlanPolicy::kCopy;
  if (name == "tile") return PlanPolicy::kTile;
  throw errors::InvalidArgument("PHI_GPU_PLAN is '%s': use heuristic, measured, copy or tile",
                                name);
}

DenseTensor CopyTo(const DeviceContext& target, const GPUContext& dev_ctx, const DenseTensor& x) {
  PADDLE_ENFORCE(x.is_contiguous(),
                 errors::InvalidArgument("only a dense tensor is copied between host and GPU"));
  DenseTensor copy(x.dtype(), x.dims(), x.layout());
  dev_ctx.CopyAsync(target.Alloc(&copy, x.dtype()), x.data(), x.nbytes());
  dev_ctx.Wait();
  return copy;
}

const BackendRegistrar kRegistrar(
    Backend::GPU, [](const ContextOptions& options) -> std::unique_ptr<DeviceContext> {
      return std::make_unique<GPUContext>(options.device, options.stream);
    });

}  // namespace

GPUContext::GPUContext(int device, void* stream, Allocator* allocator)
    : DeviceContext(Backend::GPU, GPUPlace(device), allocator),
      stream_(stream),
      info_(QueryDevice(device)),
      plan_policy_(PolicyFromEnvironment()) {
  if (allocator != nullptr) return;
  own_allocator_ = std::make_shared<StreamAllocator>(device, gpu::StreamOf(*this));
  SetAllocator(own_allocator_.get());
}

void GPUContext::CopyAsync(void* dst, const void* src, int64_t bytes) const {
  if (bytes == 0) return;
  const DeviceGuard guard(*this);
  Check(hipMemcpyAsync(dst, src, bytes, hipMemcpyDefault, gpu::StreamOf(*this)), "copy GPU memory");
}

DenseTensor GPUContext::ToDevice(const DenseTensor& host) const {
  CPUContext().CheckInput("ToDevice", "the tensor", host);
  return CopyTo(*this, *this, host);
}

DenseTensor GPUContext::ToHost(const DenseTensor& tensor) const {
  CheckInput("ToHost", "the tensor", tensor);
  return CopyTo(CPUContext(), *this, tensor);
}

void GPUContext::Wait() const {
  const DeviceGuard guard(*this);
  Check(hipStreamSynchronize(gpu::StreamOf(*this)), "finish the GPU's work");
}

}  // namespace phi::inline v1
