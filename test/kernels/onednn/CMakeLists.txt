phi_add_test(onednn SOURCES *.cc LINK phi_kernels_onednn phi_highway)

# For test/python/test_onednn.py, which needs processes that have not loaded the back end yet.
foreach(intent OVERRIDING CLASHING)
  foreach(linking LINKED UNLINKED)
    set(plugin test_plugin_${intent}_${linking})
    add_library(${plugin} MODULE ../../plugins/onednn_plugin.cc)
    target_compile_definitions(${plugin} PRIVATE PLUGIN_${intent} PLUGIN_${linking})
    target_link_libraries(${plugin} PRIVATE phi_kernels)
  endforeach()
  target_link_libraries(test_plugin_${intent}_LINKED PRIVATE phi_kernels_onednn)
endforeach()
