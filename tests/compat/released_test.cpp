// What tools/compat checks for one release. In a test's folder, old/ has the games that were built with the
// release's library, new/ has the same sources built with today's, and source/ is the release's tree.

#include "os/system.hpp"
#include "support/docs.hpp"

namespace steplog::test {
namespace {

struct Release : Shell {
  Release() {
    const std::optional<std::string> folder = get_environment("STEPLOG_TEST_RELEASE");
    if (!folder) FAIL("run these tests through tools/compat");
    const Path release = *folder;
    std::filesystem::create_directory_symlink(release / "released/bin", *this / "old");
    std::filesystem::create_directory_symlink(release / "released/lib", *this / "old-lib");
    std::filesystem::create_directory_symlink(release / "rebuilt/bin", *this / "new");
    std::filesystem::create_directory_symlink(release / "source", *this / "source");
    std::filesystem::create_directory_symlink(release.parent_path() / "today", *this / "today");
  }

  void record(std::string_view game, std::string_view options = "--random --steps 300") const {
    must(cat("steplog record --game '", game, "' ", options, " --force -o a.steplog"));
  }

  [[nodiscard]] std::string todays_headers() const { return " -I" + (*this / "today/include").string(); }
};

// The lines of `wanted` that `found` lacks.
Strings missing_lines(const std::string& wanted, const std::string& found) {
  Strings missing = lines_of(wanted);
  REQUIRE(missing.size() > 10);
  for (const std::string& line : lines_of(found)) std::erase(missing, line);
  return missing;
}

}  // namespace

TEST_CASE_METHOD(Release,
                 "a released game records and verifies, and its logs verify in today's build of it") {
  const std::string game = GENERATE("toy capture=10", "arena", "pipeline", "c_game");
  const std::string detail = GENERATE("hash", "fields", "full");
  record("old/" + game, "--random --steps 300 --keyframe-every 64 --detail " + detail);
  for (const char* build : {"old/", "new/"})
    CHECK(verdict(cat("verify --game '", build, game, "' a.steplog"), "match").at("hashes_checked") == 300);
}

TEST_CASE_METHOD(Release, "the logs of a released game's own play, and the release's corpus, verify today") {
  must("old/rollback --a rollback.steplog --b other-peer.steplog");
  for (const char* game : {"toy", "pipeline", "c_game"})
    must(cat("STEPLOG_RECORD=", game, ".steplog old/", game));
  for (const char* game : {"rollback", "toy", "pipeline", "c_game"}) {
    CHECK(verdict(cat("verify --game new/", game, ' ', game, ".steplog"), "match").at("hashes_checked") > 0);
  }
  CHECK_HAS(must("steplog verify --game new/arena source/recordings/arena/"), "3 match");
}

TEST_CASE_METHOD(Release, "a released game obeys every option of record, and takes a script") {
  write_text(*this / "script", R"({"input": {"turn": 2}, "repeat": 20})");
  record(
      "old/toy",
      "--inputs script --steps 30 --seed 5 --detail full --hash-every 3 --keyframe-every 6 --tag level=dunes "
      "--watch heading");
  const Json info = Json::parse(must("steplog info --json a.steplog"));
  const Json expected{{"steps", 30},           {"seed", 5},           {"detail", "full"},
                      {"hash_every", 3},       {"keyframe_every", 6}, {"tags", {{"level", "dunes"}}},
                      {"watched", {"heading"}}};
  for (const auto& member : expected.items()) CHECK(info.at(member.key()) == member.value());
  CHECK_HAS(must("steplog dump --state 29 --game old/toy a.steplog"), "heading = 40\n");
}

TEST_CASE_METHOD(Release, "a released game reads the logs that today's games and today's command write") {
  record("new/toy capture=10", "--random --steps 300 --keyframe-every 64");
  verdict("verify --game 'old/toy capture=10' a.steplog", "match");
  must("steplog trim a.steplog --from 100 --game 'old/toy capture=10' -o late.steplog");
  CHECK(verdict("verify --game 'old/toy capture=10' late.steplog", "match").at("steps_checked") == 200);
  const Json split = verdict("verify --split --game 'old/toy capture=10' a.steplog", "match");
  CHECK_HAS(split.at("notes").dump(), "segments, from keyframes");
  REQUIRE(split.at("warnings").size() == 1);
  CHECK_HAS(split.at("warnings").dump(), "each segment began from a saved state");
}

TEST_CASE_METHOD(Release, "a released game reports a divergence, a crash and a wrong log") {
  record("old/toy");
  const Json wounded = verdict("verify --game 'old/toy wound=40' a.steplog", "diverged");
  CHECK(wounded.at("step") == 40);
  CHECK(paths_of(wounded) == Strings{"units[].hp"});
  CHECK(wounded.at("builds").at("actual").contains("compiler"));
  const Json crashed = verdict("verify --game 'old/toy abort=70' a.steplog", "crashed");
  CHECK(crashed.at("step") == 70);
  CHECK(crashed.at("hashes_checked") == 70);
  CHECK(crashed.at("process").at("inside_step") == true);
  CHECK(paths_of(verdict("verify --game 'old/toy extra=1' a.steplog", "start-differs")) == Strings{"lives"});
  CHECK(verdict("verify --game old/arena a.steplog", "wrong-game").at("message") ==
        "a.steplog: recorded by the game 'toy', and this is 'arena'");
}

TEST_CASE_METHOD(Release, "a released game serves as the reference, and is compared with one") {
  record("old/toy");
  const std::string games = GENERATE("--game 'new/toy wound=40' --reference old/toy",
                                     "--game 'old/toy wound=40' --reference new/toy");
  const Json result = verdict("verify a.steplog " + games, "diverged");
  REQUIRE(paths_of(result) == Strings{"units[17].hp"});
  CHECK(result.at("fields")[0].at("summary") == "expected 40, actual 39");
}

TEST_CASE_METHOD(Release, "check finds the causes in released games, and none in a sound one") {
  const Strings bug = GENERATE(values<Strings>({{"forgotten_member", "uninitialized-memory"},
                                                {"unset_local", "uninitialized-memory"},
                                                {"pointer_set", "address-order"},
                                                {"unsaved_fuse", "unsaved-state"},
                                                {"static_ids", "process-state"},
                                                {"sparks_in_draw", "draw-changes-state"},
                                                {"fade_in_render", "draw-changes-state"},
                                                {"time_budget", "wall-clock"},
                                                {"libc_rand", "entropy"}}));
  record("old/bugs " + bug[0]);
  CHECK(verdict(cat("check --game 'old/bugs ", bug[0], "' a.steplog"), "nondeterministic").at("causes") ==
        Json{bug[1]});
  record("old/toy");
  verdict(cat("check --game old/toy a.steplog --only ", bug[1]), "match");
}

TEST_CASE_METHOD(Release,
                 "why recovers values from a released game's log, and finds causes in a released game") {
  record("old/toy wound=40");
  const Json recovered = verdict("why --game new/toy a.steplog", "diverged");
  CHECK(recovered.at("fields")[0].at("summary") == "expected 39, actual 40");
  CHECK(recovered.at("not_tried").contains("changed-between-steps"));
  const Json old = verdict("why --game old/toy --reference 'old/toy wound=40' a.steplog", "diverged");
  CHECK(old.at("causes") == Json{"build"});
  CHECK(paths_of(old) == Strings{"units[17].hp"});
  CHECK(!old.contains("lines"));
  CHECK_HAS(old.at("notes").dump(), "no line was found, because ");
  record("old/bugs device_seed");
  CHECK(verdict("why --game 'old/bugs device_seed' a.steplog", "diverged").at("causes") == Json{"entropy"});
}

TEST_CASE_METHOD(Release, "a released game passes over the evidence in today's logs") {
  record("new/arena");
  CHECK(Json::parse(must("steplog info --json a.steplog")).at("changes").at("steps_watched") == 300);
  verdict("verify --game old/arena a.steplog", "match");
}

TEST_CASE_METHOD(Release, "minimize shrinks the crash of a released game") {
  REQUIRE(run("steplog record --game 'old/bugs warm_gun' --random --steps 5000 -o a.steplog").code == 1);
  CHECK_HAS(must("steplog minimize --game 'old/bugs warm_gun' a.steplog -o small.steplog"),
            "501 steps, 1 with input");
  CHECK(verdict("verify --game 'old/bugs warm_gun' small.steplog", "crashed").at("step") == 500);
}

TEST_CASE_METHOD(Release, "drive steps a released game, seeks in it and reads its state") {
  write_text(*this / "commands", R"({"cmd": "step", "input": {"turn": 2}, "count": 10}
                                    {"cmd": "seek", "index": 4}
                                    {"cmd": "state", "path": "heading"}
                                    {"cmd": "step", "input": {"nonsense": 1}})");
  const std::string replies = must("steplog drive --game old/toy -o a.steplog < commands");
  const Strings lines = lines_of(replies);
  REQUIRE(lines.size() == 4);
  CHECK(Json::parse(lines[0]).at("index") == 10);
  CHECK(Json::parse(lines[2]).at("state") == 8);
  CHECK_HAS(Json::parse(lines[3]).at("error").dump(), "nonsense");
  CHECK(replies == must("steplog drive --game new/toy < commands"));
  CHECK(verdict("verify --game new/toy a.steplog", "match").at("steps_checked") == 4);
}

TEST_CASE_METHOD(Release, "a released game draws the release's golden frames") {
  for (const char* build : {"old", "new"})
    CHECK_HAS(must(cat("steplog frames --game ", build, "/arena source/recordings/frames/manifest.json")),
              "5 match");
}

TEST_CASE_METHOD(Release, "debug stops a released game, and rerecord and plot replay one") {
  record("old/toy");
  CHECK_HAS(
      must("steplog debug --game 'old/toy wound=40' a.steplog --debugger 'gdb -nx -batch -ex continue'"),
      "Old value = 40\nNew value = 39");
  CHECK_HAS(
      must("steplog plot --csv --game 'old/toy wound=40' --field 'units[17].hp' --from 39 --to 40 a.steplog"),
      "39,40\n40,39\n");
  CHECK_HAS(must("steplog rerecord --game 'old/toy wound=40' a.steplog"), "behavior changed at step 40");
  verdict("verify --game 'new/toy wound=40' a.steplog", "match");
}

TEST_CASE_METHOD(Release,
                 "a released game's logs are judged by common fields, which such a game cannot do itself") {
  const std::string detail = GENERATE("hash", "fields", "full");
  record("old/toy", "--random --steps 300 --keyframe-every 64 --detail " + detail);
  must("steplog trim a.steplog --from 100 --game old/toy -o late.steplog");
  for (const char* log : {"a.steplog", "late.steplog"}) {
    verdict(cat("verify --common-fields --game 'new/toy extra=1' ", log), "match");
    const Json wounded =
        verdict(cat("verify --common-fields --game 'new/toy extra=1 wound=140' --reference old/toy ", log),
                "diverged");
    CHECK(wounded.at("step") == 140);
    CHECK(paths_of(wounded) == Strings{"units[17].hp"});
  }
  CHECK_HAS(verdict("verify --common-fields --game 'old/toy extra=1' a.steplog", "start-differs")
                .at("warnings")
                .dump(),
            "built with steplog 1");
  verdict("rerecord --if-equivalent --game 'old/toy extra=1' a.steplog", "start-differs");
}

TEST_CASE_METHOD(Release, "the code in the release's manual compiles with today's headers") {
  const auto every_page = [](std::string_view) { return true; };
  CHECK(compile_manual(*this / "source", "cc -std=c99" + todays_headers(),
                       "c++ -std=c++20" + todays_headers(), every_page) >= 6);
}

// A program may well use std::map, say, and leave it to steplog.hpp to include it.
TEST_CASE_METHOD(Release, "today's headers include every system header that the release's did") {
  const std::string header = GENERATE("steplog.hpp", "terminal.hpp", "sdl.hpp");
  write_text(*this / "game.cpp", cat("#include <steplog/", header, ">\n"));
  const auto included = [&](const std::string& flags) {
    return must(cat("c++ -std=c++20 -M game.cpp ", flags, " | tr ' ' '\\n' | grep '^/' | grep -v /steplog/"));
  };
  CHECK(missing_lines(included("-Isource/src -Isource/src/include"), included(todays_headers())) ==
        Strings());
}

TEST_CASE_METHOD(Release, "a C program that was linked to the released shared library runs on today's") {
  const std::string library = lines_of(must("find $PWD/today/ -name libsteplog_c.so.1")).at(0);
  const std::string swapped = cat("env LD_LIBRARY_PATH=", Path(library).parent_path().string());
  CHECK_LACKS(must("ldd old/c_game"), library);
  CHECK_HAS(must(swapped + " ldd old/c_game"), library);
  must(cat("STEPLOG_RECORD=old.steplog old/c_game && STEPLOG_RECORD=new.steplog ", swapped, " old/c_game"));
  CHECK(verdict("diff old.steplog new.steplog", "match").at("hashes_checked") == 600);
  CHECK(paths_of(verdict(cat("verify --game '", swapped, " old/c_game --bug' old.steplog"), "diverged")) ==
        Strings{"drops[].y"});

  const std::string list_symbols = "nm --dynamic --defined-only --format=just-symbols ";
  CHECK(missing_lines(must(list_symbols + "old-lib/libsteplog_c.so.1"), must(list_symbols + library)) ==
        Strings());
}

}  // namespace steplog::test
