# Builds the games of the release that is unpacked in RELEASE_SOURCE. With TODAY_PREFIX they use the steplog that
# is installed there. Without it they use the release's own library.
cmake_minimum_required(VERSION 3.20)
project(released_programs C CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(TODAY_PREFIX)
  find_package(steplog CONFIG REQUIRED PATHS "${TODAY_PREFIX}" NO_DEFAULT_PATH)
else()
  set(STEPLOG_BUILD_CLI OFF CACHE BOOL "")
  add_subdirectory("${RELEASE_SOURCE}" steplog)
  # Games ship an optimized library. An unoptimized one overwrites the stack that check fills for a step.
  target_compile_options(steplog PRIVATE -O2)
endif()
find_package(Threads REQUIRED)

# SOURCES is a pattern in the release's tree.
function(released_program name sources)
  file(GLOB files "${RELEASE_SOURCE}/${sources}")
  add_executable(${name} ${files})
  target_include_directories(${name} PRIVATE "${RELEASE_SOURCE}/tests")
  target_link_libraries(${name} PRIVATE ${ARGN} steplog::strict_float Threads::Threads)
endfunction()

released_program(toy tests/games/toy.cpp steplog::steplog)
released_program(bugs "tests/bugs/*.cpp" steplog::steplog)
released_program(pipeline "tools/examples/pipeline/*.cpp" steplog::steplog)
released_program(rollback "tools/examples/rollback/*.cpp" steplog::steplog)
released_program(c_game tools/examples/c_game/main.c steplog::c)
released_program(arena "tools/arena/*.cpp" steplog::terminal steplog::sdl)
target_compile_definitions(arena PRIVATE ARENA_HAS_WINDOW)
target_compile_options(bugs PRIVATE -O1 -g1)
target_precompile_headers(bugs PRIVATE "${RELEASE_SOURCE}/tests/bugs/game.hpp")

add_library(public_names OBJECT release1_names.cpp)
target_link_libraries(public_names PRIVATE steplog::sdl)
