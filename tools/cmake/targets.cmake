# What every target of this project is built with. None of it reaches a project that links steplog.
function(steplog_own_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                                           $<$<BOOL:${STEPLOG_WERROR}>:-Werror>)
  # GCC 12 warns falsely of overlap in its own std::string, and of optionals that are tested before use.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
endfunction()

# Lists the sources of modules. A file that ends in _posix or _windows is built only there.
function(steplog_sources result)
  set(all)
  foreach(folder IN LISTS ARGN)
    file(GLOB found CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    list(APPEND all ${found})
  endforeach()
  if(WIN32)
    list(FILTER all EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER all EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  set(${result} ${all} PARENT_SCOPE)
endfunction()
