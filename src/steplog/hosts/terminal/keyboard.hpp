#pragma once

#include <map>

#include "steplog/input/collector.hpp"

namespace steplog::detail {

/// Turns what a terminal sends into keys, text, mouse and focus.
///
/// A terminal tells of no releases, so a key counts as down until it has not come again for a while.
class TerminalKeyboard {
 public:
  static constexpr std::int64_t hold_ns = 150'000'000;
  /// How long an escape may be the start of a sequence, before it is the Escape key.
  static constexpr std::int64_t escape_ns = 40'000'000;

  /// Call it on every cycle, with no bytes too. A sequence may be split between calls.
  void take(std::string_view bytes, std::int64_t now_ns, InputCollector& input);

 private:
  /// Each returns how many bytes it used, or 0 if it needs more.
  std::size_t one(std::string_view bytes, InputCollector& input);
  std::size_t escape(std::string_view bytes, InputCollector& input);
  void sequence(std::string_view parameters, char final, InputCollector& input);
  void character(char c, InputCollector& input);
  void press(Key key, InputCollector& input);

  std::string pending_;
  std::int64_t now_ns_ = 0;
  std::int64_t last_bytes_ns_ = 0;
  std::map<Key, std::int64_t> held_;
};

}  // namespace steplog::detail
