// The lines of a game in C that is built in many ways, and of the differences between two builds.

#include "support/lines.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

// It builds tests/bugs/mine.c.
struct Mine : Players {
  void build(const std::string& name, const std::string& compile, const std::string& link = "") const {
    must(cat(compile, " -I", shell_word(source_path("src/include").string()), " -c ",
             shell_word(source_path("tests/bugs/mine.c").string()), " -o ", name, ".o && ",
             shell_word(STEPLOG_COMPILER), ' ', link, ' ', name, ".o ", shell_word(STEPLOG_LIBRARY),
             " -Wl,-rpath,", shell_word(Path(STEPLOG_LIBRARY).parent_path().string()),
             " -lzstd -ldl -pthread -o ", name, " 2>&1"));
  }
  void record(const std::string& game) const { must("rm -f a.steplog && STEPLOG_RECORD=a.steplog " + game); }
  [[nodiscard]] Json ask(const std::string& game, const std::string& more = "") const {
    return verdict(cat("why --game '", game, "' a.steplog ", more), "diverged");
  }
  static Json line(const Json& result, const std::string& part, const std::string& bug) {
    return blamed(result, part, bug, "mine.c");
  }
};

}  // namespace

TEST_CASE_METHOD(Mine, "the variable and the line are found however the game is built") {
  if (!can_trace()) return;
  const auto [compile, link] = GENERATE(
      std::pair{"gcc -O0 -g", ""}, std::pair{"gcc -O3 -g -march=native", ""}, std::pair{"clang -O0 -g", ""},
      std::pair{"clang -O2 -g", ""}, std::pair{"gcc -O2 -gdwarf-4 -fno-pie", "-no-pie"},
      std::pair{"gcc -O2 -g -gsplit-dwarf", ""}, std::pair{"gcc -O2 -g", "-static"});
  INFO(compile << ' ' << link);
  if (std::string_view(link) == "-static" && !std::string_view(STEPLOG_LIBRARY).ends_with(".a")) return;
  build("game", compile, link);
  record("./game detail");
  const Json result = ask("./game detail");
  CHECK(line(result, "read", "detail").at("evidence") ==
        "reads Screen::detail, which is not in the state; with 5 in place of 2, the rest of the log matches");
  line(result, "set", "detail");
}

TEST_CASE_METHOD(Mine, "the variable and the line are found however the state is described") {
  if (!can_trace()) return;
  build("game", "gcc -O2 -g");
  for (const std::string way : {"bytes", "checksum", "visitor"}) {
    record("./game detail " + way);
    CHECK(line(ask("./game detail " + way), "read", "detail").at("confirmed") == true);
  }
}

TEST_CASE_METHOD(Mine, "a step may read a file, write one, or run on another stack") {
  if (!can_trace()) return;
  build("game", "gcc -O2 -g");
  must("seq 1000 > script.txt");
  for (const std::string bug : {"stream", "journal", "fiber"}) {
    record("./game " + bug);
    CHECK(
        line(ask("./game " + bug), "read", bug).at("evidence") ==
        "reads Screen::detail, which is not in the state; with 5 in place of 2, the rest of the log matches");
  }
}

TEST_CASE_METHOD(Mine, "memory that was read from a file is not called unset") {
  if (!can_trace()) return;
  build("game", "gcc -O2 -g");
  must(R"(printf '\0\0\0\0\5\0\0\0' > script.txt)");
  record("./game detail_from_file");
  must(cat(R"(printf '\0\0\0\0\)", GENERATE('0', '2'), R"(\0\0\0' > script.txt)"));
  const Json result = ask("./game detail_from_file");
  CHECK_HAS(line(result, "read", "detail").at("evidence").dump(), "which is not in the state");
  CHECK_LACKS(result.at("causes").dump(), "uninitialized-memory");
}

TEST_CASE_METHOD(Mine, "a variable that would have to jump about is not blamed for a write between steps") {
  if (!can_trace()) return;
  build("game", "gcc -O2 -g");
  record("./game shop");
  const Json result = ask("./game shop");
  CHECK(result.at("causes") == Json{"changed-between-steps"});
  line(result, "written", "shop");
}

TEST_CASE_METHOD(Mine, "a separate debug file serves, and without one why says what it lacks") {
  if (!can_trace()) return;
  build("game", "gcc -O2 -g");
  record("./game detail");
  must(
      "objcopy --only-keep-debug game game.debug && strip game && objcopy --add-gnu-debuglink=game.debug "
      "game");
  line(ask("./game detail"), "read", "detail");

  must("rm game.debug");
  const Json result = ask("./game detail");
  CHECK(result.at("fields")[0].at("expected") == 15);
  CHECK(!result.contains("lines"));
  CHECK_HAS(result.at("notes").dump(),
            "no line was found, because the game has no debug information; build it with -g");
}

