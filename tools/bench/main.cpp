// Runs the benchmarks, and prints the rows of docs/performance.md.

#include <fmt/format.h>

#include <cmath>

#include "bench.hpp"

namespace bench {
namespace {

class Figures : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      samples_[name].push_back(run.GetAdjustedRealTime());
      for (const auto& [counter, value] : run.counters)
        samples_[fmt::format("{}/{}", name, counter)].push_back(value);
    }
  }

  /// NaN for one that was not run.
  double operator[](const std::string& name) {
    const std::vector<double>& all = samples_[name];
    return all.empty() ? NAN : *std::min_element(all.begin(), all.end());
  }

 private:
  std::map<std::string, std::vector<double>> samples_;
};

std::string duration(double ns) {
  return ns < 1e3   ? fmt::format("{:.0f} ns", ns)
         : ns < 1e6 ? fmt::format("{:.3g} us", ns / 1e3)
         : ns < 1e9 ? fmt::format("{:.3g} ms", ns / 1e6)
                    : fmt::format("{:.3g} s", ns / 1e9);
}

void row(std::string_view work, double figure, std::string_view text) {
  if (!std::isnan(figure)) fmt::print("{:<52}{}\n", work, text);
}

void faster(std::string_view work, double ours, double theirs) {
  row(work, ours + theirs,
      fmt::format("{:.1f}x faster: {} against {}", theirs / ours, duration(ours), duration(theirs)));
}

void times(std::string_view work, double ours, double theirs) {
  row(work, ours + theirs,
      fmt::format("{:.2f}x the time: {} against {}", ours / theirs, duration(ours), duration(theirs)));
}

void amount(std::string_view work, double figure, std::string_view unit) {
  row(work, figure, fmt::format("{:.3g}{}", figure, unit));
}

void took(std::string_view work, double ns) { row(work, ns, duration(ns)); }

void tenfold(std::string_view work, double small, double large) {
  row(work, small + large,
      fmt::format("{}, and {:.1f}x that of a tenth the size", duration(large), large / small));
}

void print_state_rows(Figures& is) {
  for (const std::string kind : {"rts", "oop", "ecs", "emu", "opt"}) {
    const auto of = [&](const char* contender) { return is[fmt::format("states/{}/{}", kind, contender)]; };
    times(kind + ": a step, against a hand-written hash", of("default"), of("hand"));
    row("  with the state given to begin_step", of("watched"),
        fmt::format("{:.2f}x the time", of("watched") / of("hand")));
    row("  and a change between any two steps", of("noted"),
        fmt::format("{:.2f}x the time", of("noted") / of("hand")));
    for (const auto& [work, contender] :
         {std::pair("  with recent_steps", "remembered"), std::pair("  and a Peer", "peer"),
          std::pair("  with recent_steps and no log", "unrecorded")})
      row(work, of(contender), fmt::format("{:.2f}x the time", of(contender) / of("hand")));
    took("  explaining a desync", of("desync"));
    times("  at hash detail", of("hash"), of("hand"));
    times("  verifying", of("verify"), of("hand"));
    for (const char* other : {"msgpack", "cereal"})
      row(fmt::format("  {} and XXH3", other), of(other),
          fmt::format("{:.2f}x the time", of(other) / of("hand")));
  }
  for (const std::string kind : {"flat", "nested"}) {
    const std::string name = "states/c/" + kind;
    times("a " + kind + " C table, against its C++ twin", is[name + "/table"], is[name + "/twin"]);
    times("  at hash detail", is[name + "/table-hash"], is[name + "/twin-hash"]);
  }
  times("rts through the C visitor, against the hand hash", is["states/c/visitor/visitor"],
        is["states/c/visitor/hand"]);
  times("keyed entities, against a vector", is["states/pools/keyed"], is["states/pools/vector"]);
  times("EnTT pools, against a vector", is["states/pools/entt"], is["states/pools/vector"]);
  for (const auto& [work, contender] : {std::pair("a pointer in each entity, against none", "pointers"),
                                        std::pair("plain structs without Cereal, against with", "lean")}) {
    const double ns = is[fmt::format("states/vectors/{}", contender)];
    row(work, ns, fmt::format("{:.2f}x the time: {}", ns / is["states/vectors/vector"], duration(ns)));
  }
  for (const auto& [work, contender] : {std::pair("rts by common fields, against a plain replay", "same"),
                                        std::pair("  with a new member of the state", "lives"),
                                        std::pair("  with a new member of each unit", "mana"),
                                        std::pair("  with a member of each unit gone", "no-reload"),
                                        std::pair("  Cereal and XXH3", "cereal")}) {
    const double ns = is[fmt::format("states/layouts/{}", contender)];
    row(work, ns, fmt::format("{:.2f}x the time: {}", ns / is["states/layouts/plain"], duration(ns)));
  }
  times("4 MiB of bytes at -O0, against -O2", is["states/bytes/O0"], is["states/bytes/O2"]);
}

