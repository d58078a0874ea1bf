#include "host/in_window.hpp"

namespace steplog::test {

TEST_CASE_METHOD(
    InWindow, "arena is played with real keys and a real mouse, and the recording verifies with no window") {
  play(R"sh(
    start arena --record a.steplog
    xdotool key --delay 0 q
    xdotool mousemove --window $window 500 100 click 1 sleep 0.1 click 4
    xdotool keydown Right
    await_input '"down":\["right"\],"pressed":\[\]'
    xdotool windowfocus $(xdotool search --maxdepth 0 '')
    await_input '"released":\["right"\]'
    xdotool keyup Right windowfocus --sync $window windowsize $window 700 500
    await_input '"width":700,"height":500,"scale":1.0,"focused":true'
    xdotool key Escape
    wait $game
  )sh");
  Strings seen = events();
  // SDL sends a key's text after its press, and so maybe after its release.
  CHECK(std::erase(seen, R"({"type":"text","code_point":113})") == 1);
  CHECK(seen == Strings{R"({"type":"key_press","key":"q"})", R"({"type":"key_release","key":"q"})",
                        R"({"type":"button_press","button":"left","x":500.0,"y":100.0})",
                        R"({"type":"button_release","button":"left","x":500.0,"y":100.0})",
                        R"({"type":"wheel","x":0.0,"y":1.0})", R"({"type":"key_press","key":"right"})",
                        R"({"type":"key_release","key":"right"})"});
  verdict("verify --game arena a.steplog", "match");
}

TEST_CASE_METHOD(InWindow,
                 "a gamepad that is plugged in at step 10 and pulled at 50 replays with no device") {
  play("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS=1 rigged_arena --pad --record a.steplog");
  const std::vector<Json> all = inputs();
  const auto connected = [](const Json& input) {
    return !input.at("gamepads").empty() && input.at("gamepads")[0].at("connected") == true;
  };
  // A cycle that catches up runs as many as four steps before it looks at the devices again.
  const auto plugged = std::find_if(all.begin(), all.end(), connected);
  const auto pulled = std::find_if_not(plugged, all.end(), connected);
  CHECK((plugged - all.begin() >= 10 && plugged - all.begin() < 14));
  REQUIRE((pulled - all.begin() >= 50 && pulled - all.begin() < 54));
  CHECK(pulled[-1].at("gamepads")[0].at("left_x") == 1);
  CHECK(pulled->at("gamepads")[0].at("released") == Json{"south"});
  CHECK(events().empty());
  verdict("verify --game arena a.steplog", "match");
  CHECK(Json::parse(must("steplog dump a.steplog --json --game arena --state 55")).at("player").at("bombs") ==
        3);
}

TEST_CASE_METHOD(InWindow,
                 "a game can take over Escape and closing, and change its cursor and pacing as it runs") {
  play(R"sh(
    start rigged_arena --stubborn --record a.steplog
    xdotool key Escape
    await_input '"released":\["escape"\]'
    kill -TERM $game
    await_input '"close_requested":true'
    await "xdotool search --name 'asked once'"
    kill -TERM $game
    wait $game
  )sh");
  const std::vector<Json> all = inputs();
  CHECK(std::count_if(all.begin(), all.end(), [](const Json& input) {
          return input.at("window").at("close_requested") == true;
        }) == 2);
  verdict("verify --game arena a.steplog", "match");
}

TEST_CASE_METHOD(InWindow,
                 "keys and clicks in another window stay there, and a fifth pad takes a slot that is freed") {
  play(R"sh(
    two_windows > seen 2> heard &
    game=$!
    find_window() { xdotool search --onlyvisible --name "^$1\$"; }
    await 'find_window tools'
    xdotool windowfocus --sync $(find_window tools) mousemove 400 100 sleep 0.2 click 1 key t
    await 'grep released heard'
    xdotool windowfocus --sync $(find_window game) key g
    wait $game
  )sh");
  CHECK(read_text(*this / "seen") == "4 pads\n4 pads\ng\n");
}

TEST_CASE_METHOD(Playhouse,
                 "a game asks for a size, a place and a monitor, and the next input shows what it got") {
  // Xvfb has only one monitor, and Xorg's dummy driver has several.
  if (!std::filesystem::exists("/usr/lib/xorg/modules/drivers/dummy_drv.so"))
    return skip_test("this needs Xorg's dummy driver: run tools/setup test");
  write_text(*this / "xorg.conf", R"(Section "Device"
      Identifier "dummy"
      Driver "dummy"
      VideoRam 32768
    EndSection
    Section "ServerFlags"
      Option "AutoAddDevices" "false"
    EndSection
  )");
  play("", R"sh(
    /usr/lib/xorg/Xorg -displayfd 3 -config $PWD/xorg.conf -logfile $PWD/xorg.log -nolisten tcp -noreset 3>display 2>xorg.err &
    server=$!
    trap 'kill -9 $game 2>/dev/null || true; kill $server' EXIT
    await 'test -s display'
    export DISPLAY=:$(cat display) SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0
    xrandr --addmode DUMMY1 1024x768
    xrandr --output DUMMY0 --mode 800x600 --primary --output DUMMY1 --mode 1024x768 --right-of DUMMY0
    xrandr > outputs  # Only now does the server call the second one connected.
    restless --record a.steplog --scope next &
    game=$!
    await_input '"index":12,'
    window=$(xdotool search --onlyvisible --name '^restless$' | tail -1)
    xdotool getwindowgeometry $window > geometry
    xdotool windowfocus --sync $window key Escape
    wait $game
  )sh");
  const std::vector<Json> all = inputs();
  CHECK(!all[0].contains("desktop"));
  const Json& monitors = all[1].at("desktop").at("monitors");
  REQUIRE(monitors.size() == 2);
  CHECK((monitors[0].at("width") == 800 && monitors[1].at("x") == 800 && monitors[1].at("height") == 768));
  Strings windows;
  for (const Json& input : std::span(all).subspan(2, 7)) {
    const Json& desktop = input.at("desktop");
    windows.push_back(cat(input.at("window").at("width").dump(), 'x', input.at("window").at("height").dump(),
                          " at ", desktop.at("window_x").dump(), ',', desktop.at("window_y").dump(), " on ",
                          desktop.at("monitor").dump()));
  }
  CHECK(windows == Strings{"300x200 at 80,60 on 0", "300x200 at 40,50 on 0", "300x200 at 40,50 on 1",
                           "300x200 at 45,50 on 1", "320x200 at 45,50 on 1", "320x100 at 45,50 on 1",
                           "320x100 at 240,250 on 0"});
  CHECK_HAS(read_text(*this / "geometry"), "Position: 240,250");
  CHECK_HAS(read_text(*this / "geometry"), "Geometry: 320x100");
  verdict("verify --game restless a.steplog", "match");
  // The state holds an input, so a keyframe has the desktop too.
  must("steplog trim --game restless a.steplog --from 5 -o late.steplog");
  verdict("verify --game restless late.steplog", "match");
}

TEST_CASE_METHOD(InWindow, "a game changes the shape of the cursor that the display shows") {
  // It prints the start of an XFixesCursorImage, less the position: the picture's size and its hot spot.
  write_text(*this / "cursor.py", R"(import ctypes
x, fixes = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXfixes.so.3")
x.XOpenDisplay.restype = ctypes.c_void_p
fixes.XFixesGetCursorImage.restype = ctypes.POINTER(ctypes.c_ushort)
print(fixes.XFixesGetCursorImage(ctypes.c_void_p(x.XOpenDisplay(None)))[2:6])
)");
  play(R"sh(
    title=restless start restless --record a.steplog
    await_input '"index":12,'
    xdotool mousemove --sync 410 310
    python3 cursor.py > usual
    xdotool keydown h
    await 'python3 cursor.py > now && ! cmp now usual'
    xdotool keyup h key Escape
    wait $game
  )sh");
  CHECK(read_text(*this / "now") != read_text(*this / "usual"));
}

TEST_CASE_METHOD(InWindow, "the viewer's scope is the same after a jump as after playing there") {
  must("steplog record --game arena --random --steps 150 --keyframe-every 140 -o a.steplog");
  play(R"sh(
    arena --replay a.steplog --scope player.position.x &
    game=$!
    await "xdotool search --onlyvisible --name '^arena$'"
    xdotool windowfocus --sync $(xdotool search --onlyvisible --name '^arena$' | tail -1) key End
    await 'cp Xvfb_screen0 jumped && sleep 0.5 && cmp Xvfb_screen0 jumped'
    xdotool key Home
    await '! cmp Xvfb_screen0 jumped'
    xdotool key space
    await 'cmp Xvfb_screen0 jumped'
  )sh");
  CHECK(read_text(*this / "jumped").find("\x82\xff\x5a") != std::string::npos);  // The green of the wave.
}

TEST_CASE("with no display, a game says so, offers the terminal, and leaves no log") {
  const Shell shell;
  const Ran ran = shell.run("arena --record a.steplog");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "cannot open a window");
  CHECK_HAS(ran.err, "--terminal");
  CHECK(shell.files().empty());
}

}  // namespace steplog::test
