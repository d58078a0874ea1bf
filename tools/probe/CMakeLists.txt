# What `steplog check` preloads into a game. It depends on glibc.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBC__ features.h STEPLOG_HAS_GLIBC)
if(NOT STEPLOG_HAS_GLIBC OR CMAKE_EXE_LINKER_FLAGS MATCHES "-static( |$)")
  return()
endif()

steplog_sources(sources .)
add_library(steplog_probe MODULE ${sources})
steplog_own_target(steplog_probe)
# It must load into any game, so it takes no C++ library and no sanitizer along. -fno-builtin keeps the
# compiler from turning its allocator into calls to itself. The macros that are undefined would rename the functions that
# it defines.
target_compile_options(steplog_probe PRIVATE -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-threadsafe-statics
                       -fno-sanitize=all -fvisibility=hidden -ftls-model=initial-exec -U_FORTIFY_SOURCE
                       -U_FILE_OFFSET_BITS -U_TIME_BITS)
target_link_options(steplog_probe PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(steplog_probe PRIVATE ${CMAKE_DL_LIBS} m)
set_target_properties(steplog_probe PROPERTIES PREFIX "" OUTPUT_NAME steplog-probe
                      LIBRARY_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:steplog_cli>/../lib/steplog")
add_dependencies(steplog_cli steplog_probe)
