# How every target of this project is compiled and placed.
include(GNUInstallDirs)

# Cross compilers lag by a release, and need only have C++23.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
   AND NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "phi-kernels needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The core library looks for its back ends in its own folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../${CMAKE_INSTALL_LIBDIR} ${CMAKE_BUILD_RPATH})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PHI_WARNINGS_AS_ERRORS})

# Sets `variable` to the files that match, looked up again on every build.
macro(phi_glob variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# One of the shared libraries that users get through phi::kernels.
function(phi_add_library name)
  add_library(${name} SHARED ${ARGN})
  # Users include the headers from CUDA files too, and nvcc stops at C++20.
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Calls within a library skip the PLT, which a 1 KiB transpose notices.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
  target_link_libraries(kernels INTERFACE ${name})
  add_dependencies(product ${name})
  install(TARGETS ${name} EXPORT phi_kernels LIBRARY COMPONENT runtime)
endfunction()

add_library(kernels INTERFACE)
add_library(phi::kernels ALIAS kernels)
# Back ends load on first use, so users need not load them at start-up. install.cmake pops this.
target_link_libraries(kernels INTERFACE -Wl,--push-state,--as-needed)

# What users run, without the tests and benchmarks. Front ends add themselves to it.
add_custom_target(product)
