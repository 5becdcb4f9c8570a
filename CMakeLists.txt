cmake_minimum_required(VERSION 3.25)
project(phi_kernels VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Fast tensor transposes and layout changes")

option(PHI_WITH_ONEDNN "Build the oneDNN back end" ON)
option(PHI_WITH_CLI "Build the phi-kernels command" ${PROJECT_IS_TOP_LEVEL})
option(PHI_WITH_PYTHON "Build the Python module" OFF)
option(PHI_WITH_TESTS "Build the tests" OFF)
option(PHI_WITH_BENCHMARKS "Build the benchmarks" OFF)
option(PHI_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/targets.cmake)

add_subdirectory(phi)
if(PHI_WITH_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

include(cmake/install.cmake)
