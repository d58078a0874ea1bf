#include "base/verdict.hpp"

#include <array>

namespace steplog {
namespace {

using detail::Severity;

struct Row {
  std::string_view name;
  Severity severity;
};

constexpr std::array<Row, 13> verdict_rows{{{"match", Severity::passed},
                                            {"diverged", Severity::failed},
                                            {"start-differs", Severity::failed},
                                            {"inputs-differ", Severity::failed},
                                            {"length-differs", Severity::failed},
                                            {"crashed", Severity::failed},
                                            {"timed-out", Severity::failed},
                                            {"exited-early", Severity::failed},
                                            {"nondeterministic", Severity::failed},
                                            {"damaged", Severity::unjudged},
                                            {"wrong-game", Severity::unjudged},
                                            {"error", Severity::unjudged},
                                            {"incomplete", Severity::incomplete}}};

// A game built with a newer steplog may report a verdict that this one lacks.
const Row& row_of(Verdict verdict) {
  const auto number = static_cast<std::size_t>(verdict);
  return verdict_rows[number < verdict_rows.size() ? number : static_cast<std::size_t>(Verdict::error)];
}

}  // namespace

std::string_view to_string(Verdict verdict) { return row_of(verdict).name; }
int exit_code(Verdict verdict) {
  constexpr std::array by_severity{0, 3, 1, 2};
  return by_severity[static_cast<std::size_t>(row_of(verdict).severity)];
}

namespace detail {

std::optional<Verdict> parse_verdict(std::string_view name) {
  for (std::size_t i = 0; i < verdict_rows.size(); ++i) {
    if (verdict_rows[i].name == name) return static_cast<Verdict>(i);
  }
  return std::nullopt;
}

Verdict verdict_for(Errc code) {
  switch (code) {
    case Errc::damaged: return Verdict::damaged;
    case Errc::incomplete: return Verdict::incomplete;
    case Errc::wrong_game: return Verdict::wrong_game;
    case Errc::stalled: return Verdict::timed_out;
    default: return Verdict::error;
  }
}

Severity severity_of(Verdict verdict) { return row_of(verdict).severity; }

}  // namespace detail
}  // namespace steplog
