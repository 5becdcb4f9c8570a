#pragma once

// The HIP runtime API, for the target being built. PHI_GPU_TARGET_HEADER names a header that
// stands in for a vendor's runtime and for device.h's primitives, as the tests' executor does.

#if defined(PHI_GPU_TARGET_HEADER)
#include PHI_GPU_TARGET_HEADER
#elif defined(PHI_GPU_NVIDIA)
#include "phi/backends/gpu/cuda_names.h"
#else
#include <hip/hip_runtime_api.h>
#undef __noinline__  // HIP's macro breaks the attribute of that name in GCC's <format>.
#endif

// For functions that kernels and planners share.
#if defined(__HIP__) || defined(__CUDACC__)
#define PHI_HOST_DEVICE __attribute__((host)) __attribute__((device)) inline
#else
#define PHI_HOST_DEVICE inline
#endif

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define PHI_UNROLL _Pragma("unroll")
#define PHI_NO_UNROLL _Pragma("unroll 1")
#else
#define PHI_UNROLL
#define PHI_NO_UNROLL
#endif
