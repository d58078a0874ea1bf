include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/steplog")
set(installed steplog steplog_strict_float steplog_terminal)
if(TARGET steplog_sdl)
  list(APPEND installed steplog_sdl)
endif()
if(STEPLOG_BUILD_CLI)
  list(APPEND installed steplog_cli)
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_property(TARGET steplog_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
endif()
if(TARGET steplog_probe)
  # The command looks for it here, from its own place.
  install(TARGETS steplog_probe LIBRARY DESTINATION "${CMAKE_INSTALL_BINDIR}/../lib/steplog")
endif()
install(TARGETS ${installed} EXPORT steplog)
install(EXPORT steplog NAMESPACE steplog:: FILE steplog-targets.cmake DESTINATION "${package_dir}")
install(DIRECTORY src/steplog DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" FILES_MATCHING PATTERN "*.hpp"
        REGEX "/steplog/(diff|driver|analysis|report)$" EXCLUDE)

write_basic_package_version_file(steplog-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES tools/cmake/steplog-config.cmake tools/cmake/steplog-dependencies.cmake tools/cmake/steplog-replay-tests.cmake
              "${CMAKE_CURRENT_BINARY_DIR}/steplog-config-version.cmake" DESTINATION "${package_dir}")
