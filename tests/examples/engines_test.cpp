#include "cli/frames/png.hpp"
#include "host/in_window.hpp"
#include "support/compiler.hpp"

namespace steplog::test {
namespace {

bool lacks(const std::string& path) {
  if (std::filesystem::exists(path)) return false;
  skip_test(path + " is not there; see tools/setup examples");
  return true;
}

// STEPLOG_LIBRETRO_DIR names the folder of the cores, where it is not Debian's.
std::string core_path(const Shell& shell, std::string_view name) {
  return lines_of(shell.must(cat("echo ${STEPLOG_LIBRETRO_DIR:-/usr/lib/$(cc -dumpmachine)/libretro}/", name,
                                 "_libretro.so")))
      .at(0);
}

// A Game Boy program that sums the joypad's buttons into memory for ever, and shows the sum as the palette.
std::string game_boy_rom() {
  using namespace std::string_view_literals;
  std::string rom(32768, '\0');
  rom.replace(0x100, 8,
              "\x00\xc3\x50\x01\xce\xed\x66\x66"sv);  // A jump to 0x150, and what emulators know a ROM by.
  rom[0x14d] = static_cast<char>(0xe7);               // The header's checksum.
  constexpr std::string_view program =
      "\x21\x00\xc0\x36\x00"  // ld hl, 0xc000; ld (hl), 0
      "\x3e\x10\xe0\x00"      // again: select the buttons
      "\xf0\x00\x2f\xe6\x0f"  // read them, 1 for down
      "\x86\x77\xe0\x47"      // add (hl); ld (hl), a; set the palette
      "\x18\xf1"sv;           // jr again
  return rom.replace(0x150, program.size(), program);
}

}  // namespace

TEST_CASE_METHOD(InWindow,
                 "Box2D: real play verifies, and check finds that a restore from positions diverges") {
  if (lacks(program("example_box2d"))) return;
  play(R"sh(
    title=crates
    start env STEPLOG_RECORD=a.steplog example_box2d
    xdotool keydown Right
    await "test \$(steplog dump --json a.steplog | grep -c '\"down\":.\"right') -gt 100"
    xdotool keyup Right key Escape
    wait $game
  )sh");
  verdict("verify --game example_box2d a.steplog", "match");
  CHECK(Json::parse(must("steplog dump a.steplog --state 100 --game example_box2d --json"))
            .at("bodies")[0]
            .at("x") > -8.9);

  const Json checked = verdict("check --game example_box2d a.steplog", "nondeterministic");
  CHECK(checked.at("causes") == Json{"unsaved-state"});
  const Json& finding = checked.at("findings")[0];
  CHECK(finding.at("step") >= finding.at("restored_at"));
  CHECK(finding.at("fields")[0].at("path").get<std::string>().starts_with("bodies["));
}

TEST_CASE("Chipmunk: it repeats here, and check finds that it would not on another CPU") {
  if (lacks(program("example_chipmunk"))) return;
  const Shell shell;
  shell.must("steplog record --game example_chipmunk --random --steps 900 -o a.steplog");
  shell.verdict("verify --game example_chipmunk a.steplog", "match");
  if (shell.run("grep -qw fma /proc/cpuinfo").code != 0) {
    skip_test("this needs an x86 CPU with FMA");
    return;
  }
  CHECK(shell.verdict("check --game example_chipmunk a.steplog", "nondeterministic").at("causes") ==
        Json{"cpu-math"});
}

TEST_CASE("libretro: a core is recorded, verified and sought, and has golden frames") {
  const Shell shell;
  const std::string core = GENERATE("nestopia", "gambatte", "mgba");
  INFO(core);
  const std::string rom = core == "nestopia" ? "/usr/share/nes/efp.nes" : (shell / "sum.gb").string();
  write_text(shell / "sum.gb", game_boy_rom());
  if (lacks(program("example_libretro")) || lacks(core_path(shell, core)) || lacks(rom)) return;
  const std::string game = cat(" --game 'example_libretro ", core_path(shell, core), ' ', rom, "' ");

  write_text(shell / "moves", R"({"repeat": 100}
    {"input": {"start": true}, "repeat": 5}
    {"repeat": 60}
    {"input": {"right": true, "a": true}, "repeat": 85})");
  shell.must(cat("steplog record", game, "--inputs moves --keyframe-every 60 -o a.steplog"));
  shell.must(cat("steplog record", game, "--steps 250 -o idle.steplog"));
  CHECK(shell.verdict(cat("verify", game, "a.steplog"), "match").at("steps_checked") == 250);
  const auto last_hash = [&](const char* log) {
    return Json::parse(shell.must(cat("steplog dump --json --from 249 ", log))).at("hash");
  };
  CHECK(last_hash("a.steplog") != last_hash("idle.steplog"));

  // Each part starts in a fresh process, from a savestate.
  CHECK_LACKS(shell.verdict(cat("verify --split", game, "a.steplog"), "match").at("notes").dump(),
              "not split");
  write_text(shell / "orders", R"({"cmd": "step", "count": 240}
    {"cmd": "seek", "index": 200}
    {"cmd": "frame", "file": "sought.png", "width": 256, "height": 240})");
  shell.must(cat("steplog drive", game, "--replay a.steplog < orders"));

  write_text(
      shell / "frames.json",
      R"({"frames": [{"name": "playing", "recording": "a.steplog", "step": 199, "size": [256, 240], "shows": "play", "max_percent": 0}]})");
  shell.must(cat("steplog frames", game, "frames.json --record"));
  shell.verdict(cat("frames", game, "frames.json"), "match");
  CHECK((read_png(shell / "playing.png") == read_png(shell / "sought.png")));
  shell.must("cp idle.steplog a.steplog");
  shell.verdict(cat("frames", game, "frames.json"), "diverged");
}

TEST_CASE("libretro: a core or a ROM that cannot be read is named") {
  if (lacks(program("example_libretro"))) return;
  const Ran ran = Shell().run("example_libretro none.so none.nes --steps 1");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "none.so: cannot be read");
}

}  // namespace steplog::test
