#pragma once

#include "cli/search/trials.hpp"

namespace steplog::cli {

/// A condition whose change gives the log's hash.
struct DecisionHit : Hit {
  enum class Kind {
    /// It goes the other way this one time.
    once,
    /// It goes the other way every time.
    negated,
    /// It goes the other way whenever its two sides are equal, as `<=` does beside `<`.
    at_equality,
    /// It always goes the same way, as if the test were not there.
    fixed,
    /// The constant that it compares with is 1 higher, or 1 lower.
    higher_limit,
    lower_limit,
  };

  Kind kind = Kind::once;
};

/// Turns the conditions that the traced steps have tested, one at a time. Those that seldom went the way that
/// they did, or seldom the other way, come first. The best hits come first in the result.
std::vector<DecisionHit> search_decisions(Trials& trials);

/// Returns the event whose signed overflow has decided a condition, or 0.
EventId overflow_behind(const Trace& trace, EventId decision);

}  // namespace steplog::cli
