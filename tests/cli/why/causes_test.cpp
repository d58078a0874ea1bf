// The causes that `why` finds on the player's side, and those that it must not claim.

#include "support/docs.hpp"
#include "support/players.hpp"

namespace steplog::test {
namespace {

Json only_finding(const Json& result, std::string_view cause, bool is_confirmed = true) {
  INFO(result.dump(1));
  REQUIRE(result.at("causes") == Json::array({cause}));
  CHECK(result.at("findings")[0].at("confirmed") == is_confirmed);
  CHECK_LACKS(result.at("ruled_out").dump(), cat('"', cause, '"'));
  return result.at("findings")[0];
}

std::string evidence_of(const Json& result, std::string_view cause, bool is_confirmed = true) {
  return only_finding(result, cause, is_confirmed).at("evidence");
}

}  // namespace

TEST_CASE_METHOD(Players, "why names a write between steps, whichever side made it") {
  play("preview_rolls");
  const Json result = why("preview_rolls");
  CHECK_HAS(evidence_of(result, "changed-between-steps"),
            "between steps 82 and 83, in random.state, for the player");
  CHECK(result.at("step") == 83);
  CHECK_HAS(result.at("fields")[0].dump(), "the generator is one draw ahead");
  CHECK_HAS(result.at("ruled_out").dump(), "input-changed");

  play("bonus_in_frame");
  const Json both = why("bonus_in_frame");
  CHECK(both.at("causes") == Json{"changed-between-steps", "draw-changes-state"});
  const Json finding = both.at("findings")[0];
  CHECK_HAS(finding.at("evidence").dump(), "in bonus, in the replay but not for the player");
  const std::string said = must(finding.at("debug").get<std::string>() +
                                " --field bonus --debugger 'gdb -nx -batch -ex continue'");
  CHECK_HAS(said, "Old value = 0\nNew value = 3");
}

TEST_CASE_METHOD(Players, "a write that the player's frames made is brought about in the debugger") {
  play("sparks_for_player");
  const Json result = why("sparks_for_player");
  CHECK(result.at("causes") == Json{"changed-between-steps", "draw-changes-state"});
  const std::string said =
      must(result.at("next").get<std::string>() + " --debugger 'gdb -nx -batch -ex continue -ex backtrace'");
  CHECK_HAS(said,
            "New value = " + result.at("findings")[0].at("fields")[0].at("expected").get<std::string>());
  CHECK_HAS(said, "Image");  // It has stopped in the function that draws.
}

TEST_CASE_METHOD(Players, "a generator that nobody knows is recovered by having the game draw from it") {
  play("own_dice");
  const Json fields = why("own_dice").at("fields");
  REQUIRE(fields.size() == 3);
  CHECK(fields[0].at("path") == "dice[0]");
  CHECK_HAS(fields[0].dump(), "the generator has made another number of draws");
}

TEST_CASE_METHOD(Players, "why names a write to a stage between two of its steps") {
  play("staged_slider");
  const Json finding = only_finding(why("staged_slider"), "changed-between-steps");
  CHECK(finding.at("step") == 83);
  CHECK(paths_of(finding) == Strings{"late.gain"});
  CHECK(finding.at("fields")[0].at("expected") == 5);
}

TEST_CASE_METHOD(Players, "a write of the player's is told from those that the loop makes on both sides") {
  play("bonus_and_wound");
  const std::string evidence = evidence_of(why("bonus_and_wound"), "changed-between-steps");
  CHECK_HAS(evidence, "the log lacks element");
  CHECK_LACKS(evidence, "bonus");
}

TEST_CASE_METHOD(Players, "a write whose values cannot be recovered is still named, but not as confirmed") {
  play("tween_stays");
  CHECK_HAS(evidence_of(why("tween_stays", "diverged", "--budget 4"), "changed-between-steps", false),
            "ants[].x");
}

TEST_CASE_METHOD(Players, "why names an input that was changed after it was logged") {
  play("autofire");
  CHECK(paths_of(only_finding(why("autofire"), "input-changed")) == Strings{"input.fire"});
}

TEST_CASE_METHOD(Players, "changes that both sides make, or that do not matter, are not blamed") {
  play("open_menu");
  CHECK_HAS(must("steplog info a.steplog"), "changed after it was logged");
  const Json alike = why("open_menu");
  CHECK(untraced_causes(alike).empty());
  CHECK(alike.at("fields")[0].at("expected") == 93);
  CHECK_HAS(alike.at("ruled_out").dump(), R"("input-changed","changed-between-steps")");

  play("harmless_cursor");
  const Json harmless = why("harmless_cursor");
  CHECK(untraced_causes(harmless).empty());
  CHECK_HAS(harmless.at("hints").dump(), "in bonus, for the player but not in the replay");
  CHECK(harmless.at("not_tried").contains("changed-between-steps"));

  play("clean_tween");
  CHECK(why("clean_tween", "match").at("causes").empty());
  CHECK_HAS(must("steplog info a.steplog"), "none between steps");
}

TEST_CASE_METHOD(Players, "what the player's side may have had is never ruled out") {
  const std::string verb = GENERATE("why", "check");
  const std::string settings = GENERATE("notes=0", "hash_every=10");
  play("preview_rolls " + settings);
  const Json result = verdict(cat(verb, " --game 'bugs preview_rolls' a.steplog"), "diverged");
  CHECK(untraced_causes(result).empty());
  for (const char* cause : {"changed-between-steps", "draw-changes-state", "process-state", "files",
                            "float-mode", "uninitialized-memory"})
    CHECK_LACKS(result.at("ruled_out").dump(), cause);
  CHECK(result.at("not_tried").contains("draw-changes-state"));
  CHECK_HAS(result.at("ruled_out").dump(), "locale");
}

TEST_CASE_METHOD(Players, "the order of a folder is found, with or without the player's own") {
  must("mkdir -p mods player; for n in 1 2 3 4; do echo $n > mods/$n.cfg; done; ln -s ../mods player/mods");
  play("last_mod_wins disk=1 files=0");
  CHECK_HAS(evidence_of(why("last_mod_wins"), "files"), "in the opposite order");

  play("last_mod_wins disk=1");
  edit_header([](Header& header) {
    std::string& listing = header.files.at("mods");
    const std::size_t first = folder_prefix.size();
    listing = cat(folder_prefix, listing.substr(first + 6), '/', listing.substr(first, 5));
  });
  const Json result = why("last_mod_wins");
  CHECK_HAS(evidence_of(result, "files"), "in the player's order");
  CHECK_HAS(result.at("evidence").dump(), "mods is listed in another order");

  play("last_mod_wins");
  CHECK(verdict("check --game 'bugs last_mod_wins' a.steplog", "nondeterministic").at("causes") ==
        Json{"files"});
  play("all_mods_count");
  CHECK_HAS(verdict("check --game 'bugs all_mods_count' a.steplog", "match").at("ruled_out").dump(), "files");
}

TEST_CASE_METHOD(Players,
                 "a folder that is listed by scandir or glob is varied too, even if it is missing here") {
  const std::string call = GENERATE(" by=scandir", " by=glob");
  must("mkdir -p player/mods; for n in 1 2 3 4; do echo $n > player/mods/$n.cfg; done");
  play("all_mods_count" + call);
  CHECK_HAS(evidence_of(why("all_mods_count" + call), "files", false), "the game reads or looks for that");

  must("ln -s player/mods mods");
  play("last_mod_wins disk=1 files=0" + call);
  CHECK_HAS(evidence_of(why("last_mod_wins" + call), "files"), "in the opposite order");
  play("last_mod_wins sorted=1" + call);
  verdict(cat("check --game 'bugs last_mod_wins sorted=1", call, "' a.steplog"), "match");
}

TEST_CASE_METHOD(Players, "a file that differs is blamed only if the game uses it") {
  must("mkdir -p mods player/mods; echo 2 | tee mods/a player/mods/a; echo 5 > mods/b");
  play("all_mods_count");
  CHECK_HAS(evidence_of(why("all_mods_count"), "files"), "without the file mods/b");

  must("rm mods/b; echo 5 > player/mods/c");
  play("all_mods_count");
  CHECK_HAS(evidence_of(why("all_mods_count"), "files", false),
            "mods/c is present when recorded, and absent here");

  must("echo damage 2 > rules.txt; echo damage 6 > player/rules.txt");
  play("named_rule");
  const std::string evidence = evidence_of(why("named_rule"), "files", false);
  CHECK_HAS(evidence, "rules.txt has other contents");
  CHECK_LACKS(evidence, "mods/c");

  play("open_menu");
  CHECK(untraced_causes(why("open_menu")).empty());
}

TEST_CASE_METHOD(Players, "a file that the log has no hash of is varied, and is left as it was") {
  must("echo 4 > profile.sav");
  play("profile");
  CHECK_HAS(evidence_of(why("profile"), "files"), "without the file profile.sav");
  CHECK(read_text(*this / "profile.sav") == "4\n");

  must("echo 2 > player/profile.sav");
  play("profile");
  CHECK_HAS(evidence_of(why("profile"), "files", false), "the log does not say what the player had");

  must("cp profile.sav player");
  play("profile");
  CHECK_HAS(verdict("check --game 'bugs profile' a.steplog", "match").at("hints").dump(), "profile.sav");
}

TEST_CASE_METHOD(Players, "a game that writes back what it has read is run one at a time") {
  must("mkdir player; printf 4 | tee rules.txt player/rules.txt");
  play("saves_settings");
  verdict("check --game 'bugs saves_settings' a.steplog --jobs 4", "match");
  CHECK(read_text(*this / "rules.txt") == "4");
}

TEST_CASE_METHOD(Players, "a file is blamed for a crash or a hang that only the developer has") {
  play("needs_no_rule");
  must("echo 1 > rules.txt");
  CHECK_HAS(evidence_of(why("needs_no_rule", "crashed"), "files"),
            "without the file rules.txt, the game does not crash");
  must("mv rules.txt player");
  play("waits_for_rule");
  const Json hang = why("waits_for_rule", "timed-out", "--timeout 1");
  CHECK_HAS(evidence_of(hang, "files", false), "rules.txt is present when recorded");
  CHECK(hang.at("not_tried").contains("wall-clock"));
}

TEST_CASE_METHOD(Players, "a game that counts the CPUs that it may use depends on them") {
  play("counts_cpus");
  CHECK(verdict("check --game 'bugs counts_cpus' a.steplog", "nondeterministic").at("causes") ==
        Json{"thread-order"});
}

TEST_CASE_METHOD(
    Players, "the player's language, zone and date are tried, and a variable that only the developer has") {
  play("language", "LANG=tr_TR.UTF-8");
  CHECK_HAS(evidence_of(why("language"), "environment"), "LANG=tr_TR.UTF-8");
  CHECK(verdict("check --game 'bugs language' a.steplog", "nondeterministic").at("causes") ==
        Json{"environment"});

  play("local_hour", "TZ=XXX-5:30");
  CHECK_HAS(evidence_of(why("local_hour"), "environment"), "TZ=XXX-5:30");
  edit_header([](Header& header) { header.environment.erase("TZ"); });
  CHECK_HAS(evidence_of(why("local_hour"), "environment"), "TZ=<+0530>-05:30");

  play("halloween");
  CHECK(untraced_causes(why("halloween")).empty());
  edit_header([](Header& header) { header.environment["date"] = "2031-10-31T20:00Z"; });
  CHECK_HAS(evidence_of(why("halloween"), "wall-clock"), "on the player's date, 2031-10-31");

  play("silent_machine");
  const Json silent =
      run("COLONY_NO_SOUND=1 steplog why --game 'bugs silent_machine' a.steplog --json").result();
  CHECK_HAS(evidence_of(silent, "environment"), "without the variable COLONY_NO_SOUND");
}

TEST_CASE_METHOD(Players, "a path in a log's variables is never given to the game") {
  play("language", "LANG=tr_TR.UTF-8");
  edit_header([](Header& header) { header.environment["LANG"] = "tr/../../tmp/locale"; });
  CHECK(untraced_causes(why("language")).empty());
}

TEST_CASE_METHOD(Players, "an unhashed field is tried with the player's value first, and then with others") {
  play("seen_by_camera exact=1 keyframes=50");
  const Json finding = only_finding(why("seen_by_camera exact=1"), "outside-state");
  CHECK(finding.at("fields")[0].at("path") == "camera");
  CHECK(finding.at("fields")[0].at("expected") == 333);
  CHECK(verdict("check --game 'bugs seen_by_camera exact=1' a.steplog", "nondeterministic").at("causes")[0] ==
        "outside-state");

  play("seen_by_camera");
  must("strip -o untraceable $(command -v bugs)");
  CHECK_HAS(evidence_of(verdict("why --game './untraceable seen_by_camera' a.steplog", "diverged"),
                        "outside-state", false),
            "with 256 in place of 0");
  play("aimed_by_camera keyframes=50");
  CHECK_HAS(evidence_of(why("aimed_by_camera"), "outside-state", false), "was not the player's by step 49");
}

TEST_CASE_METHOD(Players,
                 "a reference that matches does not hide a race, if the failure does not come again") {
  play("strikes_by_chance");
  const Json result = why("strikes_by_chance unlucky=1", "diverged", "--reference 'bugs strikes_by_chance'");
  CHECK(result.at("causes") == Json{"thread-order", "build"});
}

TEST_CASE_METHOD(Players, "another bug than the one that struck the player is only a hint") {
  play("counts_matches");
  const Json result = why("counts_matches");
  CHECK(untraced_causes(result).empty());
  CHECK_HAS(result.at("hints").dump(), "there is also process-state");
}

TEST_CASE_METHOD(Players, "a log that begins mid-game fails for what the game does not save") {
  play("unsaved_timer");
  must("steplog trim a.steplog --from 60 --game 'bugs unsaved_timer' -o b.steplog && mv b.steplog a.steplog");
  CHECK_HAS(evidence_of(why("unsaved_timer"), "unsaved-state", false), "the log begins with a saved state");
}

TEST_CASE_METHOD(Players,
                 "the reference is blamed if it matches, and cleared only if it may be the player's build") {
  play("new_rule damage=6");
  CHECK_HAS(why("new_rule").at("not_tried").at("build").dump(), "this is the player's program");
  const Json blamed = why("new_rule", "diverged", "--reference 'bugs new_rule damage=6'");
  CHECK_HAS(evidence_of(blamed, "build"), "the reference matches the log");
  CHECK(blamed.at("fields")[0].at("expected") == 94);
  CHECK_HAS(why("new_rule", "diverged", "--reference 'bugs new_rule'").at("ruled_out").dump(), "build");

  must("steplog record --game 'toy_other_build wound=30' --random --steps 100 -o b.steplog");
  const Json other = verdict("why --game toy --reference 'toy_other_build wound=30' b.steplog", "diverged");
  CHECK_HAS(evidence_of(other, "build"), "char_sign is unsigned there and signed here");
  CHECK_HAS(other.at("evidence").dump(), "another program ran");
  CHECK_HAS(
      verdict("why --game toy --reference toy b.steplog", "diverged").at("not_tried").at("build").dump(),
      "it is not the player's build");
}

TEST_CASE_METHOD(Players, "after a change of layout, why goes by the common fields") {
  must("steplog record --game toy --random --steps 100 -o a.steplog");
  const Json result = verdict("why --game 'toy extra=1 wound=40' a.steplog", "diverged");
  CHECK(result.at("fields")[0].at("path") == "units[17].hp");
  CHECK(result.at("fields")[0].at("expected") == 40);
  CHECK_HAS(verdict("why --game 'toy extra=1' a.steplog", "start-differs").at("next").dump(),
            "--if-equivalent");
}

TEST_CASE_METHOD(Players,
                 "unset memory is named where the player's differed, and where the log matches by luck") {
  play("unset_damage found=5");
  const Json result = why("unset_damage");
  CHECK(only_finding(result, "uninitialized-memory").at("fields")[0].at("expected") == 95);
  play("unset_damage");
  must("steplog verify --game 'bugs unset_damage' a.steplog");
  only_finding(why("unset_damage", "nondeterministic"), "uninitialized-memory");
}

TEST_CASE_METHOD(Players,
                 "a crash gets its stack and its last inputs, or its cause if only the player had it") {
  must(R"(printf '{"input":{"move":%s}}\n' 9 1 8 > script)");
  REQUIRE(run("steplog record --game 'bugs two_moves' --inputs script -o a.steplog").code == 1);
  const Json shared = why("two_moves", "crashed");
  CHECK_HAS(shared.at("inputs").dump(), "move: 8");
  if (CrashTracer::is_available()) CHECK_HAS(shared.at("process").at("stack").dump(), "crash");
  CHECK_HAS(shared.at("next").dump(), "steplog minimize");

  play("unset_pointer");
  const Json players = why("unset_pointer", "crashed");
  only_finding(players, "uninitialized-memory");
  CHECK(players.at("step") == 83);
  CHECK(players.at("inputs").back().at("to") == 83);
}

TEST_CASE_METHOD(Players, "the transcript on the page about why is real") {
  play("preview_rolls");
  const std::string printed = run("steplog why --game 'bugs preview_rolls' a.steplog").out;
  const Strings lines = blocks_of(source_path("docs/why.md")).at(0).lines;
  for (const std::string& line : std::span(lines).subspan(2, lines.size() - 3))
    CHECK_HAS(printed, line.substr(0, line.find("...")));
}

}  // namespace steplog::test
