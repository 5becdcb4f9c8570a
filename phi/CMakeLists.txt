# Everything but the optional parts.
phi_glob(sources *.cc)
list(FILTER sources EXCLUDE REGEX "/phi/((backends|kernels)/(onednn|gpu)|graph)/")
phi_add_library(phi_kernels ${sources})
target_link_libraries(phi_kernels PRIVATE Eigen3::Eigen glog::glog phi_highway
                                          Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(phi_kernels PUBLIC PHI_VERSION="${PROJECT_VERSION}")
# Public headers include it, and an installation brings its own copy.
target_link_libraries(phi_kernels PUBLIC $<BUILD_INTERFACE:dlpack::dlpack>)
