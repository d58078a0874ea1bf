// This takes the place of all tracing where the command is built without it.

#include "cli/lines/tracing.hpp"

namespace steplog::cli {
namespace {

Traced without_tracing() { return {.obstacle = std::string(tracing_obstacle())}; }

}  // namespace

std::string_view tracing_obstacle() {
#if defined(__linux__) && defined(__x86_64__)
  return "this command was built without Zydis or libdw, which tracing a step needs";
#else
  return "a step can be traced only on Linux x86-64";
#endif
}

Traced compare_runs(const StepRun& /*own*/, const OtherRun& /*other*/) { return without_tracing(); }

Traced search_steps(const StepRun& /*run*/, const Oracle& /*oracle*/) { return without_tracing(); }

Traced find_writes_between_steps(const StepRun& /*run*/, const std::vector<Difference>& /*fields*/) {
  return without_tracing();
}

Traced find_float_mode_changes(const StepRun& /*run*/) { return without_tracing(); }

Traced ask_valgrind(ValgrindTool /*tool*/, const StepRun& /*run*/, const Oracle& /*oracle*/,
                    const std::vector<BlamedLine>& /*suspects*/) {
  return without_tracing();
}

}  // namespace steplog::cli
