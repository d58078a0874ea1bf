#include "steplog/base/verdict.hpp"

#include <array>

namespace steplog {
namespace {

struct Row {
  std::string_view name;
  int exit_code;
};

constexpr std::array<Row, 13> rows{{{"match", 0},
                                    {"diverged", 1},
                                    {"start-differs", 1},
                                    {"inputs-differ", 1},
                                    {"length-differs", 1},
                                    {"crashed", 1},
                                    {"timed-out", 1},
                                    {"exited-early", 1},
                                    {"nondeterministic", 1},
                                    {"damaged", 2},
                                    {"wrong-game", 2},
                                    {"error", 2},
                                    {"incomplete", 3}}};

// A game built with a newer steplog may report a verdict that this one lacks.
const Row& row_of(Verdict verdict) {
  const auto number = static_cast<std::size_t>(verdict);
  return rows[number < rows.size() ? number : static_cast<std::size_t>(Verdict::error)];
}

}  // namespace

std::string_view to_string(Verdict verdict) { return row_of(verdict).name; }
int exit_code(Verdict verdict) { return row_of(verdict).exit_code; }

namespace detail {

std::optional<Verdict> parse_verdict(std::string_view name) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].name == name) return static_cast<Verdict>(i);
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

Verdict worse(Verdict a, Verdict b) {
  const auto rank = [](Verdict verdict) {
    constexpr std::array<int, 4> by_exit_code{0, 2, 3, 1};
    return by_exit_code[static_cast<std::size_t>(exit_code(verdict))];
  };
  return rank(b) > rank(a) ? b : a;
}

}  // namespace detail
}  // namespace steplog
