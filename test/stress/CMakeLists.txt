phi_add_test(allocation SOURCES allocation_*.cc LINK phi_kernels_graph)

# All that `./dev test --sanitize thread` builds, so it does without the tables of test/support.
add_executable(threads_test threads_test.cc ../support/tensors.cc)
target_compile_options(threads_test PRIVATE -O1)
target_link_libraries(threads_test PRIVATE phi_kernels_graph GTest::gmock GTest::gtest_main)
add_test(NAME threads COMMAND threads_test --gtest_brief=1)
