cmake_minimum_required(VERSION 4.4)
project(transpose_in_c LANGUAGES C)

find_package(phi_kernels REQUIRED)

set(CMAKE_C_STANDARD 23)
add_executable(transpose_in_c main.c)
target_link_libraries(transpose_in_c PRIVATE phi::kernels)
