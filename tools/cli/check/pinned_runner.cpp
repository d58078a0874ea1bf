#include "cli/check/pinned_runner.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/system.hpp"

namespace steplog::cli {
namespace {

constexpr const char* probe_name = "steplog-probe.so";

void take_use(const std::vector<std::string>& parts, PinnedRun& run) {
  if (parts.size() != 2) return;
  if (parts[0] == "file") run.files.push_back(parts[1]);
  if (parts[0] == "written") run.written_files.push_back(parts[1]);
  if (parts[0] == "folder") run.folders.push_back(parts[1]);
  if (parts[0] == "variable") run.variables.push_back(parts[1]);
}

void read_probe_report(const Path& path, PinnedRun& run) {
  bool game_has_ended = false;
  for (const std::vector<std::string>& parts : read_rows(path)) {
    const std::string line = fmt::format("{}", fmt::join(parts, "\t"));
    // A launcher uses files too, before the game and after it.
    if (line == "program" && !run.probed) run.files = run.folders = run.variables = {};
    game_has_ended = game_has_ended || (line == "program" && run.probed);
    if (!game_has_ended) take_use(parts, run);
    if (line == "session") run.probed = true;
    if (line == "hidden heap") run.hides_heap = true;
    if (line == "hooks") run.uses_hooks = true;
    // A launcher has a main too, but the game's is the last before its Session.
    if (line.starts_with("stack\t") && !run.probed) run.stack_address = parts.back();
    if (line == "threads" || line == "cpus") run.uses_threads = true;
    if (line == "pass\t2") run.passes = 2;
    if (parts.size() >= 4 && parts[0] == "script site")
      run.sites.push_back({parts[1], parts[2], parts[3], {}, script_frames(std::span(parts).subspan(4))});
    if (parts.size() < 4 || parts[0] != "site") continue;
    ProbedSite& site = run.sites.emplace_back(ProbedSite{parts[1], parts[2], parts[3], {}});
    for (std::size_t i = 4; i + 1 < parts.size(); i += 2)
      site.frames.push_back({parts[i], std::strtoull(parts[i + 1].c_str(), nullptr, 16)});
  }
}

// The environment lies at the top of the stack. If its size changed with the conditions, every experiment
// would move the stack too. So variables are added until those that steplog sets have always the same number
// and the same bytes.
void pad_environment(std::size_t stack_shift, Launch& launch) {
  constexpr std::ptrdiff_t padded_count = 40;
  constexpr std::ptrdiff_t padded_bytes = 16384;
  std::ptrdiff_t count = 0;
  std::ptrdiff_t bytes = 0;
  for (const auto& [name, value] : launch.environment) {
    const char* before = std::getenv(name.c_str());
    count += (value ? 1 : 0) - (before != nullptr ? 1 : 0);
    bytes += value ? std::ssize(name) + std::ssize(*value) + 2 : 0;
    bytes -= before != nullptr ? std::ssize(name) + std::ssize(std::string_view(before)) + 2 : 0;
  }
  for (; count < padded_count; ++count) {
    const std::string name = fmt::format("STEPLOG_PAD{}", count + padded_count);
    bytes += std::ssize(name) + 2;
    const auto rest = static_cast<std::size_t>(std::max<std::ptrdiff_t>(padded_bytes - bytes, 0));
    launch.environment[name] = std::string(count + 1 == padded_count ? rest + stack_shift : 0, 'x');
  }
}

}  // namespace

std::vector<std::vector<std::string>> read_rows(const Path& path) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string>& parts = rows.emplace_back();
    std::istringstream fields(line);
    for (std::string part; std::getline(fields, part, '\t');) parts.push_back(part);
  }
  return rows;
}

void Conditions::add(const Conditions& more) {
  probe += more.probe;
  for (const auto& [variable, value] : more.environment) environment[variable] = value;
  all_cpus = all_cpus || more.all_cpus;
  stack_shift += more.stack_shift;
  random_addresses = random_addresses || more.random_addresses;
  if (!more.adjust) return;
  adjust = [first = adjust, second = more.adjust](Request& request) {
    if (first) first(request);
    second(request);
  };
}

PinnedRunner::PinnedRunner(Game game) : game_(std::move(game)), runs_on_cpu_(cpu_count()) {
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
  launch.fixed_addresses = !conditions.random_addresses;
  if (!conditions.all_cpus) launch.only_cpu = cpu;
  launch.environment["LC_ALL"] = "C";
  launch.environment[hash_seed_variable] = "0";
  launch.environment["LD_BIND_NOW"] = "1";  // Binding a function at its first call writes all over the stack.
  for (const auto& [name, value] : conditions.environment) launch.environment[name] = value;
  if (probe_problem_.empty()) {
    launch.environment["LD_PRELOAD"] =
        fmt::format("{} {}", to_utf8(folder_ / probe_name), get_environment("LD_PRELOAD").value_or(""));
    launch.environment["STEPLOG_PROBE"] =
        fmt::format("heap={:d},cycles={:d}{}", heap_problem_.empty(), pins_cycles_, conditions.probe);
    launch.environment["STEPLOG_PROBE_REPORT"] = to_utf8(report);
  }
  pad_environment(conditions.stack_shift, launch);
}

StepRun PinnedRunner::step_run(Request request, const Conditions& conditions) const {
  if (conditions.adjust) conditions.adjust(request);
  const auto prepare = [this, conditions](Launch& launch) {
    if (!conditions.plain) pin(conditions, 0, folder_ / "traced-report", launch);
  };
  return {game_, std::move(request), prepare, conditions.probe.find("passes=2") != std::string::npos};
}

PinnedRun PinnedRunner::run(Request request, const Conditions& conditions) {
  std::unique_lock lock(mutex_);
  const auto idlest = std::min_element(runs_on_cpu_.begin(), runs_on_cpu_.end());
  ++*idlest;
  lock.unlock();

  request.skip_files = true;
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
