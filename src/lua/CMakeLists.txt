# The module that `require "steplog"` loads. It takes Lua's functions from the program that loads it.
find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_EXE_LINKER_FLAGS MATCHES "-static( |$)")
  return()
endif()

# FOLDER is the version of the language, by which Lua looks for modules.
function(steplog_lua_module target folder)
  pkg_search_module(${target} QUIET ${ARGN})
  if(NOT ${target}_FOUND)
    return()
  endif()
  add_library(${target} MODULE)
  steplog_unity_group(${target} lua .)
  steplog_embed(${target} steplog::detail::lua lua/scripts.hpp ${CMAKE_CURRENT_SOURCE_DIR}/inputs.lua
                ${CMAKE_CURRENT_SOURCE_DIR}/key_order.lua ${CMAKE_CURRENT_SOURCE_DIR}/tracing.lua)
  steplog_binding_target(${target} "${PROJECT_BINARY_DIR}/lua/${folder}")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME steplog)
  target_include_directories(${target} SYSTEM PRIVATE ${${target}_INCLUDE_DIRS})
  if(STEPLOG_INSTALL)
    install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/lua/${folder}")
  endif()
endfunction()

steplog_lua_module(steplog_lua 5.4 lua5.4 lua-5.4)
steplog_lua_module(steplog_luajit 5.1 luajit)
