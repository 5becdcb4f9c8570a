if(NOT PHI_WITH_ONEDNN)
  message(FATAL_ERROR "PHI_WITH_ONNX needs PHI_WITH_ONEDNN")
endif()
find_package(ONNX CONFIG REQUIRED)

phi_glob(sources *.cc)
phi_add_library(phi_kernels_graph ${sources})
target_link_libraries(phi_kernels_graph
                      PUBLIC phi_kernels
                      PRIVATE phi_kernels_onednn ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
# Protobuf lists some eighty Abseil libraries, of which this one calls a few.
target_link_options(phi_kernels_graph PRIVATE LINKER:--as-needed)
# This code plans; the kernels do the work. It builds in half the time so.
target_compile_options(phi_kernels_graph PRIVATE $<$<CONFIG:Release>:-O1>)
