# What the core library needs. Each optional part finds its own packages.
find_package(dlpack CONFIG REQUIRED)
find_package(Eigen3 5 CONFIG REQUIRED)
find_package(glog 0.7 CONFIG REQUIRED)
find_package(hwy 1.4 CONFIG REQUIRED)
find_package(Threads REQUIRED)

get_target_property(dlpack_folders dlpack::dlpack INTERFACE_INCLUDE_DIRECTORIES)
find_file(PHI_DLPACK_HEADER dlpack/dlpack.h HINTS ${dlpack_folders} REQUIRED)

# Highway, less the targets that cost build time and add nothing to the ones that remain.
set(skipped HWY_SSSE3 HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2 HWY_ALL_SVE HWY_NEON_BF16)
list(JOIN skipped | skipped)
add_library(phi_highway INTERFACE IMPORTED)
target_link_libraries(phi_highway INTERFACE hwy::hwy)
target_compile_definitions(phi_highway INTERFACE "HWY_DISABLED_TARGETS=(${skipped})")
