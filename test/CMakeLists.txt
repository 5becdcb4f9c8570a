find_package(GTest CONFIG REQUIRED)

# Optimising test bodies costs more build time than it saves in running them.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

phi_glob(support_sources support/*.cc)
add_library(phi_test_support OBJECT ${support_sources})
target_compile_options(phi_test_support PRIVATE -O2)
target_link_libraries(phi_test_support PUBLIC phi_kernels GTest::gtest GTest::gmock)

# phi_add_test(NAME SOURCES globs... [LINK targets...]) builds NAME_test. Suites whose names start
# with Huge need several GiB and carry the label "full", which only `./dev test --full` runs.
function(phi_add_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  phi_glob(sources ${arg_SOURCES})
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE phi_test_support GTest::gtest_main ${arg_LINK})
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 --gtest_filter=-Huge*)
  add_test(NAME ${name}_huge COMMAND ${name}_test --gtest_brief=1 --gtest_filter=Huge*)
  set_tests_properties(${name}_huge PROPERTIES LABELS full RUN_SERIAL ON)
endfunction()

phi_add_test(core SOURCES core/*.cc infermeta/*.cc backends/cpu/*.cc kernels/permute/*.cc io/*.cc)
phi_add_test(cpu SOURCES kernels/cpu/*.cc api/*.cc capi/*.cc LINK phi_highway)

foreach(kind GOOD OVERRIDING CLASHING THROWING EMPTY)
  add_library(test_plugin_${kind} MODULE plugins/plugin.cc)
  target_link_libraries(test_plugin_${kind} PRIVATE phi_kernels)
  target_compile_definitions(test_plugin_${kind} PRIVATE PLUGIN_${kind})
  add_dependencies(core_test test_plugin_${kind})
endforeach()
set_source_files_properties(core/plugin_test.cc PROPERTIES COMPILE_DEFINITIONS
                            PLUGIN_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

add_subdirectory(kernels/gpu)
if(PHI_WITH_ONEDNN)
  add_subdirectory(kernels/onednn)
endif()
if(PHI_WITH_ONNX)
  add_subdirectory(graph)
  add_subdirectory(stress)
  add_subdirectory(fuzz)
endif()
