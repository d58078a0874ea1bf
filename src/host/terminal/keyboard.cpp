#include "host/terminal/keyboard.hpp"

#include <bit>

#include "base/text.hpp"

namespace steplog::detail {
namespace {

Key offset_key(Key first, std::size_t offset) {
  return static_cast<Key>(static_cast<std::size_t>(first) + offset);
}

// What the keys from `a` to `slash` type on a US keyboard, in order. A zero stands for one that types
// nothing.
using namespace std::string_view_literals;
constexpr auto unshifted = "abcdefghijklmnopqrstuvwxyz1234567890\r\x1b\x7f\t -=[]\\\0;'`,./"sv;
constexpr auto shifted = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0\0_+{}|\0:\"~<>?"sv;

Key key_of_sequence(char final, int number) {
  static const std::map<char, Key> by_letter{{'A', Key::up},   {'B', Key::down}, {'C', Key::right},
                                             {'D', Key::left}, {'H', Key::home}, {'F', Key::end},
                                             {'P', Key::f1},   {'Q', Key::f2},   {'R', Key::f3},
                                             {'S', Key::f4},   {'Z', Key::tab}};
  static const std::map<int, Key> by_number{
      {1, Key::home},      {2, Key::insert}, {3, Key::del},  {4, Key::end},  {5, Key::page_up},
      {6, Key::page_down}, {7, Key::home},   {8, Key::end},  {11, Key::f1},  {12, Key::f2},
      {13, Key::f3},       {14, Key::f4},    {15, Key::f5},  {17, Key::f6},  {18, Key::f7},
      {19, Key::f8},       {20, Key::f9},    {21, Key::f10}, {23, Key::f11}, {24, Key::f12}};
  if (final == '~') return by_number.contains(number) ? by_number.at(number) : Key::unknown;
  return by_letter.contains(final) ? by_letter.at(final) : Key::unknown;
}

bool begins_sequence(std::string_view bytes) {
  return bytes.starts_with("\x1b[") || bytes.starts_with("\x1bO");
}

std::array<int, 3> numbers_in(std::string_view parameters) {
  std::array<int, 3> numbers{};
  for (int& number : numbers) {
    const std::size_t end = std::min(parameters.find(';'), parameters.size());
    number =
        static_cast<int>(std::min<std::uint64_t>(parse_decimal(parameters.substr(0, end)).value_or(0), 9999));
    parameters.remove_prefix(std::min(end + 1, parameters.size()));
  }
  return numbers;
}

void report_mouse(std::array<int, 3> report, bool down, InputCollector& input) {
  constexpr int moved = 32;
  constexpr int wheel = 64;
  const auto [code, column, row] = report;
  // The middle of the cell, which is one pixel wide and two high.
  const float x = static_cast<float>(column) - 0.5F;
  const float y = static_cast<float>(2 * row - 1);
  input.move_mouse(x, y, x - input.peek().mouse.x, y - input.peek().mouse.y);
  const int button = code & 3;
  if ((code & wheel) != 0) {
    input.wheel(button == 2   ? -1.0F
                : button == 3 ? 1.0F
                              : 0.0F,
                button == 0   ? 1.0F
                : button == 1 ? -1.0F
                              : 0.0F);
  } else if ((code & moved) == 0 && button != 3 && code < 128) {
    input.button(static_cast<MouseButton>(button), down, x, y);
  }
}

}  // namespace

void TerminalKeyboard::take(std::string_view bytes, std::int64_t now_ns, InputCollector& input) {
  now_ns_ = now_ns;
  if (!bytes.empty()) last_bytes_ns_ = now_ns;
  std::erase_if(held_, [&](const auto& held) {
    const bool expired = now_ns - held.second >= hold_ns;
    if (expired) input.key(held.first, false);
    return expired;
  });
  pending_ += bytes;
  std::string_view rest = pending_;
  while (!rest.empty()) {
    const std::size_t used = one(rest, input);
    if (used == 0) break;
    rest.remove_prefix(used);
  }
  pending_.erase(0, pending_.size() - rest.size());
  if (pending_.empty() || now_ns - last_bytes_ns_ < escape_ns) return;
  if (pending_ == "\x1b" || pending_ == "\x1b\x1b") press(Key::escape, input);
  pending_.clear();
}

std::size_t TerminalKeyboard::one(std::string_view bytes, InputCollector& input) {
  if (bytes[0] == '\x1b') return escape(bytes, input);
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) {
    character(bytes[0], input);
    return 1;
  }
  if (bytes.size() < static_cast<std::size_t>(std::min(std::countl_one(lead), 4))) return 0;
  std::string_view rest = bytes;
  if (take_code_point(rest)) input.text(bytes.substr(0, bytes.size() - rest.size()));
  return bytes.size() - rest.size();
}

