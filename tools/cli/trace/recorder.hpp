#pragma once

#include "cli/machine/machine.hpp"
#include "cli/trace/trace.hpp"

namespace steplog::cli {

/// A trace is whole up to so many events, which take about 90 bytes each.
inline constexpr std::size_t max_whole_events = 6'000'000;

/// Runs a Machine until the game hands over the state before step `end`, and adds all that it does to an
/// empty trace. `thread` is the Machine's, and must be up to date. Returns how the game ended, if it did so
/// first. `before_each` is called before each instruction, unless it is empty. Throws TraceProblem if there
/// are too many.
Fate record(Machine& machine, const Tracee& thread, std::uint64_t end, Trace& trace,
            const std::function<void(Machine&)>& before_each);

}  // namespace steplog::cli
