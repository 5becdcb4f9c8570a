find_package(CLI11 2.4 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)

phi_glob(commands commands/*.cc)
add_executable(phi-kernels main.cc command.cc ${commands})
target_link_libraries(phi-kernels PRIVATE phi_kernels CLI11::CLI11 indicators::indicators
                                          ${CMAKE_DL_LIBS})
set_target_properties(phi-kernels PROPERTIES ENABLE_EXPORTS ON)
# Parsing a command line gains nothing from the optimiser, and CLI11 is slow to optimise.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(product phi-kernels)
install(TARGETS phi-kernels RUNTIME COMPONENT runtime)

# The subcommands of `folder`, as a module that the command loads only when it needs them.
function(phi_add_command_module folder)
  set(name phi_kernels_cli_${folder})
  phi_glob(sources ${folder}/*.cc)
  if(NOT sources)
    return()
  endif()
  add_library(${name} MODULE ${sources})
  target_link_libraries(${name} PRIVATE phi-kernels ${ARGN})
  add_dependencies(product ${name})
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime)
  set(modules ${modules} "\"lib${name}.so\"" PARENT_SCOPE)
endfunction()

set(modules)
if(PHI_WITH_ONNX)
  phi_add_command_module(graph phi_kernels_graph)
endif()
phi_add_command_module(demo phi_peers)
list(JOIN modules , modules)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS PHI_COMMAND_MODULES=${modules})
