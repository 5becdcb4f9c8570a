cmake_minimum_required(VERSION 4.4)
project(my_kernels LANGUAGES CXX)

find_package(phi_kernels REQUIRED)

add_library(my_kernels MODULE my_kernels.cc)
target_link_libraries(my_kernels PRIVATE phi::kernels)
