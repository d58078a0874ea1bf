add_library(arena_game STATIC arena.cpp controls.cpp draw.cpp)
target_include_directories(arena_game PUBLIC .)
target_link_libraries(arena_game PUBLIC steplog::steplog steplog::strict_float)
steplog_own_target(arena_game)

add_executable(arena main.cpp)
target_link_libraries(arena PRIVATE arena_game)
steplog_own_target(arena)
