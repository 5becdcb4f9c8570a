find_package(dnnl 3 CONFIG REQUIRED GLOBAL)

phi_glob(sources *.cc ${PROJECT_SOURCE_DIR}/phi/kernels/onednn/*.cc)
phi_add_library(phi_kernels_onednn ${sources})
target_link_libraries(phi_kernels_onednn PUBLIC phi_kernels DNNL::dnnl
                                         PRIVATE glog::glog hwy::hwy)

# The convolutions do float arithmetic alone, to which two more of Highway's targets add nothing.
get_target_property(definitions phi_highway INTERFACE_COMPILE_DEFINITIONS)
string(REPLACE "TARGETS=(" "TARGETS=(HWY_AVX3_DL|HWY_SSE4|" definitions "${definitions}")
target_compile_definitions(phi_kernels_onednn PRIVATE "${definitions}")
