#include "support/compiler.hpp"

namespace steplog::test {

TEST_CASE("an outside project builds against the installed package, and records and verifies with it") {
  const Shell shell;
  const std::string cmake = shell_word(STEPLOG_CMAKE);
  shell.must(cat(cmake, " --install ", shell_word(STEPLOG_BINARY_DIR),
                 " --prefix first && mv first 'moved prefix'"));
  std::filesystem::copy_file(source_path("tests/games/marine.cpp"), shell / "marine.cpp");
  write_text(shell / "CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.20)
    project(outside CXX)
    find_package(steplog CONFIG REQUIRED)
    add_executable(game marine.cpp)
    target_link_libraries(game PRIVATE steplog::steplog steplog::strict_float)
    enable_testing()
    steplog_add_replay_tests(TARGET game DIRECTORY "my logs")
  )");
  shell.must(cat(cmake, " -S . -B build -DCMAKE_PREFIX_PATH=\"$PWD/moved prefix\" -DCMAKE_CXX_COMPILER=",
                 shell_word(STEPLOG_COMPILER), " -DCMAKE_CXX_FLAGS=", shell_word(STEPLOG_CXX_FLAGS)));
  CHECK_HAS(shell.must(cmake + " --build build --verbose"), "-ffp-contract=off");
  shell.must("'moved prefix/bin/steplog' record --game build/game --random --steps 50 -o a.steplog");
  CHECK_HAS(shell.must("'moved prefix/bin/steplog' verify --game build/game a.steplog"),
            "50 hashes compared");
  CHECK_HAS(shell.must("'moved prefix/bin/steplog' check --game build/game a.steplog"),
            "no sign of: uninitialized-memory");

  const std::string ctest = cat(cmake, " --build build && ", cmake, " --build build --target test");
  CHECK(shell.run(ctest).code != 0);
  CHECK_HAS(shell.must("mkdir 'my logs' && cp a.steplog 'my logs' && " + ctest), "replay/game/a.steplog");
  CHECK(shell.run("head -c -9 a.steplog > 'my logs/cut.steplog' && " + ctest).code != 0);
}

}  // namespace steplog::test
