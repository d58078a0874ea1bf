find_package(Threads REQUIRED)
steplog_find(cli11 PACKAGE CLI11 TARGETS CLI11::CLI11 PKG_CONFIG CLI11 DEBIAN libcli11-dev)
steplog_find(json PACKAGE nlohmann_json TARGETS nlohmann_json::nlohmann_json PKG_CONFIG nlohmann_json DEBIAN nlohmann-json3-dev)
steplog_find(fmt PACKAGE fmt TARGETS fmt::fmt PKG_CONFIG fmt DEBIAN libfmt-dev)
steplog_find(png PACKAGE PNG TARGETS PNG::PNG PKG_CONFIG libpng DEBIAN libpng-dev)

# All of the command but its verbs and its console. The tests link this too. It is not installed.
add_library(steplog_cli_parts STATIC)
steplog_unity_group(steplog_cli_parts text json logs report)
steplog_unity_group(steplog_cli_parts games system files symbols diff game plot frames corpus verify minimize)
steplog_unity_group(steplog_cli_parts causes recover check why)
file(GLOB web_files CONFIGURE_DEPENDS report/web/*)
steplog_embed(steplog_cli_parts steplog::cli::web cli/report/web_files.hpp ${web_files})
steplog_own_target(steplog_cli_parts)
target_include_directories(steplog_cli_parts PUBLIC .. "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(steplog_cli_parts PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(steplog_cli_parts PUBLIC steplog steplog::dependency_json steplog::dependency_fmt Threads::Threads
                                        PRIVATE steplog::dependency_png)
# It gives the stacks of crashes and the lines of call sites.
if(STEPLOG_WITH_LIBDW AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-static( |$)")
  steplog_find(dw OPTIONAL PACKAGE libdw PKG_CONFIG libdw)
endif()
if(steplog_has_dw)
  target_compile_definitions(steplog_cli_parts PRIVATE STEPLOG_HAS_LIBDW)
  target_link_libraries(steplog_cli_parts PRIVATE steplog::dependency_dw)
endif()

# Tracing a step for its line also needs Zydis, and the libdw of elfutils 0.188 or later.
if(STEPLOG_WITH_ZYDIS AND steplog_has_dw AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SIZEOF_VOID_P EQUAL 8
   AND NOT steplog_dw_VERSION VERSION_LESS 0.188)
  find_package(zydis 4 CONFIG QUIET)
endif()
if(STEPLOG_WITH_ZYDIS AND TARGET Zydis::Zydis)
  steplog_unity_group(steplog_cli_parts machine machine trace)
  steplog_unity_group(steplog_cli_parts lines search lines)
  target_link_libraries(steplog_cli_parts PRIVATE Zydis::Zydis)
else()
  target_sources(steplog_cli_parts PRIVATE lines/absent/tracing.cpp)
endif()

add_executable(steplog_cli)
add_executable(steplog::cli ALIAS steplog_cli)
steplog_unity_group(steplog_cli commands . commands console)
# Only this file includes CLI11, which is slow to compile, so editing a verb does not compile it again.
set_source_files_properties(console/command.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
steplog_own_target(steplog_cli)
set_target_properties(steplog_cli PROPERTIES OUTPUT_NAME steplog EXPORT_NAME cli)
target_link_libraries(steplog_cli PRIVATE steplog_cli_parts steplog::dependency_cli11)