std::size_t TerminalKeyboard::escape(std::string_view bytes, InputCollector& input) {
  if (bytes.size() < 2) return 0;
  // Some terminals say Alt by an escape before any key, even before the escape of a sequence.
  if (bytes[1] == '\x1b' && bytes.size() < 3) return 0;
  if (!begins_sequence(bytes)) {
    press(bytes[1] == '\x1b' && !begins_sequence(bytes.substr(1)) ? Key::escape : Key::left_alt, input);
    return 1;
  }
  if (bytes.starts_with("\x1b[[")) return console_function_key(bytes, input);
  if (bytes.starts_with("\x1b[M")) return old_mouse_report(bytes, input);
  constexpr std::size_t longest = 64;
  for (std::size_t i = 2; i < bytes.size(); ++i) {
    const std::string_view parameters = bytes.substr(2, i - 2);
    // In rxvt, a dollar ends the number of a key that was pressed with Shift.
    const bool is_rxvt_end = bytes[i] == '$' && parse_decimal(parameters);
    if (bytes[i] >= ' ' && bytes[i] < '@' && i < longest && !is_rxvt_end) continue;
    sequence(parameters, bytes[i], input);
    return i + 1;
  }
  return 0;
}

// The Linux console sends F1 to F5 as ESC [ [ and a letter.
std::size_t TerminalKeyboard::console_function_key(std::string_view bytes, InputCollector& input) {
  if (bytes.size() < 4) return 0;
  if (bytes[3] >= 'A' && bytes[3] <= 'E')
    press(offset_key(Key::f1, static_cast<std::size_t>(bytes[3] - 'A')), input);
  return 4;
}

// A terminal that lacks the SGR form sends ESC [ M and three numbers, each as a byte that is 32 higher.
std::size_t TerminalKeyboard::old_mouse_report(std::string_view bytes, InputCollector& input) {
  if (bytes.size() < 6) return 0;
  const auto number = [bytes](std::size_t at) {
    return std::max(static_cast<unsigned char>(bytes[at]) - 32, 0);
  };
  constexpr int release = 3;  // It does not say of which button.
  constexpr int moved_or_wheel = 32 | 64;
  const int code = number(3);
  report_mouse({code, number(4), number(5)}, true, input);
  for (int button = 0; (code & (release | moved_or_wheel)) == release && button < release; ++button) {
    if (input.peek().mouse.is_down(static_cast<MouseButton>(button)))
      report_mouse({button, number(4), number(5)}, false, input);
  }
  return 6;
}

void TerminalKeyboard::sequence(std::string_view parameters, char final, InputCollector& input) {
  if (parameters.starts_with('<')) return report_mouse(numbers_in(parameters.substr(1)), final == 'M', input);
  if (parameters.empty() && (final == 'I' || final == 'O')) return input.focus(final == 'I');
  const std::array<int, 3> numbers = numbers_in(parameters);
  // Where others end in a tilde, rxvt ends in one of these for Shift, Control or both.
  const int rxvt_modifiers = final == '$' ? 1 : final == '^' ? 4 : final == '@' ? 5 : 0;
  const Key key = key_of_sequence(rxvt_modifiers != 0 ? '~' : final, numbers[0]);
  if (key == Key::unknown) return;
  const int modifiers = rxvt_modifiers | (final == 'Z' ? 1 : std::max(numbers[1] - 1, 0));
  if ((modifiers & 1) != 0) press(Key::left_shift, input);
  if ((modifiers & 2) != 0) press(Key::left_alt, input);
  if ((modifiers & 4) != 0) press(Key::left_control, input);
  press(key, input);
}

void TerminalKeyboard::character(char c, InputCollector& input) {
  c = c == '\n' ? '\r' : c == '\b' ? '\x7f' : c;
  if (c == '\0') return;
  if (const std::size_t plain = unshifted.find(c); plain != std::string_view::npos) {
    press(offset_key(Key::a, plain), input);
  } else if (const std::size_t with_shift = shifted.find(c); with_shift != std::string_view::npos) {
    press(Key::left_shift, input);
    press(offset_key(Key::a, with_shift), input);
  } else if (c <= 26) {
    press(Key::left_control, input);
    press(offset_key(Key::a, static_cast<std::size_t>(c - 1)), input);
  }
  if (c >= ' ' && c <= '~') input.text({&c, 1});
}

// A quick second tap cannot be told from auto-repeat. Each is a release and a press, so that no tap is
// lost, and the key is down on every step in between.
void TerminalKeyboard::press(Key key, InputCollector& input) {
  input.key(key, false);
  input.key(key, true);
  held_[key] = now_ns_;
}

}  // namespace steplog::detail
