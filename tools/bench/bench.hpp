#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <steplog/steplog.hpp>

#include "cli/files/temp_folder.hpp"

// Each benchmark's figure is the least of its repetitions, since whatever else the machine does only adds to
// it. They are shuffled among those of the others.
// Its time is one figure, and each of its counters is another, called BENCHMARK/COUNTER.
namespace bench {

using namespace steplog;
using namespace steplog::detail;
using namespace steplog::cli;
using Time = std::chrono::steady_clock;

using Body = void (*)(benchmark::State&);
/// For what takes microseconds.
bool quick(const char* name, Body body);
/// For what is run once in each repetition.
bool slow(const char* name, Body body, int repetitions = 5);

/// In a folder that lasts as long as the program.
Path scratch(std::string_view name);

/// Runs a shell command in that folder, with the built programs on its PATH. Throws unless it exits with
/// `code`. Returns the peak memory of its largest process, in MB.
double run_command(const std::string& command, int code = 0);

inline double ns_since(Time::time_point start) {
  return std::chrono::duration<double, std::nano>(Time::now() - start).count();
}

inline void require_match(const Result& result) {
  if (result.verdict != Verdict::match) throw std::runtime_error(result.message);
}

}  // namespace bench
