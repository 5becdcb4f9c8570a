# The whole GPU back end again, with the executor for a runtime. It is never installed.
set(gpu_root ${PROJECT_SOURCE_DIR}/phi)
phi_glob(host_sources ${gpu_root}/backends/gpu/*.cc ${gpu_root}/kernels/gpu/*.cc)
phi_glob(device_sources ${gpu_root}/kernels/gpu/*.hip executor/*.cc)
add_library(phi_gpu_executor SHARED ${host_sources} ${device_sources})
target_compile_options(phi_gpu_executor PRIVATE -O1)
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -O2)
target_compile_definitions(phi_gpu_executor
                           PUBLIC PHI_GPU_TARGET_HEADER="test/kernels/gpu/executor/hip_on_cpu.h")
target_link_libraries(phi_gpu_executor PUBLIC phi_kernels PRIVATE glog::glog ${CMAKE_DL_LIBS})

# device/ holds the tests that run on both.
phi_add_test(gpu SOURCES device/*.cc host/*.cc LINK phi_gpu_executor)
target_compile_definitions(gpu_test
                           PRIVATE PHI_REAL_SHAPES="${PROJECT_SOURCE_DIR}/bench/transposes.txt")
if(PHI_GPU)
  phi_add_test(gpu_hardware SOURCES device/*.cc hardware/*.cc LINK phi_kernels_gpu phi_gpu_runtime)
endif()
