#include "cli/search/value_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/search/guesses.hpp"

namespace steplog::cli {
namespace {

/// A number of the state whose value for the player is known.
struct Target {
  Region memory;
  bool is_float;
  double expected;
  double actual;
};

std::vector<Target> targets_among(const Observed& observed, std::span<const Difference> fields) {
  constexpr std::size_t most_targets = 3;
  std::vector<Target> targets;
  for (const Difference& field : fields) {
    const StatePlaces::Number* number =
        observed.state && field.change == Change::value ? observed.state->number_at(field.path) : nullptr;
    if (number == nullptr || field.expected.data.size() != number->region.size ||
        targets.size() == most_targets)
      continue;
    const bool is_float = number->field.tag() == Tag::f32 || number->field.tag() == Tag::f64;
    const auto real = [&](std::uint64_t bits) {
      return RawNumber{bits, number->region.size, is_float}.real();
    };
    for (const Region& memory : observed.memory_of({&number, 1}))
      targets.push_back(
          {memory, is_float, real(Tree(field.expected).root().bits()), real(number->field.bits())});
  }
  return targets;
}

// Tries values in the place of one outside value, each of them once, and keeps the hit that holds the
// longest.
class ValueTrials {
 public:
  ValueTrials(Trials& trials, const OutsideValue& value)
      : trials_(trials),
        found_{value},
        own_{value.bits, value.memory.size, value.is_float},
        tried_{value.bits} {}

  [[nodiscard]] const Influence& found() const { return found_; }
  [[nodiscard]] bool is_settled() const { return found_.hit && found_.hit->hold.is_to_end; }

  bool has_influence() {
    std::vector<std::uint64_t> probes = probing_values(own_);
    if (probes.size() > 1)
      probes.insert(probes.begin() + 1, value().turning_values.begin(), value().turning_values.end());
    for (const std::uint64_t bits : probes) {
      const std::optional<StepResult> result = run(bits);
      if (!result || !trials_.bears_on_failure(*result)) continue;
      if (is_in_state()) return false;
      if (result->matches_log) take_hit(bits);
      return true;
    }
    return false;
  }

  void try_values(const std::vector<std::uint64_t>& values) {
    for (auto bits = values.begin(); bits != values.end() && !is_settled() && trials_.may_go_on(); ++bits) {
      if (const std::optional<StepResult> result = run(*bits); result && result->matches_log) take_hit(*bits);
    }
  }

  // Follows the line through the last two results to the value that would give the player's number.
  void aim_at(const Target& target) {
    double last = own_.real();
    double last_result = target.actual;
    double next = last + (own_.is_float ? std::abs(last) / 16 + 0.01 : 1);
    try_values({own_.nearest_to(last + target.expected - target.actual), own_.nearest_to(target.expected)});
    for (int round = 0; round < 16 && !is_settled() && trials_.may_go_on(); ++round) {
      const RawNumber tried{own_.nearest_to(next), own_.size, own_.is_float};
      RawNumber result{0, target.memory.size, target.is_float};
      const auto look = [&](const Tracee& game) {
        game.read(target.memory.address, &result.bits, result.size);
      };
      if (trials_.run(alteration_for(tried.bits), look).fate != Fate::alive ||
          (round != 0 && tried.real() == last))
        break;
      // A result that has not moved has been rounded, so the next try goes further.
      next = result.real() == last_result
                 ? last + (tried.real() - last) * -8
                 : tried.real() + (target.expected - result.real()) * (tried.real() - last) /
                                      (result.real() - last_result);
      if (result.real() == last_result) continue;
      last = tried.real();
      last_result = result.real();
    }
    const RawNumber closest{own_.nearest_to(last), own_.size, own_.is_float};
    for (int digits = -2; digits <= 5; ++digits) {
      const double scale = std::pow(10.0, digits);
      try_values({own_.nearest_to(std::round(last * scale) / scale)});
    }
    try_values(neighbors_of(closest, 4));
  }

  // Several values may give one step's hash, and only later steps tell which the player had.
  void improve_hit() {
    if (found_.hit)
      try_values(neighbors_of({found_.hit_bits, own_.size, own_.is_float},
                              own_.size == 1 && own_.bits <= 1 ? 0 : 24));
  }

  // Of the values that hold equally far, a round one is the likeliest to be what a person has chosen.
  void round_hit() {
    const RawNumber hit{found_.hit_bits, own_.size, own_.is_float};
    if (own_.size == 1 || (!own_.is_float && std::abs(hit.real()) < 10)) return;
    for (const double unit : {100.0, 10.0, 1.0, 0.1, 0.01}) {
      for (const double rounded :
           {std::floor(hit.real() / unit) * unit, std::ceil(hit.real() / unit) * unit}) {
        const std::uint64_t bits = own_.nearest_to(rounded);
        if (!found_.hit || found_.hit->hold.changes != 0 || bits == hit.bits) return;
        if (!trials_.run(alteration_for(bits)).matches_log ||
            found_.hit->hold.beats(trials_.play_on(alteration_for(bits))))
          continue;
        found_.hit->alteration = alteration_for(found_.hit_bits = bits);
        return;
      }
    }
  }

  void try_likely_values(std::size_t most) {
    std::vector<std::uint64_t> values = value().turning_values;
    for (const std::uint64_t bits : likely_values(own_)) values.push_back(bits);
    values.resize(std::min(values.size(), most));
    try_values(values);
  }

