#pragma once

// The executor as a target of phi/backends/gpu/runtime.h: the back end's own sources compile
// against these names and run on the CPU, with a fiber for each GPU thread. It is for tests alone,
// and for one host thread at a time.
//
// Streams put their work off until it is waited for, so a missing wait or an early free shows.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define PHI_KERNEL_ARGUMENT const

enum [[nodiscard]] hipError_t {
  hipSuccess,
  hipErrorInvalidValue,
  hipErrorInvalidConfiguration,
  hipErrorInvalidDevice,
  hipErrorLaunchFailure,
  hipErrorNoDevice,
  hipErrorOutOfMemory,
  hipErrorStreamCaptureUnsupported,
};
enum hipDeviceAttribute_t {
  hipDeviceAttributeMaxGridDimX,
  hipDeviceAttributeMultiprocessorCount,
  hipDeviceAttributeWarpSize,
};
enum hipMemcpyKind { hipMemcpyDefault };
enum hipStreamCaptureMode { hipStreamCaptureModeGlobal };
enum hipStreamCaptureStatus { hipStreamCaptureStatusNone, hipStreamCaptureStatusActive };
inline constexpr unsigned hipStreamNonBlocking = 1;

using hipStream_t = struct ExecutorStream*;
using hipEvent_t = struct ExecutorEvent*;
using hipGraph_t = struct ExecutorGraph*;
using hipGraphExec_t = hipGraph_t;

struct dim3 {
  explicit constexpr dim3(uint32_t width = 1) : x(width) {}
  uint32_t x;
};

struct alignas(16) uint4 {
  uint32_t x, y, z, w;
};
inline uint4 make_uint4(uint32_t x, uint32_t y, uint32_t z, uint32_t w) { return {x, y, z, w}; }

inline dim3 threadIdx;
inline dim3 blockIdx;
void __syncthreads();

#pragma GCC visibility push(default)
extern "C" {
const char* hipGetErrorString(hipError_t status);
hipError_t hipGetLastError();
hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDevice(int* device);
hipError_t hipSetDevice(int device);
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);

hipError_t hipMallocAsync(void** memory, size_t bytes, hipStream_t stream);
hipError_t hipFreeAsync(void* memory, hipStream_t stream);
hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream);

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags);
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status);
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph, uint64_t flags);
hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream);
hipError_t hipGraphExecDestroy(hipGraphExec_t instance);
hipError_t hipGraphDestroy(hipGraph_t graph);

hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);
}
#pragma GCC visibility pop

namespace phi::test::executor {

hipError_t Enqueue(std::function<void()> thread_body, dim3 grid, dim3 block, size_t shared_bytes,
                   hipStream_t stream);

struct Access {
  uintptr_t address;  // An offset, in shared memory.
  uint32_t bytes;
  bool is_shared;
  bool is_store;
};

// The running block.
inline unsigned char* shared_memory = nullptr;
inline size_t shared_size = 0;
inline bool is_observed = false;

// Reports a fault, or passes the access on to the access model. Returns whether it may go ahead.
bool Inspect(const Access& access);

template <typename T>
bool Allow(uintptr_t address, bool is_shared, bool is_store) {
  const bool is_valid =
      address % sizeof(T) == 0 && (!is_shared || address + sizeof(T) <= shared_size);
  return (is_valid && !is_observed) || Inspect({address, sizeof(T), is_shared, is_store});
}

}  // namespace phi::test::executor

template <typename Argument>
hipError_t hipLaunchKernel(void (*kernel)(Argument), dim3 grid, dim3 block, void** arguments,
                           size_t shared_bytes, hipStream_t stream) {
  static_assert(sizeof(Argument) <= 4096, "too large for a kernel's arguments");
  return phi::test::executor::Enqueue(
      [kernel, argument = *static_cast<const Argument*>(arguments[0])] { kernel(argument); }, grid,
      block, shared_bytes, stream);
}

namespace phi::inline v1::gpu {

template <typename T>
T LoadGlobal(const std::byte* address) {
  T value{};
  if (test::executor::Allow<T>(reinterpret_cast<uintptr_t>(address), false, false)) {
    std::memcpy(&value, address, sizeof(T));
  }
  return value;
}

template <typename T>
void StoreGlobal(std::byte* address, T value) {
  if (test::executor::Allow<T>(reinterpret_cast<uintptr_t>(address), false, true)) {
    std::memcpy(address, &value, sizeof(T));
  }
}

template <typename T>
T LoadShared(uint32_t offset) {
  T value{};
  if (test::executor::Allow<T>(offset, true, false)) {
    std::memcpy(&value, test::executor::shared_memory + offset, sizeof(T));
  }
  return value;
}

template <typename T>
void StoreShared(uint32_t offset, T value) {
  if (test::executor::Allow<T>(offset, true, true)) {
    std::memcpy(test::executor::shared_memory + offset, &value, sizeof(T));
  }
}

template <typename Kernel>
Kernel KernelHandle(Kernel kernel) {
  return kernel;
}

}  // namespace phi::inline v1::gpu
