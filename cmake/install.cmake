# Headers and the package files behind find_package(phi_kernels).
include(CMakePackageConfigHelpers)

target_link_libraries(kernels INTERFACE -Wl,--pop-state)

# The C ABI includes DLPack's one header. A copy is installed where it cannot replace the user's.
set(third_party ${CMAKE_INSTALL_INCLUDEDIR}/phi/third_party)
install(FILES ${PHI_DLPACK_HEADER} DESTINATION ${third_party}/dlpack)
target_include_directories(kernels SYSTEM INTERFACE $<BUILD_INTERFACE:${dlpack_folders}>
                                                    $<INSTALL_INTERFACE:${third_party}>)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/phi_kernels)
install(TARGETS kernels EXPORT phi_kernels)
install(EXPORT phi_kernels NAMESPACE phi:: FILE phi_kernels-targets.cmake
        DESTINATION ${package_dir})
install(DIRECTORY phi TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(FILES LICENSE TYPE DOC)

string(COMPARE NOTEQUAL "${PHI_BUNDLE_COMMAND}" "" bundled)
configure_package_config_file(cmake/phi_kernels-config.cmake.in phi_kernels-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(phi_kernels-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/phi_kernels-config.cmake
              ${PROJECT_BINARY_DIR}/phi_kernels-config-version.cmake DESTINATION ${package_dir})

# Last of all, a self-contained wheel takes in its dependencies: see tools/bundle.py.
if(PHI_BUNDLE_COMMAND)
  install(CODE "set(command [[${PHI_BUNDLE_COMMAND}]])
                set(environments [[${PHI_BUNDLE_FROM}]])
                execute_process(COMMAND \${command} \"\${CMAKE_INSTALL_PREFIX}\" \${environments}
                                WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
endif()
