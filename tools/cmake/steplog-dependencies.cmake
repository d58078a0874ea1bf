# Finds dependencies, both for steplog's own build and for a project that uses the installed package.

# Defines steplog::dependency_NAME from the upstream CMake package if there is one, else from pkg-config,
# else from a header alone. Sets steplog_has_NAME.
function(steplog_find name)
  cmake_parse_arguments(arg "OPTIONAL" "PACKAGE;PKG_CONFIG;HEADER;DEBIAN" "TARGETS" ${ARGN})
  set(wrapper steplog::dependency_${name})
  set(steplog_has_${name} TRUE PARENT_SCOPE)
  if(TARGET ${wrapper})
    return()
  endif()

  # The parent project may have its own copy, and the two must not be mixed.
  foreach(attempt present searched)
    foreach(target IN LISTS arg_TARGETS)
      if(TARGET ${target})
        add_library(${wrapper} INTERFACE IMPORTED)
        target_link_libraries(${wrapper} INTERFACE ${target})
        return()
      endif()
    endforeach()
    find_package(${arg_PACKAGE} CONFIG QUIET)
  endforeach()

  find_package(PkgConfig QUIET)
  if(arg_PKG_CONFIG AND PKG_CONFIG_FOUND)
    pkg_check_modules(steplog_${name} QUIET IMPORTED_TARGET ${arg_PKG_CONFIG})
    if(steplog_${name}_FOUND)
      add_library(${wrapper} INTERFACE IMPORTED)
      target_link_libraries(${wrapper} INTERFACE PkgConfig::steplog_${name})
      return()
    endif()
  endif()

  if(arg_HEADER)
    find_path(steplog_${name}_include_dir ${arg_HEADER})
    if(steplog_${name}_include_dir)
      add_library(${wrapper} INTERFACE IMPORTED)
      target_include_directories(${wrapper} INTERFACE "${steplog_${name}_include_dir}")
      return()
    endif()
  endif()

  if(NOT arg_OPTIONAL)
    message(SEND_ERROR "steplog needs ${arg_PACKAGE}. On Debian and Ubuntu: apt-get install ${arg_DEBIAN}")
  endif()
  set(steplog_has_${name} FALSE PARENT_SCOPE)
endfunction()

# It may be given OPTIONAL.
macro(steplog_find_library_dependencies)
  steplog_find(cereal ${ARGN} PACKAGE cereal TARGETS cereal::cereal cereal HEADER cereal/cereal.hpp DEBIAN libcereal-dev)
  steplog_find(zstd ${ARGN} PACKAGE zstd TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static
               PKG_CONFIG libzstd DEBIAN libzstd-dev)
  if("${ARGN}" STREQUAL "OPTIONAL")
    find_package(Threads QUIET)
  else()
    find_package(Threads REQUIRED)
  endif()
endmacro()

macro(steplog_find_sdl)
  steplog_find(sdl OPTIONAL PACKAGE SDL2 TARGETS SDL2::SDL2 PKG_CONFIG sdl2>=2.0.18)
endmacro()
