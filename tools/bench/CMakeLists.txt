find_package(Threads REQUIRED)
add_executable(bench_pacing EXCLUDE_FROM_ALL pacing.cpp)
steplog_own_target(bench_pacing)
target_link_libraries(bench_pacing PRIVATE steplog::steplog Threads::Threads)
