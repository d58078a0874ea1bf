#include "cli/lines/explained_hits.hpp"

#include <algorithm>
#include <utility>

#include "cli/lines/one_build.hpp"
#include "cli/lines/open_results.hpp"
#include "cli/lines/reads.hpp"
#include "cli/lines/setters.hpp"
#include "cli/search/call_results.hpp"
#include "cli/search/decisions.hpp"
#include "cli/search/fused_floats.hpp"
#include "cli/search/value_search.hpp"

namespace steplog::cli {
namespace {

// A search that finds nothing takes all of this. A small game's step has some 50,000 events, and Doom's
// 500,000.
double usual_seconds_for(const TracedStep& step, const Oracle& oracle) {
  const double seconds = std::min(5 + static_cast<double>(step.trace().end()) / 20'000, 30.0);
  return oracle.blames_build ? seconds / 2 + 2 : seconds;
}

/// Where the steps go another way with a change. The stacks may be empty.
struct Effects {
  BlamedLine deciding{};
  BlamedLine lone{};
  /// The stack of a write to the state between two steps that only one of the runs makes.
  std::optional<std::vector<SourceLine>> write{};
  bool is_replays_write = false;
};

class Explainer {
 public:
  Explainer(TracedStep& step, const Oracle& oracle)
      : step_(step),
        trace_(step.trace()),
        oracle_(oracle),
        trials_(step, oracle.last_end, oracle.seconds.value_or(usual_seconds_for(step, oracle)),
                usual_seconds_for(step, oracle)),
        slice_(trace_.slice(step.observed().writes_to(oracle.fields))) {}

  Traced run() {
    if (!step_.why_not_repeatable().empty()) {
      traced_.obstacle = step_.why_not_repeatable() + ", so no change to it could be tried";
    } else if (step_.run().begins_early || !try_build_choices()) {
      try_values_and_decisions();
    }
    traced_.has_searched = trials_.count() != 0;
    if (traced_.reproduces_log) return std::move(traced_);
    // What the log says of the player's libraries is a better lead than a variable that merely matters.
    std::vector<BlamedLine> hinted =
        traced_.culprit == Culprit::unknown ? std::exchange(traced_.lines, {}) : std::vector<BlamedLine>();
    const OtherLibraries others{oracle_.has_other_library || oracle_.has_other_compiler,
                                oracle_.has_other_math};
    for (BlamedLine& line : open_results(trace_, slice_, others)) add_line(traced_.lines, std::move(line));
    for (BlamedLine& line : hinted) add_line(traced_.lines, std::move(line));
    if (traced_.obstacle.empty()) {
      traced_.obstacle =
          fmt::format("none of {} to {} gave the log's hash{}", counted(trials_.count(), "change"),
                      step_.run().subject(), trials_.was_cut_short() ? ", and there were more to try" : "");
    }
    return std::move(traced_);
  }

 private:
  [[nodiscard]] std::string result_of(const Hold& hold) const {
    if (hold.steps == 0) return "it gives the log's hash";
    if (oracle_.is_whole_log && step_.run().end + hold.steps >= oracle_.last_end)
      return "the rest of the log matches";
    return fmt::format("it gives the log's hash, and so {} the next {}", hold.steps == 1 ? "does" : "do",
                       hold.steps == 1 ? "step" : counted(hold.steps, "step"));
  }

  void take_hit(const Hold& hold) {
    if (!std::exchange(traced_.reproduces_log, true)) traced_.is_convincing = hold.is_convincing();
  }

  // `change` completes "with ...".
  void blame_build(const Hit& hit, const std::string& what_it_does, const std::string& change) {
    traced_.culprit = Culprit::build;
    traced_.summary = fmt::format("{} {}", step_.run().subject(), what_it_does);
    traced_.proof = fmt::format("with {}, {}", change, result_of(hit.hold));
    take_hit(hit.hold);
    std::vector<SourceLine> stack = trace_.lines_of(hit.event);
    stack.erase(stack.begin(),
                stack.begin() + static_cast<std::ptrdiff_t>(std::min(hit.inner_lines, stack.size())));
    add_line(traced_.lines,
             {"at", std::move(stack), fmt::format("{}; {}", what_it_does, traced_.proof), true});
  }

  // One last bit may come out right by chance, so these are tried only where the log says that the builds
  // differ so.
  bool try_build_choices() {
    if (const std::optional<FusionHit> hit =
            oracle_.has_other_fusing ? search_fused_floats(trials_, slice_) : std::nullopt) {
      blame_build(*hit,
                  hit->fuses ? "has a multiplication and an addition that the player's build fuses into one"
                             : "has a fused multiply-add that the player's build does not fuse",
                  hit->fuses ? "the result rounded once" : "the product rounded first");
    } else if (const std::optional<Hit> order =
                   oracle_.has_other_compiler ? search_call_orders(trials_, slice_) : std::nullopt) {
      blame_build(*order, "makes calls in one statement, in an order that the compiler chooses",
                  "those calls in the opposite order");
    } else if (const std::optional<Hit> result =
                   oracle_.has_other_math ? search_math_results(trials_, slice_) : std::nullopt) {
      blame_build(*result, "calls libm, which is another for the player",
                  "the last bit of that result changed");
    }
    return traced_.reproduces_log;
  }

  void try_values_and_decisions() {
    const std::vector<Influence> influences =
        search_outside_values(trials_, oracle_.fields, slice_, oracle_.blames_build);
    if (!influences.empty() && influences[0].hit && influences[0].hit->hold.is_convincing())
      return blame_values(influences);
    const std::vector<DecisionHit> decisions = search_decisions(trials_);
    // A variable says more than the condition that tests it, unless the log bears it out for fewer steps.
    const auto says_more = [&decisions](const std::vector<Influence>& values) {
      if (values.empty() || !values[0].hit) return false;
      const Hold& hold = values[0].hit->hold;
      return decisions.empty() || decisions[0].hold.steps <= (hold.is_fleeting ? 0 : hold.steps);
    };
    if (says_more(influences)) return blame_values(influences);
    if (!decisions.empty() && !oracle_.blames_build) {
      if (const std::vector<Influence> behind = search_values_behind(trials_, decisions[0].event);
          says_more(behind))
        return blame_values(behind);
    }
    for (const DecisionHit& decision : decisions) {
      if (!decisions[0].hold.beats(decision.hold)) blame_decision(decision);
    }
    hint_at(influences);
  }

  DescribedRead described(const OutsideValue& value) {
    return {step_, value.reader, value.input, value.memory, value.is_float};
  }

  [[nodiscard]] std::string proof_of(const Influence& influence, const DescribedRead& read) const {
    const Hold& hold = influence.hit->hold;
    return fmt::format("with {} in place of {}{}, {}", read.describe(influence.hit_bits),
                       read.describe(influence.value.bits),
                       hold.changes == 0 ? ""
                                         : fmt::format(", and {} between the two later on",
                                                       counted(hold.changes, "switch", "switches")),
                       result_of(hold));
  }

  void blame_values(const std::vector<Influence>& influences) {
    const Influence& best = influences[0];
    DescribedRead read = described(best.value);
    read.find_last_write();
    traced_.culprit = read.culprit();
    traced_.summary = fmt::format("{} {}", step_.run().subject(), read.what_it_does());
    traced_.proof = proof_of(best, read);
    take_hit(best.hit->hold);
    const Effects effects = effects_of(*best.hit);
    if (effects.write) blame_write_between_steps(effects, read);
    add_line(traced_.lines, read.read_line("; " + traced_.proof, true));
    add_origins(read, true);
    add_line(traced_.lines, effects.deciding);
    add_line(traced_.lines, effects.lone);
    if (const std::vector<SourceLine> setter = read.origin_line(true).stack; !setter.empty())
      traced_.setter = setter[0].function;
    for (const Influence& other : std::span(influences).subspan(1)) {
      if (!other.hit || best.hit->hold.beats(other.hit->hold) || traced_.hints.size() == 3) break;
      const DescribedRead alike = described(other.value);
      traced_.hints.push_back(fmt::format("{} does as well: {}", alike.name(), proof_of(other, alike)));
    }
  }

  Effects effects_of(const Hit& hit) {
    if (!trace_.is_whole) return {};
    const Observed changed = trials_.observe(hit.alteration);
    if (!changed.trace.is_whole) return {};
    const Parting parting = find_parting(step_, changed, false);
    const std::array traces{&trace_, &changed.trace};
    Effects effects{deciding_line(parting, trace_, "the changed run"),
                    lone_line(parting, traces, {"the replay", "the changed run"})};
    if (const Parting::OnSide write = lone_write_between_steps(step_.observed(), changed); write.event != 0) {
      effects.write = traces[write.side]->lines_of(write.event);
      effects.is_replays_write = write.side == 0;
    }
    return effects;
  }

  // A variable that decides such a write mostly just tells live play from a replay. So the write is blamed
  // first.
  void blame_write_between_steps(const Effects& effects, const DescribedRead& read) {
    traced_.culprit = Culprit::write_between_steps;
    traced_.summary =
        fmt::format("what the game writes to its state between two steps depends on {}", read.name());
    const std::string evidence =
        fmt::format("changes the state between two steps, but {} with another value in {}; {}",
                    effects.is_replays_write ? "not" : "only", read.name(), traced_.proof);
    add_line(traced_.lines, {"written at", *effects.write, evidence, true});
    add_line(traced_.lines, effects.deciding);
  }

  // The line that set it for the player may be one that a replay never runs.
  void add_origins(const DescribedRead& read, bool is_confirmed) {
    if (read.culprit() == Culprit::unset_memory) add_line(traced_.lines, read.declaration_line(is_confirmed));
    const BlamedLine last = read.origin_line(is_confirmed);
    std::optional<BlamedLine> other;
    if (read.culprit() == Culprit::outside_value && read.variable() &&
        (last.stack.empty() || gives_first_value(last.stack[0], *read.variable())))
      other =
          possible_setter(*read.variable(), read.reading_code(), trace_.map(), step_.beginning().thread());
    add_line(traced_.lines, other.value_or(last));
    const bool is_global = !trace_.map().locate(read.memory().address).module.empty();
    if (!is_confirmed || !is_global || other || read.last_write() || step_.run().is_far) return;
    traced_.is_convincing = false;
    traced_.hints.push_back(fmt::format(
        "no line was seen to set {}, so the player's build may begin with another value", read.name()));
  }

  void blame_decision(const DecisionHit& hit) {
    constexpr std::array changes{"going the other way here",
                                 "going the other way every time",
                                 "going the other way whenever its two sides are equal",
                                 "always going the other way, as if it were not there",
                                 "testing a limit that is 1 higher",
                                 "testing a limit that is 1 lower"};
    const std::string proof = fmt::format("this condition {}", changes[static_cast<std::size_t>(hit.kind)]);
    const EventId overflow = overflow_behind(trace_, hit.event);
    const bool is_only_compared = overflow != 0 && trace_.instruction_of(overflow).name == "cmp";
    if (overflow != 0 && !traced_.reproduces_log &&
        (oracle_.has_other_compiler || (oracle_.has_other_optimization && !is_only_compared))) {
      return blame_build(
          hit,
          is_only_compared
              ? "compares two numbers whose difference overflows, which a compiler may assume that it does "
                "not"
              : "tests a signed result that has overflowed, which a compiler may assume that it does not",
          proof);
    }
    const bool is_first = !traced_.reproduces_log;
    take_hit(hit.hold);
    add_line(traced_.lines, {"decided at", trace_.lines_of(hit.event),
                             fmt::format("with {}, {}", proof, result_of(hit.hold)), true});
    if (is_first && hit.kind == DecisionHit::Kind::once) lone_ = effects_of(hit).lone;
  }

  // An unset value that bears on the fields is a bug, whatever the player's was. Where the fields depend on
  // many values, as on a whole map, the line of any one says nothing.
  void hint_at(std::vector<Influence> influences) {
    constexpr std::size_t most_named = 4;
    add_line(traced_.lines, lone_);
    std::stable_partition(influences.begin(), influences.end(),
                          [](const Influence& each) { return !each.value.is_lasting(); });
    std::vector<std::string> names;
    for (const Influence& influence : std::span(influences).first(std::min(influences.size(), most_named))) {
      DescribedRead read = described(influence.value);
      const bool is_first = names.empty();
      if (is_first && !traced_.reproduces_log) read.find_last_write();
      if (std::find(names.begin(), names.end(), read.name()) == names.end()) names.push_back(read.name());
      const bool is_bug = read.culprit() != Culprit::outside_value;
      if (traced_.reproduces_log || (!is_bug && influences.size() > most_named)) continue;
      add_line(traced_.lines,
               read.read_line(
                   "; the fields that differ depend on it, but no value that was tried gave the log's hash",
                   false));
      if (is_first) add_origins(read, false);
      if (!is_bug || traced_.culprit != Culprit::unknown) continue;
      traced_.culprit = read.culprit();
      traced_.summary = fmt::format("{} {}", step_.run().subject(), read.what_it_does());
      traced_.proof = "the fields that differ depend on it";
    }
    if (influences.size() > most_named)
      names.push_back(fmt::format("and {} more", influences.size() - most_named));
    if (!names.empty() && traced_.culprit == Culprit::unknown && !traced_.is_convincing)
      traced_.hints.push_back(fmt::format("the fields that differ depend on what is not in the state: {}",
                                          fmt::join(names, ", ")));
  }

  TracedStep& step_;
  const Trace& trace_;
  const Oracle& oracle_;
  Trials trials_;
  const std::vector<Lanes> slice_;
  Traced traced_;
  /// The line that the best of the turned conditions has led to, or away from.
  BlamedLine lone_;
};

}  // namespace

Traced search_and_explain(TracedStep& step, const Oracle& oracle) { return Explainer(step, oracle).run(); }

}  // namespace steplog::cli
