find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

# The build folder holds an importable package: links to the sources, the modules and their stubs.
set(package ${CMAKE_CURRENT_BINARY_DIR}/phi_kernels)
file(MAKE_DIRECTORY ${package})
phi_glob(python_sources phi_kernels/*.py phi_kernels/py.typed)
foreach(source ${python_sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()
install(FILES ${python_sources} DESTINATION ${PHI_PYTHON_INSTALL_DIR} COMPONENT python)

# What phi_kernels.paddle compiles against the user's own PaddlePaddle.
configure_file(../integrations/paddle/bridge.cc ${package}/_paddle/bridge.cc COPYONLY)
configure_file(${PHI_DLPACK_HEADER} ${package}/_paddle/dlpack/dlpack.h COPYONLY)
foreach(header phi/capi/phi_kernels.h phi/core/export.h)
  configure_file(../${header} ${package}/_paddle/${header} COPYONLY)
endforeach()
if(PHI_WITH_ONEDNN)
  # PaddlePaddle's headers include oneDNN's, which its wheel lacks. Any of version 3 will do.
  get_target_property(dnnl_folders DNNL::dnnl INTERFACE_INCLUDE_DIRECTORIES)
  find_path(PHI_DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp HINTS ${dnnl_folders} REQUIRED)
  file(COPY ${PHI_DNNL_INCLUDE_DIR}/oneapi/dnnl DESTINATION ${package}/_paddle/oneapi
       PATTERN *graph* EXCLUDE)
endif()
install(DIRECTORY ${package}/_paddle DESTINATION ${PHI_PYTHON_INSTALL_DIR} COMPONENT python)

if(SKBUILD)
  install(FILES _phi_kernels_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
  file(GLOB nanobind_licences ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
  install(FILES ${nanobind_licences} DESTINATION licenses/nanobind)
endif()

function(phi_add_python_module name)
  nanobind_add_module(${name} NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN phi_kernels src/module.cc
                      ${ARGN})
  target_compile_definitions(${name} PRIVATE PHI_MODULE_NAME=${name})
  target_link_libraries(${name} PRIVATE phi_python_support)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR OUTPUT_VARIABLE libraries
             BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/${PHI_PYTHON_INSTALL_DIR})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
                                           INSTALL_RPATH "$ORIGIN/${libraries};${CMAKE_BUILD_RPATH}")
  nanobind_add_stub(${name}_stub MODULE phi_kernels.${name} OUTPUT ${package}/${name}.pyi
                    PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS ${name} _core
                    INCLUDE_PRIVATE PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt)
  add_dependencies(product ${name}_stub)
  install(TARGETS ${name} LIBRARY DESTINATION ${PHI_PYTHON_INSTALL_DIR} COMPONENT python)
  install(FILES ${package}/${name}.pyi DESTINATION ${PHI_PYTHON_INSTALL_DIR} COMPONENT python)
endfunction()

add_compile_options(-fno-plt)  # A 1 KiB call notices the PLT.
phi_glob(support_sources src/support/*.cc)
add_library(phi_python_support OBJECT ${support_sources})
target_link_libraries(phi_python_support PUBLIC phi_kernels dlpack::dlpack nanobind-static
                                         PRIVATE Python::NumPy)
target_compile_definitions(phi_python_support PRIVATE NB_DOMAIN=phi_kernels
    NPY_NO_DEPRECATED_API=NPY_1_23_API_VERSION NPY_TARGET_VERSION=NPY_1_23_API_VERSION)

phi_glob(bindings src/bindings/*.cc)
phi_add_python_module(_core ${bindings})

# A module of its own, so that importing the package loads neither oneDNN nor ONNX.
phi_glob(graph_bindings src/graph/*.cc)
if(PHI_WITH_ONNX AND graph_bindings)
  phi_add_python_module(_graph ${graph_bindings})
  target_link_libraries(_graph PRIVATE phi_kernels_graph)
endif()
