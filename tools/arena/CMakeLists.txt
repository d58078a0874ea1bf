add_library(arena_game STATIC arena.cpp controls.cpp draw.cpp)
target_include_directories(arena_game PUBLIC .)
target_link_libraries(arena_game PUBLIC steplog::steplog steplog::strict_float)
steplog_own_target(arena_game)

add_executable(arena main.cpp)
target_link_libraries(arena PRIVATE arena_game steplog::terminal)
if(TARGET steplog::sdl)
  target_link_libraries(arena PRIVATE steplog::sdl)
  target_compile_definitions(arena PRIVATE ARENA_HAS_WINDOW)
endif()
steplog_own_target(arena)

# `steplog why` needs debug information to name a line.
if(NOT MSVC)
  target_compile_options(arena_game PRIVATE -g)
  target_compile_options(arena PRIVATE -g)
endif()
