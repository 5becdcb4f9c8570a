# `./dev fuzz` builds these with Clang. Other builds only compile them, so that they stay current.
function(phi_add_fuzzer name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  if(PHI_WITH_FUZZERS)
    add_executable(${name}_fuzzer entry.cc ${name}_fuzzer.cc ${arg_SOURCES})
    target_compile_options(${name}_fuzzer PRIVATE -O1)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cc ${arg_SOURCES})
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE phi_kernels ${arg_LINK})
endfunction()

phi_add_fuzzer(npy)
phi_add_fuzzer(layout)
phi_add_fuzzer(pattern)

find_package(ONNX CONFIG REQUIRED)
phi_add_fuzzer(onnx SOURCES onnx_mutator.cc
               LINK phi_kernels_graph ONNX::onnx_proto protobuf::libprotobuf)
