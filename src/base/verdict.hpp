#pragma once

#include <optional>
#include <string_view>

#include "steplog/error.hpp"
#include "steplog/result.hpp"

namespace steplog::detail {

/// The four classes of verdict, from best to worst. Each has an exit code of its own.
enum class Severity {
  passed,
  incomplete,  ///< All that was there matched, but the log was cut short.
  failed,      ///< The game differed, crashed, hung or quit.
  unjudged,    ///< Nothing can be said about the game, because the log or the set-up is at fault.
};

Severity severity_of(Verdict verdict);
inline bool is_failure(Verdict verdict) { return severity_of(verdict) == Severity::failed; }
inline bool is_unjudged(Verdict verdict) { return severity_of(verdict) == Severity::unjudged; }
/// Whether every step that was compared matched, whether or not the log has an end.
inline bool steps_matched(Verdict verdict) { return severity_of(verdict) <= Severity::incomplete; }
inline bool is_worse(Verdict a, Verdict b) { return severity_of(a) > severity_of(b); }
/// Returns the more severe of the two, or `a` if they are equally severe.
inline Verdict worse(Verdict a, Verdict b) { return is_worse(b, a) ? b : a; }

/// The inverse of `to_string`.
std::optional<Verdict> parse_verdict(std::string_view name);
/// Returns the verdict of a run that ended with this error.
Verdict verdict_for(Errc code);

}  // namespace steplog::detail
