find_package(Eigen3 5 CONFIG REQUIRED)
find_package(glog 0.7 CONFIG REQUIRED)
find_package(hwy 1.4 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Everything but the optional back ends.
phi_glob(sources *.cc)
list(FILTER sources EXCLUDE REGEX "/phi/(backends|kernels)/(onednn|gpu)/")
phi_add_library(phi_kernels ${sources})
target_link_libraries(phi_kernels PRIVATE Eigen3::Eigen glog::glog hwy::hwy hwy::hwy_contrib
                                          Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(phi_kernels PUBLIC PHI_VERSION="${PROJECT_VERSION}")

# Each Highway target costs build time, and these add nothing to the ones that remain.
set(PHI_SKIPPED_TARGETS HWY_SSSE3 HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2 HWY_ALL_SVE HWY_NEON_BF16)
list(JOIN PHI_SKIPPED_TARGETS | skipped)
target_compile_definitions(phi_kernels PRIVATE "HWY_DISABLED_TARGETS=(${skipped})")
