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

TEST_CASE("with no display, a game says so, offers the terminal, and leaves no log") {
  const Shell shell;
  const Ran ran = shell.run("arena --record a.steplog");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "cannot open a window");
  CHECK_HAS(ran.err, "--terminal");
  CHECK(shell.files().empty());
}

}  // namespace steplog::test
