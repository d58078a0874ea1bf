#include "cli/check/pinned_runner.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/system.hpp"

namespace steplog::cli {
namespace {

constexpr const char* probe_name = "steplog-probe.so";

void read_probe_report(const Path& path, PinnedRun& run) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> parts;
    std::istringstream fields(line);
    for (std::string part; std::getline(fields, part, '\t');) parts.push_back(part);
    if (line == "session") run.probed = true;
    if (line == "threads" || line == "cpus") run.uses_threads = true;
    if (line == "pass\t2") run.passes = 2;
    if (parts.size() < 4 || parts[0] != "site") continue;
    ProbedSite& site = run.sites.emplace_back(ProbedSite{parts[1], parts[2], parts[3], {}});
    for (std::size_t i = 4; i + 1 < parts.size(); i += 2) site.frames.push_back({parts[i], parts[i + 1]});
  }
}

}  // namespace

PinnedRunner::PinnedRunner(Game game) : game_(std::move(game)), runs_on_cpu_(usable_cores()) {
  // Found from the program itself, so that an installation can be moved.
  const Path library = own_program().parent_path().parent_path() / "lib" / "steplog" / probe_name;
  std::error_code error;
  // LD_PRELOAD cannot hold a space, and the installation's path may.
  if (std::filesystem::exists(library, error))
    std::filesystem::create_symlink(library, folder_ / probe_name, error);
  if (!std::filesystem::exists(folder_ / probe_name, error)) {
    probe_problem_ =
        fmt::format("it needs {}, which is built only on Linux with glibc, and was not found", probe_name);
  }
}

void PinnedRunner::pin(const Conditions& conditions, unsigned cpu, const Path& report, Launch& launch) const {
  launch.fixed_addresses = true;
  if (!conditions.all_cpus) launch.only_cpu = cpu;
  launch.environment["LC_ALL"] = "C";
  launch.environment["LD_BIND_NOW"] = "1";  // Binding a function at its first call writes all over the stack.
  for (const auto& [name, value] : conditions.environment) launch.environment[name] = value;
  if (!probe_problem_.empty()) return;
  launch.environment["LD_PRELOAD"] =
      fmt::format("{} {}", to_utf8(folder_ / probe_name), get_environment("LD_PRELOAD").value_or(""));
  launch.environment["STEPLOG_PROBE"] = "on=1" + conditions.probe;
  launch.environment["STEPLOG_PROBE_REPORT"] = to_utf8(report);
}

PinnedRun PinnedRunner::run(Request request, const Conditions& conditions) {
  std::unique_lock lock(mutex_);
  const auto idlest = std::min_element(runs_on_cpu_.begin(), runs_on_cpu_.end());
  ++*idlest;
  lock.unlock();

  if (conditions.adjust) conditions.adjust(request);
  const TempFolder scratch;
  const auto began = std::chrono::steady_clock::now();
  const auto prepare = [&](Launch& launch, const Exchange& /*exchange*/) {
    if (!conditions.plain)
      pin(conditions, static_cast<unsigned>(idlest - runs_on_cpu_.begin()), scratch / "report", launch);
  };
  PinnedRun run;
  static_cast<GameRun&>(run) =
      run_game({game_.command, conditions.timeout_seconds.value_or(game_.timeout_seconds)}, request,
               {.prepare = prepare});
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  read_probe_report(scratch / "report", run);

  lock.lock();
  --*idlest;
  return run;
}

}  // namespace steplog::cli