  // The player may have opened and closed a menu, or changed a setting, while the recording went on.
  void let_it_switch() {
    if (!found_.hit || is_settled() || !value().is_lasting()) return;
    found_.hit->hold =
        trials_.play_on(found_.hit->alteration, Switch{value().memory, {found_.hit_bits, own_.bits}});
  }

  // The game does not tell the address of every number of its state. Such a number changes the hash even if
  // it is changed only after the steps.
  bool is_in_state() {
    if (!value().is_lasting()) return false;
    const Region memory = value().memory;
    const StepResult result = trials_.run({}, [&memory](const Tracee& game) {
      game.overwrite(memory.address, game.number_at(memory.address, 1).value_or(0) ^ 1U, 1);
    });
    return result.hash != trials_.step().observed().result.hash ||
           is_copied_into_state(trials_.step(), value());
  }

 private:
  static std::vector<std::uint64_t> neighbors_of(const RawNumber& number, std::int64_t reach) {
    std::vector<std::uint64_t> values{number.bits};
    for (std::int64_t i = 1; i <= reach; ++i)
      values.insert(values.end(), {number.moved_by(-i), number.moved_by(i)});
    return values;
  }

  [[nodiscard]] const OutsideValue& value() const { return found_.value; }
  [[nodiscard]] Alteration alteration_for(std::uint64_t bits) const {
    return storing(value().is_lasting() ? 0 : value().reader, value().memory, bits);
  }

  std::optional<StepResult> run(std::uint64_t bits) {
    return tried_.insert(lowest_bytes(bits, own_.size)).second
               ? std::optional(trials_.run(alteration_for(bits)))
               : std::nullopt;
  }

  void take_hit(std::uint64_t bits) {
    constexpr int most_played_on = 64;
    if (++hits_ > most_played_on) return;
    Hit hit{alteration_for(bits), trials_.play_on(alteration_for(bits)), value().reader};
    if (found_.hit && !hit.hold.beats(found_.hit->hold)) return;
    found_.hit = std::move(hit);
    found_.hit_bits = lowest_bytes(bits, own_.size);
  }

  Trials& trials_;
  Influence found_;
  RawNumber own_;
  std::set<std::uint64_t> tried_;
  int hits_ = 0;
};

std::vector<Influence> best_first(std::vector<ValueTrials>& all) {
  std::vector<Influence> found;
  found.reserve(all.size());
  for (ValueTrials& one : all) {
    if (one.is_settled()) one.round_hit();
    found.push_back(one.found());
  }
  std::stable_sort(found.begin(), found.end(), [](const Influence& a, const Influence& b) {
    return a.hit && (!b.hit || a.hit->hold.beats(b.hit->hold));
  });
  return found;
}

}  // namespace

std::vector<Influence> search_outside_values(Trials& trials, std::span<const Difference> fields,
                                             const std::vector<Lanes>& slice, bool only_in_slice) {
  constexpr std::size_t most_influences = 64;
  constexpr std::size_t likeliest = 100;
  const std::vector<Target> targets = targets_among(trials.step().observed(), fields);
  std::vector<ValueTrials> all;
  trials.allow(12'000, 0.45);
  const auto is_settled = [&all] {
    return std::any_of(all.begin(), all.end(), [](const ValueTrials& one) { return one.is_settled(); });
  };
  const std::vector<OutsideValue> values = list_outside_values(trials.step(), slice);
  for (std::size_t i = 0;
       i < values.size() && all.size() < most_influences && !is_settled() && trials.may_go_on(); ++i) {
    if (ValueTrials one(trials, values[i]);
        (!only_in_slice || values[i].is_in_slice) && one.has_influence()) {
      for (const Target& target : targets) one.aim_at(target);
      one.try_likely_values(32);
      one.improve_hit();
      all.push_back(std::move(one));
    }
    if (i + 1 != likeliest) continue;
    // The likeliest values get a long search before the many others get any.
    for (ValueTrials& one : std::span(all).first(std::min<std::size_t>(all.size(), 3))) {
      if (!is_settled()) one.try_likely_values(400);
    }
  }
  trials.allow(1500, 0.3);
  for (ValueTrials& one : all) {
    if (!is_settled()) one.let_it_switch();
  }
  for (ValueTrials& one : all) {
    if (is_settled()) break;
    one.try_likely_values(std::max<std::size_t>(1200 / all.size(), 64));
    one.improve_hit();
    one.let_it_switch();
  }
  return best_first(all);
}

std::vector<Influence> search_values_behind(Trials& trials, EventId decision) {
  constexpr std::size_t most_values = 6;
  const std::array roots{Written{decision}};
  std::vector<ValueTrials> all;
  std::size_t count = 0;
  trials.allow(1500, 0.5);
  for (const OutsideValue& value : list_outside_values(trials.step(), trials.trace().slice(roots))) {
    ValueTrials one(trials, value);
    if (!value.is_in_slice || count >= most_values || one.is_in_state()) continue;
    ++count;
    one.try_likely_values(1200 / most_values);
    one.improve_hit();
    one.let_it_switch();
    if (one.found().hit && all.emplace_back(std::move(one)).is_settled()) break;
  }
  return best_first(all);
}

}  // namespace steplog::cli
