#include "phi/backends/gpu/gpu_call.h"

#include <glog/logging.h>

namespace phi::inline v1::gpu {
namespace {

// The runtime also keeps the error for whoever asks next, such as PyTorch after its next launch.
const char* TakeError(hipError_t status) {
  static_cast<void>(hipGetLastError());
  return hipGetErrorString(status);
}

}  // namespace

void Check(hipError_t status, const char* action) {
  if (status == hipSuccess) return;
  const char* cause = TakeError(status);
  PADDLE_ENFORCE_NE(status, hipErrorOutOfMemory,
                    errors::ResourceExhausted("cannot %s: %s", action, cause));
  throw errors::External("cannot %s: %s", action, cause);
}

void LogIfFailed(hipError_t status, const char* action) {
  if (status == hipSuccess) return;
  const char* cause = TakeError(status);
  VLOG(1) << "cannot " << action << ": " << cause;
}

DeviceGuard::DeviceGuard(int device) : device_(device) {
  Check(hipGetDevice(&previous_), "get the current GPU");
  if (previous_ != device_) Check(hipSetDevice(device_), "select the GPU");
}

DeviceGuard::~DeviceGuard() {
  if (previous_ != device_) LogIfFailed(hipSetDevice(previous_), "select the caller's GPU again");
}

bool IsCapturing(const GPUContext& dev_ctx) {
  const DeviceGuard guard(dev_ctx);
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  Check(hipStreamIsCapturing(StreamOf(dev_ctx), &status), "query the GPU stream");
  return status != hipStreamCaptureStatusNone;
}

Event MakeEvent() {
  hipEvent_t event = nullptr;
  Check(hipEventCreate(&event), "create a GPU event");
  return {event,
          [](hipEvent_t used) { LogIfFailed(hipEventDestroy(used), "destroy a GPU event"); }};
}

double DeviceSeconds(const GPUContext& dev_ctx, FunctionRef<void()> enqueue) {
  const DeviceGuard guard(dev_ctx);
  const Event start = MakeEvent();
  const Event stop = MakeEvent();
  Check(hipEventRecord(start.get(), StreamOf(dev_ctx)), "record a GPU event");
  enqueue();
  Check(hipEventRecord(stop.get(), StreamOf(dev_ctx)), "record a GPU event");
  Check(hipEventSynchronize(stop.get()), "finish the timed GPU work");
  float milliseconds = 0;
  Check(hipEventElapsedTime(&milliseconds, start.get(), stop.get()), "read a GPU event");
  return milliseconds * 1e-3;
}

}  // namespace phi::inline v1::gpu
