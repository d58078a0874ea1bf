#pragma once

#include <map>

#include "steplog/input_collector.hpp"

namespace steplog::detail {

/// Turns the bytes that a terminal sends into keys, text, mouse events and changes of focus.
///
/// A terminal does not report that a key was released. So a key counts as down until it has not been repeated
/// for a while.
class TerminalKeyboard {
 public:
  static constexpr std::int64_t hold_ns = 150'000'000;
  /// How long an escape may be the start of a sequence, before it is the Escape key.
  static constexpr std::int64_t escape_ns = 40'000'000;

  /// Takes in new bytes. Call it on every frame, even with no bytes, so that keys are released in time. An
  /// escape sequence may be split between calls.
  void take(std::string_view bytes, std::int64_t now_ns, InputCollector& input);

 private:
  /// Each returns how many bytes it used, or 0 if it needs more.
  std::size_t one(std::string_view bytes, InputCollector& input);
  std::size_t escape(std::string_view bytes, InputCollector& input);
  std::size_t console_function_key(std::string_view bytes, InputCollector& input);
  static std::size_t old_mouse_report(std::string_view bytes, InputCollector& input);
  void sequence(std::string_view parameters, char final, InputCollector& input);
  void character(char c, InputCollector& input);
  void press(Key key, InputCollector& input);

  std::string pending_;
  std::int64_t now_ns_ = 0;
  std::int64_t last_bytes_ns_ = 0;
  std::map<Key, std::int64_t> held_;
};

}  // namespace steplog::detail
