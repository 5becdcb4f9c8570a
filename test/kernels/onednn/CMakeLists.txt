phi_add_test(onednn SOURCES *.cc LINK phi_kernels_onednn phi_highway)
