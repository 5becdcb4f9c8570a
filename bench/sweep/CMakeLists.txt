find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(phi_sweep NOMINSIZE NB_SUPPRESS_WARNINGS native.cc)
target_link_libraries(phi_sweep PRIVATE phi_peers phi::kernels dlpack::dlpack)
# Beside the package, so that whatever imports that can import this.
set_target_properties(phi_sweep PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
