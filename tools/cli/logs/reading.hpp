#pragma once

#include "cli/system/common.hpp"
#include "log/reader.hpp"

// What the verbs that read through a log have in common.
namespace steplog::cli {

/// Seeking to this step goes to the end of any log.
inline constexpr std::uint64_t all_steps = ~std::uint64_t{0};

/// Reads the next entry as `log.next` does. Now and then it reports progress, and throws if the user has
/// interrupted.
bool next_entry(LogReader& log, Entry& into, const OnProgress& on_progress);

/// Throws `Errc::damaged` or `Errc::io` if that is why the log gave no more steps.
void throw_if_damaged(const LogReader& log);
/// Throws for a step that the log was found not to hold. The message says which steps it does hold.
[[noreturn]] void throw_no_such_step(LogReader& log, std::uint64_t index);

/// Returns the first step from `index` on that has a hash.
std::optional<std::uint64_t> next_hashed_step(LogReader& log, std::uint64_t index);
/// Returns the step that a log ends inside of, as that of a crash does.
std::optional<std::uint64_t> fatal_step_of(LogReader& log);

/// Returns "steps 3 to 9" for the steps from 3 up to 10, or "no steps".
std::string steps_between(std::uint64_t first, std::uint64_t end);
/// Returns how many steps a `dropped` note stands for.
std::uint64_t dropped_count(const Note& note);

}  // namespace steplog::cli