TEST_CASE_METHOD(Mine, "beside the player's build, a changed rule gets its line") {
  if (!can_trace()) return;
  build("release", "clang -O2 -g");
  const std::string level = GENERATE("-O0", "-O2");
  for (const auto& [head, bug, part] :
       {std::tuple{2, "extra_draw", "parts"}, {1, "limit", "decided"}, {3, "constant", "parts"}}) {
    build("head", cat("gcc -g -DHEAD=", head, ' ', level));
    record(cat("./release ", bug));
    const Json result = ask(cat("./head ", bug), cat("--reference './release ", bug, '\''));
    CHECK(result.at("causes") == Json{"build"});
    CHECK(line(result, part, bug).at("confirmed") == (std::string_view(part) == "decided"));
  }
}

TEST_CASE_METHOD(Mine, "from the log alone, what a compiler has chosen is confirmed as the cause") {
  if (!can_trace()) return;
  build("release", "clang -O2");
  build("dev", "gcc -O0 -g");
  for (const auto& [bug, words] :
       {std::pair{"order", "with those calls in the opposite order"}, {"overflow", "has overflowed"}}) {
    record(cat("./release ", bug));
    const Json result = ask(cat("./dev ", bug));
    CHECK(result.at("causes") == Json{"build"});
    CHECK_HAS(line(result, "at", bug).at("evidence").dump(), words);
  }
}

TEST_CASE_METHOD(Mine, "the order of two calls is found even if they are inlined") {
  if (!can_trace()) return;
  const auto [players, own] = GENERATE(std::pair{"clang", "gcc"}, std::pair{"gcc", "clang"});
  build("release", cat(players, " -O2"));
  build("dev", cat(own, " -O2 -g"));
  record("./release inlined");
  const Json result = ask("./dev inlined");
  CHECK(result.at("causes") == Json{"build"});
  CHECK_HAS(line(result, "at", "inlined").at("evidence").dump(), "with those calls in the opposite order");
}

TEST_CASE_METHOD(Mine, "a fused multiply-add is found on either side") {
  if (!can_trace()) return;
  if (run("grep -qw fma /proc/cpuinfo").code != 0) return skip_test("this needs a CPU with FMA");
  build("plain", "gcc -O2 -g");
  build("fused", "gcc -O2 -g -mfma");
  record("./fused fused");
  CHECK_HAS(line(ask("./plain fused"), "at", "fused").at("evidence").dump(), "with the result rounded once");
  record("./plain fused");
  CHECK_HAS(line(ask("./fused fused"), "at", "fused").at("evidence").dump(),
            "with the product rounded first");

  // The same change would give the hash, but nothing says that the player's build makes it.
  edit_header([](Header& header) { header.build["fused_multiply_add"] = "yes"; });
  CHECK(ask("./fused fused").at("causes").empty());
}

TEST_CASE_METHOD(Mine, "the last bit of a result of libm is tried if the player had another") {
  if (!can_trace()) return;
  build("game", "gcc -O2 -g");
  write_text(*this / "sine.c",
             "double sin(double); float nextafterf(float, float);\nfloat sinf(float x) { return x == 47 ? "
             "nextafterf((float)sin(x), 2) : (float)sin(x); }\n");
  must("gcc -shared -fPIC -fno-builtin sine.c -o sine.so -lm");
  record("LD_PRELOAD=$PWD/sine.so ./game sine");
  edit_header([](Header& header) { header.build["libm_fingerprint"] = "another"; });
  const Json result = ask("./game sine");
  CHECK(result.at("causes") == Json{"build"});
  CHECK_HAS(line(result, "at", "sine").at("evidence").dump(), "with the last bit of that result changed");
}

TEST_CASE_METHOD(Mine, "source is shown as it is, however it was saved") {
  if (!can_trace()) return;
  must(cat("cp ", shell_word(source_path("tests/bugs/mine.c").string()),
           " . && sed -i 's|/\\* read: detail|/* <b>\\xe9\\x1b[2J &|' mine.c"));
  must(cat("gcc -O2 -g -I", shell_word(source_path("src/include").string()), " mine.c ",
           shell_word(STEPLOG_LIBRARY), " -Wl,-rpath,",
           shell_word(Path(STEPLOG_LIBRARY).parent_path().string()),
           " -w -lstdc++ -lm -lzstd -ldl -pthread -o game"));
  record("./game detail");
  const std::string command = "steplog why --game './game detail' --html why.html a.steplog";
  const std::string text = run(command).out;
  CHECK_HAS(text, R"(/* <b>)");
  CHECK_LACKS(text, "\x1b");
  CHECK_HAS(read_text(*this / "why.html"), "&#60;b&#62;");
  must("sed -i 's/$/\\r/' mine.c");
  CHECK(run(command).out == text);

  must("rm mine.c");
  CHECK_HAS(run(command).out, "read at   mine.c:");
}

}  // namespace steplog::test