void print_rows(Figures& is) {
  print_state_rows(is);
  faster("record a step, closing included", is["record/ns"], is["record/cereal/ns"]);
  faster("  against its two writes alone", is["record/ns"], is["record/bare/ns"]);
  faster("  paced at 60 Hz, p99, against those", is["paced/p99"], is["paced/p99/bare"]);
  faster("  paced at 60 Hz, median, against those", is["paced/p50"], is["paced/p50/bare"]);
  took("  with a sync", is["record/synced/ns"]);
  faster("verify a step", is["verify/ns"], is["verify/cereal/ns"]);
  amount("an hour of arena: worst step, of a frame", is["hour/record/worst"] * 60 / 1e7, "%");
  took("  worst step of one run, as it was", is["hour/record/raw"]);
  took("  median step", is["hour/record/median"]);
  amount("  size", is["hour/record/MB"], " MB");
  took("  closing", is["hour/record/closing"]);
  faster("  verify", is["hour/verify"], is["hour/verify/cereal"]);
  faster("  verify, less the game's own update", is["hour/verify"] - is["hour/update/ns"],
         is["hour/verify/cereal"] - is["hour/update/ns"]);
  took("  seek to a random step", is["hour/seek"]);
  amount("Freedoom's demos, a step", is["freedoom/bytes"], " B");
  times("diff 10 million equal steps, against cmp", is["long/10M/diff"], is["long/10M/cmp"]);
  for (const std::string job : {"record", "verify", "diff", "seek"}) {
    tenfold(job + " in 10 million steps", is["long/1M/" + job], is["long/10M/" + job]);
    amount(fmt::format("  memory, where 10 thousand take {:.1f} MB", is["long/10k/" + job + "/MB"]),
           is["long/10M/" + job + "/MB"], " MB");
  }
  for (const std::string job : {"step", "keyframe", "closing", "restore"})
    tenfold("a 100 MB state: " + job, is["state/10MB/" + job], is["state/100MB/" + job]);
  tenfold(fmt::format("diff a million entities, in {:.0f} MB", is["entities/1M/MB"]), is["entities/100k"],
          is["entities/1M"]);
  row("triage a thousand logs, against verify", is["inbox/triage"],
      fmt::format("{:.2f}x the time: {}, and {} with --budget 0", is["inbox/triage"] / is["inbox/verify"],
                  duration(is["inbox/triage"]), duration(is["inbox/sort"])));
  took("compile Cereal's binary archive", is["compile/cereal"]);
  took("compile steplog.hpp", is["compile/steplog"]);
  took("compile a small game with steplog::run", is["compile/game"]);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  std::string shuffled = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> arguments{argv[0], shuffled.data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = argc + 1;
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
  bench::Figures figures;
  if (benchmark::RunSpecifiedBenchmarks(&figures) == 0) return 2;
  bench::print_rows(figures);
}
