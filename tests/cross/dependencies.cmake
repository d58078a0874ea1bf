# Included by tools/cross after project(). It points the build at the libraries that were made for one
# platform, in STEPLOG_CROSS_LIBRARIES, and at headers that serve all, in STEPLOG_CROSS_HEADERS.
foreach(target cereal::cereal xxHash::xxhash nlohmann_json::nlohmann_json CLI11::CLI11 fmt::fmt zstd::libzstd PNG::PNG ZLIB::ZLIB)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${STEPLOG_CROSS_HEADERS}")
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
target_link_libraries(zstd::libzstd INTERFACE "${STEPLOG_CROSS_LIBRARIES}")
target_link_libraries(ZLIB::ZLIB INTERFACE "${STEPLOG_CROSS_LIBRARIES}")
target_link_libraries(PNG::PNG INTERFACE "${STEPLOG_CROSS_LIBRARIES}")

add_executable(unportable tests/games/unportable.cpp)
target_link_libraries(unportable PRIVATE steplog::steplog)
set_target_properties(unportable PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The command line takes most of the time to build, and its optimization decides no hash.
if(WIN32)
  add_compile_options(-Wa,-mbig-obj)
endif()
function(steplog_hurry_cli)
  if(TARGET steplog_cli)
    target_compile_options(steplog_cli_parts PRIVATE -O0)
    target_compile_options(steplog_cli PRIVATE -O0)
  endif()
endfunction()
cmake_language(DEFER CALL steplog_hurry_cli)
