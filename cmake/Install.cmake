# Headers, the CMake package and the pkg-config file. Each folder installs its own targets: shared libraries into
# the export set `tamis`, static ones, which bring their dependencies along, into `tamis_static`.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tamis)

install(DIRECTORY include/tamis DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(EXPORT tamis NAMESPACE tamis:: FILE tamis-targets.cmake DESTINATION ${package_dir})
install(EXPORT tamis_static NAMESPACE tamis:: FILE tamis-static.cmake DESTINATION ${package_dir})

configure_package_config_file(cmake/tamis-config.cmake.in tamis-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(tamis-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tamis-config.cmake ${PROJECT_BINARY_DIR}/tamis-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/tamis.pc.in tamis.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tamis.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
