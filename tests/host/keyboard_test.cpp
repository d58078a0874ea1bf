#include "host/terminal/keyboard.hpp"

#include "support/common.hpp"

namespace steplog::test {
namespace {

Input typed_in_two_parts(const std::string& bytes, std::size_t split) {
  TerminalKeyboard keyboard;
  InputCollector collector;
  keyboard.take(bytes.substr(0, split), 0, collector);
  keyboard.take(bytes.substr(split), 1'000'000, collector);
  return collector.take();
}

}  // namespace

TEST_CASE("a terminal's bytes give the same input however they are split") {
  const std::string bytes = "w\x1b[A\x1bOD\x1b[1;5C\x1b[15~?é\r\x1b[<0;11;4M\x1b[<65;11;4M\x1b[?99z";
  for (std::size_t split = 0; split <= bytes.size(); ++split) {
    const Input input = typed_in_two_parts(bytes, split);
    REQUIRE(input.keys.down == std::vector{Key::w, Key::enter, Key::slash, Key::f5, Key::right, Key::left,
                                           Key::up, Key::left_control, Key::left_shift});
    REQUIRE(input.text == "w?é");
    REQUIRE((input.mouse.is_down(MouseButton::left) && input.mouse.x == 10.5F && input.mouse.y == 7 &&
             input.mouse.wheel_y == -1));
  }
}

TEST_CASE("a terminal's key is held while it repeats, and an escape that nothing follows is the Escape key") {
  TerminalKeyboard keyboard;
  InputCollector collector;
  const auto at = [&](std::int64_t ms, std::string_view bytes) {
    keyboard.take(bytes, ms * 1'000'000, collector);
    return collector.take().keys.down;
  };
  CHECK(at(0, "d") == std::vector{Key::d});
  CHECK(at(100, "d") == std::vector{Key::d});
  CHECK(at(200, "") == std::vector{Key::d});
  CHECK(at(300, "\x1b").empty());
  CHECK(at(350, "") == std::vector{Key::escape});
}

TEST_CASE("the sequences of other terminals press their own keys and no others") {
  const auto [bytes, keys] = GENERATE(table<std::string, std::vector<Key>>({
      {"\x1b\x1b[A", {Key::up, Key::left_alt}},
      {"\x1b[[A", {Key::f1}},
      {"\x1b[M !!x", {Key::x}},
      {"\x1b[3$x", {Key::x, Key::del, Key::left_shift}},
  }));
  for (std::size_t split = 0; split <= bytes.size(); ++split) {
    const Input input = typed_in_two_parts(bytes, split);
    REQUIRE(input.keys.down == keys);
    REQUIRE(input.mouse.is_down(MouseButton::left) == bytes.starts_with("\x1b[M"));
  }
}

}  // namespace steplog::test
