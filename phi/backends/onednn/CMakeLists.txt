find_package(dnnl 3 CONFIG REQUIRED GLOBAL)

phi_glob(sources *.cc ${PROJECT_SOURCE_DIR}/phi/kernels/onednn/*.cc)
phi_add_library(phi_kernels_onednn ${sources})
target_link_libraries(phi_kernels_onednn PUBLIC phi_kernels DNNL::dnnl
                                         PRIVATE glog::glog phi_highway)
