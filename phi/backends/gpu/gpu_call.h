#pragma once

#include <memory>
#include <type_traits>

#include "phi/backends/gpu/gpu_context.h"
#include "phi/backends/gpu/runtime.h"
#include "phi/core/function_ref.h"

namespace phi::inline v1::gpu {

// Throws unless `status` is success. `action` completes "cannot ...".
PHI_API void Check(hipError_t status, const char* action);

// For destructors, which can only log.
void LogIfFailed(hipError_t status, const char* action);

inline hipStream_t StreamOf(const GPUContext& dev_ctx) {
  return static_cast<hipStream_t>(dev_ctx.stream());
}

// Makes a device current on this thread, and then the caller's again.
class PHI_API DeviceGuard {
 public:
  explicit DeviceGuard(int device);
  explicit DeviceGuard(const GPUContext& dev_ctx) : DeviceGuard(dev_ctx.GetPlace().GetDeviceId()) {}
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard();

 private:
  int device_;
  int previous_ = 0;
};

// Whether the stream is recording a graph, and so must not be waited for.
bool IsCapturing(const GPUContext& dev_ctx);

using Event = std::unique_ptr<std::remove_pointer_t<hipEvent_t>, void (*)(hipEvent_t)>;

// On the current device.
Event MakeEvent();

// The device's time for the work that `enqueue` puts on the stream. Waits for it.
PHI_API double DeviceSeconds(const GPUContext& dev_ctx, FunctionRef<void()> enqueue);

}  // namespace phi::inline v1::gpu
