phi_add_test(graph SOURCES *.cc LINK phi_kernels_graph)
