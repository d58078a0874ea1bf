#include "host/playhouse.hpp"
#include "support/compiler.hpp"

namespace steplog::test {
namespace {

// A project of someone else's, in a folder of its own.
struct Outside : Shell {
  Outside() {
    std::filesystem::copy_file(source_path("tests/games/marine.cpp"), *this / "marine.cpp");
    std::filesystem::copy_file(source_path("tools/examples/c_game/main.c"), *this / "drops.c");
  }

  void configure(std::string_view find_steplog, std::string_view options) const {
    write_text(*this / "CMakeLists.txt",
               cat("cmake_minimum_required(VERSION 3.20)\nproject(outside C CXX)\nenable_testing()\n",
                   find_steplog, R"(
      add_executable(game marine.cpp)
      target_link_libraries(game PRIVATE steplog::terminal steplog::strict_float)
      add_executable(drops drops.c)
      target_link_libraries(drops PRIVATE steplog::c)
      steplog_add_replay_tests(TARGET game DIRECTORY "my logs")
    )"));
    must(cat(cmake, " -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON ", cmake_toolchain(), ' ',
             options, " && ", cmake, " --build build"));
    for (const Json& unit : Json::parse(read_text(*this / "build/compile_commands.json"))) {
      if (!unit.at("file").get<std::string>().ends_with("/marine.cpp")) continue;
      const std::string command = unit.at("command");
      CHECK_HAS(command, "-ffp-contract=off");
      for (const char* leak : {" -W", "-O2", "-DSTEPLOG", "_FILE_OFFSET_BITS", "-mavx2"})
        CHECK_LACKS(command, leak);
    }
  }

  void record_and_verify(const std::string& steplog, const std::string& game) const {
    must(cat(steplog, " record --game ", game, " --random --steps 50 --force -o a.steplog"));
    CHECK_HAS(must(cat(steplog, " verify --game ", game, " a.steplog")), "50 hashes compared");
  }

  // All that a user does with a CMake project that was built.
  void use(const std::string& steplog) const {
    record_and_verify(steplog, "build/drops");
    record_and_verify(steplog, "build/game");
    if (!is_sanitized)
      CHECK_HAS(must(steplog + " check --game build/game a.steplog"), "no sign of: uninitialized-memory");
    const std::string ctest = cat(cmake, " --build build && ", cmake, " --build build --target test");
    CHECK(run(ctest).code != 0);
    CHECK_HAS(must("mkdir 'my logs' && cp a.steplog 'my logs' && " + ctest), "0 tests failed out of 1\n");
    CHECK(run("head -c -9 a.steplog > 'my logs/cut.steplog' && " + ctest).code != 0);
  }

  void use_pkg_config(const std::string& prefix) const {
    const std::string flags =
        cat(" $(PKG_CONFIG_PATH=$(dirname $(find ", prefix,
            " -name steplog.pc)):$PKG_CONFIG_PATH pkg-config --cflags --libs steplog) -Wl,-rpath,$PWD/",
            prefix, "/lib");
    must(cat(plain_compiler(), " -std=c++20 marine.cpp -o by_hand", flags));
    record_and_verify(prefix + "/bin/steplog", "./by_hand");
    must(cat(is_sanitized ? plain_compiler() + " -x c" : "cc", " drops.c -o by_hand", flags));
    record_and_verify(prefix + "/bin/steplog", "./by_hand");
  }

  const std::string cmake = shell_word(STEPLOG_CMAKE);
  const std::string source = source_path("").string();
};

}  // namespace

TEST_CASE_METHOD(Outside, "the .tar.gz is a CMake package that works wherever it is moved") {
  must(cat("cpack -G TGZ --config ", shell_word(STEPLOG_BINARY_DIR),
           "/CPackConfig.cmake -B . && tar xf steplog-*.tar.gz && mv steplog-*/ 'moved prefix'"));
  configure("find_package(steplog 1.0 CONFIG REQUIRED)", "-DCMAKE_PREFIX_PATH=\"$PWD/moved prefix\"");
  use("'moved prefix/bin/steplog'");
}

TEST_CASE_METHOD(Outside, "the .deb names what it needs, and serves pkg-config") {
  if (run("command -v dpkg-shlibdeps").code != 0) {
    skip_test("this needs Debian's tools");
    return;
  }
  must(cat("cpack -G DEB --config ", shell_word(STEPLOG_BINARY_DIR),
           "/CPackConfig.cmake -B . && dpkg-deb -x steplog_*.deb root"));
  const std::string depends = must("dpkg-deb -f steplog_*.deb Depends");
  for (const char* package : {"libcereal-dev", "libc6"}) CHECK_HAS(depends, package);
  use_pkg_config("root/usr");
}

TEST_CASE_METHOD(Outside, "find_package is not fatal when quiet, and knows its components") {
  must(cat(cmake, " --install ", shell_word(STEPLOG_BINARY_DIR), " --prefix prefix"));
  const auto found = [this](const char* arguments, const char* options) {
    write_text(*this / "CMakeLists.txt",
               cat("cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nfind_package(steplog CONFIG QUIET ",
                   arguments, ")\nmessage(STATUS \"found=${steplog_FOUND}\")"));
    return must(cat(cmake, " -S . -B build -DCMAKE_PREFIX_PATH=$PWD/prefix ", options));
  };
  CHECK_HAS(found("COMPONENTS cli terminal", ""), "found=1");
  CHECK_HAS(found("COMPONENTS vulkan", ""), "found=0");
  CHECK_HAS(found("", "-DCMAKE_DISABLE_FIND_PACKAGE_zstd=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"),
            "found=0");
}

TEST_CASE_METHOD(Outside, "the CTest helper can judge by common fields") {
  must(cat(cmake, " --install ", shell_word(STEPLOG_BINARY_DIR), " --prefix prefix"));
  must("mkdir logs && steplog record --game commits --steps 30 -o logs/a.steplog");
  const auto passes = [this](const char* arguments) {
    write_text(*this / "CMakeLists.txt", cat(R"(
      cmake_minimum_required(VERSION 3.20)
      project(p CXX)
      enable_testing()
      find_package(steplog CONFIG REQUIRED)
      find_program(game commits REQUIRED)
      add_executable(game IMPORTED)
      set_target_properties(game PROPERTIES IMPORTED_LOCATION "${game}")
      steplog_add_replay_tests(TARGET game DIRECTORY logs )",
                                             arguments, ")"));
    must(cat(cmake, " -S . -B build -DCMAKE_PREFIX_PATH=$PWD/prefix"));
    return run(cat(cmake, " --build build --target test")).code == 0;
  };
  CHECK(passes("COMMON_FIELDS GAME_ARGS commit=2"));
  CHECK(!passes("GAME_ARGS commit=2"));
  CHECK(!passes("COMMON_FIELDS GAME_ARGS commit=2 bug=9"));
}

TEST_CASE_METHOD(Playhouse, "bash and zsh complete commands, options and files") {
  const bool is_bash = GENERATE(true, false);
  const std::string folder = shell_word(source_path("tools/completion").string());
  write_text(*this / "setup", is_bash
                                  ? cat("source ", folder, "/steplog.bash")
                                  : cat("fpath=(", folder, " $fpath); autoload compinit; compinit -u -D"));
  play(cat("shell='", is_bash ? "bash --norc" : "zsh -f", '\''), R"sh(
    t() { tmux -f /dev/null -S socket "$@"; }
    trap 't kill-server' EXIT
    shows() { await "t capture-pane -p | grep -F -- '$1'"; }
    touch long-name.steplog
    t new-session -d -x 150 "HISTFILE= $shell"
    t send-keys 'source ./setup; echo ready$?' Enter; shows ready0
    t send-keys 'steplog reco' Tab;   shows 'steplog record'
    t send-keys -- '--det' Tab;       shows 'record --detail'
    t send-keys 'fi' Tab;             shows '--detail fields'
    t send-keys -- '--outp' Tab;      shows 'fields --output'
    t send-keys 'long' Tab;           shows '--output long-name.steplog'
  )sh");
}

// tools/packages runs these.

TEST_CASE_METHOD(Outside, "FetchContent gives the library, the command and the CTest helper, and no more",
                 "[.][rebuilds]") {
  configure(cat("include(FetchContent)\nFetchContent_Declare(steplog GIT_REPOSITORY \"file://", source,
                "\" GIT_TAG ", lines_of(must("git -C " + shell_word(source) + " rev-parse HEAD")).at(0),
                ")\nFetchContent_MakeAvailable(steplog)"),
            "");
  const std::string targets = must("ninja -C build -t targets all");
  for (const char* unwanted : {"steplog_tests", "arena", "example_", "bench"}) CHECK_LACKS(targets, unwanted);
  CHECK(
      must(cmake + " --install build --prefix installed >/dev/null; ls installed 2>/dev/null; true").empty());
  use("build/_deps/steplog-build/tools/cli/steplog");
}

TEST_CASE_METHOD(Outside, "add_subdirectory gives the command though the folder is left out of all",
                 "[.][rebuilds]") {
  configure(cat("add_subdirectory(\"", source, "\" steplog EXCLUDE_FROM_ALL)"), "");
  use("build/steplog/tools/cli/steplog");
}

// Each file is compiled alone here, because a unity build hides an include that is missing.
TEST_CASE_METHOD(Outside, "a shared build is installed, moved and used", "[.][rebuilds]") {
  must(cat(cmake, " -S ", shell_word(source),
           " -B own -G Ninja -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=OFF -DSTEPLOG_BUILD_SAMPLES=OFF "
           "-DSTEPLOG_UNITY_BUILD=OFF -DCMAKE_CXX_FLAGS=-O0 && ",
           cmake, " --build own && ", cmake, " --install own --prefix first && rm -r own && mv first moved"));
  CHECK_HAS(must("ldd moved/bin/steplog"), "moved/bin/../lib/libsteplog.so");
  configure("find_package(steplog CONFIG REQUIRED)", "-DCMAKE_PREFIX_PATH=$PWD/moved");
  use("moved/bin/steplog");
  use_pkg_config("moved");
}

}  // namespace steplog::test
