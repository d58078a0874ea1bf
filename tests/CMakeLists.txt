if(NOT STEPLOG_BUILD_CLI OR NOT STEPLOG_BUILD_SAMPLES)
  message(FATAL_ERROR "The tests need the command line and the samples. Add -DBUILD_TESTING=OFF to build without them.")
endif()
find_package(Catch2 CONFIG QUIET)
if(NOT Catch2_FOUND)
  message(FATAL_ERROR "The tests need Catch2 (apt-get install catch2). Add -DBUILD_TESTING=OFF to build without them.")
endif()
list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
include(Catch)

# A program that the tests run. They find it by its name, in the folder of the test program.
function(steplog_test_game name)
  add_executable(${name} ${ARGN})
  steplog_own_target(${name})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE steplog::steplog Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  add_dependencies(steplog_tests ${name})
endfunction()

steplog_find_library_dependencies()
add_executable(steplog_tests fuzz/fuzz_test.cpp)
steplog_unity_group(steplog_tests basics support base clock image input value log compare protocol)
steplog_unity_group(steplog_tests archive archive)
steplog_unity_group(steplog_tests session session session/record session/replay session/stages capi)
steplog_unity_group(steplog_tests cli cli/system cli/json cli/logs cli/diff cli/corpus cli/check cli/console cli/commands)
steplog_unity_group(steplog_tests programs host examples compile)
if(NOT TARGET steplog::sdl)
  message(WARNING "Without SDL2, the tests of the window are left out.")
  set_source_files_properties(host/window_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
steplog_own_target(steplog_tests)
target_include_directories(steplog_tests PRIVATE .)
target_link_libraries(steplog_tests PRIVATE fuzz_targets steplog_cli_parts Catch2::Catch2WithMain)
# Catch2's macros take minutes to optimize, and gain nothing by it.
target_compile_options(steplog_tests PRIVATE -O0)
target_precompile_headers(steplog_tests PRIVATE support/common.hpp)
# They include Cereal's headers for the standard types, which the other tests must do without.
set_source_files_properties(archive/cereal_idioms_test.cpp archive/warnings_test.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# RapidJSON, inside Cereal, adds to a null pointer.
set_source_files_properties(archive/cereal_functions_test.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow
                            SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(steplog_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
add_dependencies(steplog_tests steplog_cli arena)
foreach(example pipeline rollback c_game box2d chipmunk libretro)
  if(TARGET example_${example})
    add_dependencies(steplog_tests example_${example})
  endif()
endforeach()
target_compile_definitions(steplog_tests PRIVATE
  STEPLOG_BINARY_DIR="${PROJECT_BINARY_DIR}" STEPLOG_LIBRARY="$<TARGET_FILE:steplog>"
  STEPLOG_COMPILER="${CMAKE_CXX_COMPILER}" STEPLOG_CMAKE="${CMAKE_COMMAND}" STEPLOG_CXX_FLAGS="${CMAKE_CXX_FLAGS}"
  STEPLOG_CEREAL_INCLUDES="$<JOIN:$<TARGET_PROPERTY:steplog::dependency_cereal,INTERFACE_INCLUDE_DIRECTORIES>,:>")

add_library(fuzz_targets STATIC fuzz/targets.cpp fuzz/log_target.cpp)
steplog_own_target(fuzz_targets)
target_include_directories(fuzz_targets PUBLIC .)
target_compile_definitions(fuzz_targets PUBLIC STEPLOG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PUBLIC steplog_cli_parts)

# For tools/fuzz, and for tools/sanitize to build no more than the tests of threads.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/libfuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
add_executable(stage_tests EXCLUDE_FROM_ALL session/stages/stages_test.cpp support/common.cpp support/shell.cpp support/toy_runs.cpp)
target_link_libraries(stage_tests PRIVATE fuzz_targets Catch2::Catch2WithMain)
target_compile_definitions(stage_tests PRIVATE STEPLOG_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(stage_tests PRIVATE -O0)
add_dependencies(stage_tests steplog_cli example_pipeline)
set_target_properties(fuzzer stage_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")

# For tools/compat. It runs the programs that compat/programs builds.
add_executable(compat_tests EXCLUDE_FROM_ALL compat/released_test.cpp support/common.cpp support/shell.cpp support/docs.cpp)
steplog_own_target(compat_tests)
target_link_libraries(compat_tests PRIVATE fuzz_targets Catch2::Catch2WithMain)
target_compile_definitions(compat_tests PRIVATE STEPLOG_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(compat_tests PRIVATE -O0)
set_target_properties(compat_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")

# This fails to compile if a public name of release 1 is lost. tools/compat shows that it did compile then.
add_library(release1_names OBJECT compat/programs/release1_names.cpp)
steplog_own_target(release1_names)
target_compile_options(release1_names PRIVATE -O0)
target_link_libraries(release1_names PRIVATE steplog::steplog)

steplog_test_game(toy games/toy.cpp)
steplog_test_game(toy_other_build games/toy.cpp)
target_compile_options(toy_other_build PRIVATE -O0 -funsigned-char)
steplog_test_game(marine games/marine.cpp)
steplog_test_game(speck games/speck.cpp)
steplog_test_game(relay games/relay.cpp)
steplog_test_game(unportable games/unportable.cpp)
steplog_test_game(own_heap games/own_heap.cpp)
steplog_test_game(smudged_arena games/smudged_arena.cpp)
target_link_libraries(smudged_arena PRIVATE arena_game)

# Optimized, as games are, but not so far that the compiler folds the planted bugs away.
steplog_sources(sources bugs)
steplog_test_game(bugs ${sources})
target_compile_options(bugs PRIVATE -O1 -g -ffp-contract=off -Wno-uninitialized)
target_precompile_headers(bugs PRIVATE bugs/game.hpp)

if(TARGET steplog::sdl)
  steplog_test_game(rigged_arena games/rigged_arena.cpp)
  target_link_libraries(rigged_arena PRIVATE arena_game steplog::sdl)
  steplog_test_game(two_windows games/two_windows.cpp)
  target_link_libraries(two_windows PRIVATE steplog::sdl)
endif()

catch_discover_tests(steplog_tests PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED TEST: ")

steplog_add_replay_tests(TARGET arena DIRECTORY "${PROJECT_SOURCE_DIR}/recordings/arena")
