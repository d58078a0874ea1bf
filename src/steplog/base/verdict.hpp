#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "steplog/base/error.hpp"

namespace steplog {

/// How a replay or a comparison came out. The numbers never change; new ones are added at the end.
enum class Verdict : std::uint8_t {
  match,
  diverged,
  start_differs,
  inputs_differ,
  length_differs,
  crashed,
  timed_out,
  exited_early,
  nondeterministic,
  damaged,
  wrong_game,
  error,
  incomplete,
};

/// The verdict as the command line prints it, such as "start-differs".
std::string_view to_string(Verdict verdict);

/// 0 for a match, 1 for a difference, 2 when nothing could be judged, 3 for a log with no end.
int exit_code(Verdict verdict);

namespace detail {

std::optional<Verdict> parse_verdict(std::string_view name);
Verdict verdict_for(Errc code);
/// In the order of exits 2, 1, 3, 0; `a` on a tie.
Verdict worse(Verdict a, Verdict b);

}  // namespace detail
}  // namespace steplog
