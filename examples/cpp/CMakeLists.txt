cmake_minimum_required(VERSION 4.4)
project(transpose_in_cpp LANGUAGES CXX)

set(PHI_KERNELS_GIT "" CACHE STRING "A git URL to build phi-kernels from, in place of an install")
if(PHI_KERNELS_GIT)
  include(FetchContent)
  FetchContent_Declare(phi_kernels GIT_REPOSITORY ${PHI_KERNELS_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(phi_kernels)
else()
  find_package(phi_kernels REQUIRED)
endif()

add_executable(transpose_in_cpp main.cc)
target_link_libraries(transpose_in_cpp PRIVATE phi::kernels)
