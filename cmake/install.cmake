# Headers and the package files behind find_package(phi_kernels).
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/phi_kernels)
install(TARGETS kernels EXPORT phi_kernels)
install(EXPORT phi_kernels NAMESPACE phi:: FILE phi_kernels-targets.cmake
        DESTINATION ${package_dir})
install(DIRECTORY phi TYPE INCLUDE FILES_MATCHING PATTERN *.h)

configure_package_config_file(cmake/phi_kernels-config.cmake.in phi_kernels-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(phi_kernels-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/phi_kernels-config.cmake
              ${PROJECT_BINARY_DIR}/phi_kernels-config-version.cmake DESTINATION ${package_dir})
