phi_glob(host_sources *.cc ${PROJECT_SOURCE_DIR}/phi/kernels/gpu/*.cc)
phi_glob(device_sources ${PROJECT_SOURCE_DIR}/phi/kernels/gpu/*.hip)

# For sources that include runtime.h.
add_library(phi_gpu_runtime INTERFACE IMPORTED GLOBAL)

if(PHI_GPU STREQUAL "AMD")
  set(language HIP)
  set(CMAKE_HIP_ARCHITECTURES gfx90a gfx942 gfx1100 CACHE STRING "The AMD GPUs to compile for")
  enable_language(HIP)
  find_path(PHI_HIP_INCLUDE_DIR hip/hip_runtime_api.h REQUIRED
            HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT}/include)
  find_library(PHI_HIP_LIBRARY amdhip64 REQUIRED HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib)
  target_include_directories(phi_gpu_runtime INTERFACE ${PHI_HIP_INCLUDE_DIR})
  target_compile_definitions(phi_gpu_runtime INTERFACE __HIP_PLATFORM_AMD__)
  target_link_libraries(phi_gpu_runtime INTERFACE ${PHI_HIP_LIBRARY})
elseif(PHI_GPU STREQUAL "NVIDIA")
  set(language CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The NVIDIA GPUs to compile for")
  enable_language(CUDA)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(phi_gpu_runtime INTERFACE PHI_GPU_NVIDIA)
  # The static runtime opens the driver on first use, so the library loads on any machine.
  target_link_libraries(phi_gpu_runtime INTERFACE CUDA::cudart_static)
  # cuDNN is opened on first use too, so only its header is needed.
  find_path(PHI_CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(PHI_CUDNN_INCLUDE_DIR)
    target_include_directories(phi_gpu_runtime INTERFACE ${PHI_CUDNN_INCLUDE_DIR})
    target_compile_definitions(phi_gpu_runtime INTERFACE PHI_WITH_CUDNN)
  endif()
else()
  message(FATAL_ERROR "PHI_GPU is '${PHI_GPU}': use AMD, NVIDIA or OFF")
endif()

set(CMAKE_${language}_STANDARD 20)  # nvcc 13 has no later one.
set(CMAKE_${language}_VISIBILITY_PRESET hidden)
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE ${language})
phi_add_library(phi_kernels_gpu ${host_sources} ${device_sources})
target_link_libraries(phi_kernels_gpu PUBLIC phi_kernels
                      PRIVATE $<BUILD_INTERFACE:phi_gpu_runtime> glog::glog ${CMAKE_DL_LIBS})
# The C++ compiler links, so that all of the libraries share one standard library.
set_target_properties(phi_kernels_gpu PROPERTIES LINKER_LANGUAGE CXX)
set(CMAKE_${language}_IMPLICIT_LINK_DIRECTORIES "")
set(CMAKE_${language}_IMPLICIT_LINK_LIBRARIES "")
