#include "archive/round_trip.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

std::vector<EventType> types_of(const Input& input) {
  std::vector<EventType> types;
  types.reserve(input.events.size());
  for (const Event& event : input.events) types.push_back(event.type);
  return types;
}

}  // namespace

TEST_CASE(
    "one press, and cycles of 0, 0 and 3 steps: the first step sees the press, and all see the key "
    "held") {
  InputCollector collector;
  Clock clock({60, 20});
  collector.key(Key::space, true);
  std::vector<Input> seen;
  for (const std::uint64_t elapsed_ns : {5'000'000U, 5'000'000U, 41'000'000U}) {
    collector.key(Key::space, true);  // Auto-repeat.
    for (std::uint32_t steps = clock.offer_elapsed(elapsed_ns).steps; steps > 0; --steps, clock.next())
      seen.push_back(collector.take());
  }
  REQUIRE(seen.size() == 3);
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(seen[i].keys.is_down(Key::space));
    CHECK(seen[i].keys.was_pressed(Key::space) == (i == 0));
    CHECK(seen[i].events.size() == (i == 0 ? 1 : 0));
  }
}

TEST_CASE("a press and a release between two steps are both seen, in order, and the key is not held") {
  InputCollector collector;
  collector.key(Key::a, true);
  collector.key(Key::a, false);
  const Input input = collector.take();
  CHECK(input.keys == Buttons<Key>{{}, {Key::a}, {Key::a}});
  CHECK(types_of(input) == std::vector{EventType::key_press, EventType::key_release});
  CHECK(collector.take() == Input());
}

TEST_CASE("live play, dump and replay agree on the step of a press") {
  const Shell shell;
  const std::uint64_t pressed_at = GENERATE(0U, 4U, 9U);
  const auto step_of_press = [&](const Options& options) {
    Session session(options);
    InputCollector collector;
    std::vector<std::uint64_t> presses;
    session.start(presses);
    while (session.running() && session.clock().index() < 10) {
      if (!session.replaying()) collector.key(Key::enter, session.clock().index() == pressed_at);
      Input input = collector.take();
      const Step step = session.begin_step(input);
      if (input.keys.was_pressed(Key::enter)) presses.push_back(step.index);
      session.end_step(presses);
    }
    CHECK(session.finish().verdict == Verdict::match);
    return presses;
  };
  CHECK(step_of_press({.game = "keys", .clock = {60, 20}, .record = shell / "a"}) == std::vector{pressed_at});
  CHECK(step_of_press({.game = "keys", .clock = {60, 20}, .replay = shell / "a"}) == std::vector{pressed_at});
  CHECK(Json::parse(shell.must(R"(steplog dump --json a | grep '"pressed":\["enter"\]')")).at("index") ==
        pressed_at);
}

TEST_CASE("losing focus releases what is held") {
  InputCollector collector;
  collector.key(Key::w, true);
  collector.button(MouseButton::left, true, 3, 4);
  collector.take();
  collector.focus(false);
  collector.key(Key::w, false);
  const Input input = collector.take();
  CHECK(input.keys == Buttons<Key>{{}, {}, {Key::w}});
  CHECK(types_of(input) == std::vector{EventType::key_release, EventType::button_release});
  CHECK(!input.window.focused);
}

TEST_CASE("when the lists overflow they say so, and the combined values stay right") {
  InputCollector collector;
  for (int i = 0; i < 300; ++i) {
    collector.wheel(0, 1);
    collector.move_mouse(9, 9, 2, -1);
    collector.drop_file("level.map", 1, 2);
  }
  for (int i = 0; i < 33; ++i) collector.text("é");
  collector.key(Key::z, true);
  const Input input = collector.take();
  CHECK((input.events.size() == 256 && input.events_overflow));
  CHECK((input.text.size() == 64 && input.text_overflow));
  CHECK((input.dropped_files.size() == Input::max_dropped_files && input.dropped_files_overflow));
  CHECK((input.mouse.wheel_y == 300 && input.mouse.dx == 600 && input.keys.was_pressed(Key::z)));
  CHECK(*round_trip(input) == input);

  const Input next = collector.take();
  CHECK((!next.events_overflow && !next.text_overflow && next.mouse.dx == 0 && next.mouse.x == 9));
}

TEST_CASE("a gamepad's presses come from comparing samples, and are never events") {
  InputCollector collector;
  Gamepad pad;
  pad.connected = true;
  pad.down = {PadButton::south};
  pad.left_x = 0.5F;
  collector.gamepad(2, pad);
  const Input first = collector.take();
  CHECK((first.gamepads[2].was_pressed(PadButton::south) && first.events.empty()));
  CHECK(*round_trip(first) == first);
  collector.gamepad(2, pad);
  CHECK(collector.take().gamepads[2] == pad);
  collector.gamepad(2, {});
  const Gamepad pulled = collector.take().gamepads[2];
  CHECK((pulled.was_released(PadButton::south) && !pulled.connected && pulled.left_x == 0));
  CHECK(error_of([&] { collector.gamepad(4, pad); }).code() == Errc::invalid_argument);
}

TEST_CASE("scripts name keys, and an idle input costs almost nothing") {
  const Shell shell;
  shell.must(
      R"(echo '{"input": {"keys": {"down": ["w", "left_shift"]}}}' | steplog record --game arena --inputs - -o a)");
  CHECK_HAS(shell.must("steplog dump a"), R"({keys: {down: ["w", "left_shift"]}})");
  CHECK_HAS(
      shell
          .run(
              R"(echo '{"input": {"keys": {"down": ["jump"]}}}' | steplog record --game arena --inputs - -o b)")
          .err,
      "line 1: keys.down[0]: no key is called 'jump'");

  shell.must("steplog record --game arena --steps 20000 --detail hash --keyframe-every 0 -o idle");
  CHECK(std::filesystem::file_size(shell / "idle") < 20'000 * 82 / 10);  // 8 bytes are the hash.
}

TEST_CASE("random play is play that a collector could have made") {
  SEEDED_RANDOM(random);
  Input input;
  std::set<Key> held;
  int presses = 0;
  for (int step = 0; step < 2000; ++step) {
    input.randomize(random);
    presses += static_cast<int>(input.keys.pressed.size());
    held.insert(input.keys.pressed.begin(), input.keys.pressed.end());
    for (const Key key : input.keys.released) held.erase(key);
    REQUIRE(std::vector(held.begin(), held.end()) == input.keys.down);
    REQUIRE((input.mouse.x >= 0 && input.mouse.x < 640));
  }
  CHECK((presses > 40 && presses < 300));
}

}  // namespace steplog::test
