#pragma once

// What kernels are written in. They reach memory only through these functions, so that a target
// can check and count every access.

#include <cstddef>
#include <cstdint>

#include "phi/backends/gpu/launch.h"

#if !defined(PHI_GPU_TARGET_HEADER)
#if defined(PHI_GPU_NVIDIA)
#include <cuda_fp16.h>
#else
#include <hip/hip_runtime.h>
#endif

// Without this, nvcc may copy an argument whose address is taken into each thread's memory.
#if defined(PHI_GPU_NVIDIA)
#define PHI_KERNEL_ARGUMENT __grid_constant__ const
#else
#define PHI_KERNEL_ARGUMENT const
#endif

namespace phi::inline v1::gpu {

__device__ __forceinline__ unsigned char* SharedMemory() {
  extern __shared__ uint4 shared_memory[];
  return reinterpret_cast<unsigned char*>(shared_memory);
}

// Every address is a multiple of sizeof(T).
template <typename T>
__device__ __forceinline__ T LoadGlobal(const std::byte* address) {
  return *reinterpret_cast<const T*>(address);
}

template <typename T>
__device__ __forceinline__ void StoreGlobal(std::byte* address, T value) {
  *reinterpret_cast<T*>(address) = value;
}

template <typename T>
__device__ __forceinline__ T LoadShared(uint32_t offset) {
  return *reinterpret_cast<const T*>(SharedMemory() + offset);
}

template <typename T>
__device__ __forceinline__ void StoreShared(uint32_t offset, T value) {
  *reinterpret_cast<T*>(SharedMemory() + offset) = value;
}

template <typename Argument>
const void* KernelHandle(void (*kernel)(Argument)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace phi::inline v1::gpu
#endif

#if defined(__CUDACC__)
#define PHI_HALF __half
#else
#define PHI_HALF _Float16
#endif

#define PHI_DEVICE __device__ __forceinline__
// The compiler may use as many registers as leave room for `blocks` on a multiprocessor.
#define PHI_KERNEL(blocks) __global__ void __launch_bounds__(kBlockThreads, blocks)

namespace phi::inline v1::gpu {

// The status is this launch's own, whatever errors the host's other libraries have left behind.
template <typename Argument>
hipError_t LaunchKernel(void (*kernel)(Argument), const Launch& launch, Argument argument) {
  void* arguments[] = {&argument};
  return hipLaunchKernel(KernelHandle(kernel), dim3(launch.blocks), dim3(kBlockThreads), arguments,
                         launch.shared_bytes, launch.stream);
}

// A kernel's one argument, where the launch put it. Clang starts from a private copy for each
// thread, and fails to optimise that away once the argument has many uses.
template <typename Argument>
PHI_DEVICE const Argument& InPlace([[maybe_unused]] const Argument& argument) {
#if defined(__HIP_DEVICE_COMPILE__)
  return *(const Argument*)__builtin_amdgcn_kernarg_segment_ptr();
#else
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the kernel's
                    // body.
#endif
}

template <typename To, typename From>
PHI_DEVICE To BitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

}  // namespace phi::inline v1::gpu
