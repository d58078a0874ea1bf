#include "cli/check/unhashed_fields.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "cli/logs/changes.hpp"
#include "compare/values.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {
namespace {

constexpr std::size_t max_unhashed_fields = 256;

void collect_unhashed(const Field& field, std::vector<Field>& found) {
  if (found.size() == max_unhashed_fields) return;
  if (field.node().unhashed) return found.push_back(field);
  if (!field.node().holds_unhashed) return;
  for (const Field& child : field.children()) collect_unhashed(child, found);
}

// The numbers in a list are too many to try one by one.
void collect_lone_numbers(const Field& field, std::vector<Field>& found) {
  if (is_scalar(field.tag()) && field.node().mark != Mark::reference) found.push_back(field);
  if (field.tag() != Tag::structure && field.tag() != Tag::choice) return;
  for (const Field& child : field.children()) collect_lone_numbers(child, found);
}

std::uint64_t bits_after_adding(const Field& number, int amount) {
  if (number.tag() == Tag::f32)
    return std::bit_cast<std::uint32_t>(static_cast<float>(number.real() + amount));
  if (number.tag() == Tag::f64) return std::bit_cast<std::uint64_t>(number.real() + amount);
  return number.tag() == Tag::boolean ? number.bits() ^ 1U
                                      : number.bits() + static_cast<std::uint64_t>(std::int64_t{amount});
}

// The amount by which the failing number is off may be just that by which a hidden one is.
std::vector<int> amounts_to_try(const Finding& failure) {
  std::vector<int> amounts;
  for (const Difference& field :
       std::span(failure.fields).first(std::min<std::size_t>(failure.fields.size(), 2))) {
    if (field.change != Change::value) continue;
    const Tree expected(field.expected);
    const Tree actual(field.actual);
    if (!is_integer(expected.root().tag()) || !is_integer(actual.root().tag())) continue;
    const double gap = expected.root().real() - actual.root().real();
    if (std::abs(gap) < 1e6) amounts.push_back(static_cast<int>(gap));
  }
  amounts.insert(amounts.end(), {1, 256, 2, 16, 64, 1024, 3, 128, 512, 4, 8, 32, 8192});
  return amounts;
}

}  // namespace

UnhashedFields::FailingState::FailingState(Start moment) : start(std::move(moment)), tree(*start.state()) {
  collect_unhashed(tree.root(), fields);
}

Cause UnhashedFields::cause_of(const Value& players, const Start& own) const {
  Cause cause;
  cause.finding.step = question_.failure.step;
  cause.finding.fields = compare(Tree(players).root(), Tree(*own.state()).root()).unhashed;
  cause.evidence = fmt::format(
      "step {} depends on what the game saves but does not hash: with the player's {} before step {}, it "
      "gives the log's hash",
      *cause.finding.step, listed_paths(cause.finding.fields), own.index);
  cause.reproduces_log = true;
  return cause;
}

// The two states have one hash, so only their unhashed fields can make the difference.
std::optional<Cause> UnhashedFields::try_last_keyframe(const Start& players) {
  if (players.index <= scene_.own_first() || !Scene::passes(scene_.replay_from(players))) return std::nullopt;
  const std::optional<Start> own = scene_.own_moment(players.index);
  if (!own || !scene_.fails_alike(scene_.replay_from(*own))) return std::nullopt;
  Cause all = cause_of(*players.state(), *own);
  if (all.finding.fields.empty()) return std::nullopt;
  return all.finding.fields.size() == 1 ? all
                                        : try_each_field(FailingState(*own), *players.state()).value_or(all);
}

std::optional<Cause> UnhashedFields::try_each_field(const FailingState& own, const Value& players) {
  constexpr std::size_t max_tries = 8;
  const std::vector<EarlyDifference>& leads = question_.failure.unhashed;
  const Tree theirs(players);
  std::size_t tries = 0;
  for (const Field& field : own.fields) {
    const FieldPath path = path_to(own.tree.root(), field);
    const auto has_differed = [&path](const EarlyDifference& early) {
      return early.difference.path.general().overlaps(path.general());
    };
    const std::optional<Field> other = field_at(theirs.root(), path);
    if (!other || !same_bytes(other->node().tokens, field.node().tokens) || identical(*other, field) ||
        std::none_of(leads.begin(), leads.end(), has_differed) || ++tries > max_tries)
      continue;
    if (const std::optional<Value> state = try_value(own, field, other->bytes()))
      return cause_of(*state, own.start);
  }
  return std::nullopt;
}

const UnhashedFields::FailingState* UnhashedFields::before_failure() {
  if (!std::exchange(is_prepared_, true)) {
    if (std::optional<Start> start = scene_.own_moment(scene_.first_suspect()))
      before_failure_.emplace(std::move(*start));
    if (before_failure_ &&
        (before_failure_->fields.empty() ||
         scene_.replay_from(before_failure_->start).actual_hash != question_.failure.actual_hash))
      before_failure_.reset();
  }
  return before_failure_ ? &*before_failure_ : nullptr;
}

std::optional<Value> UnhashedFields::try_value(const FailingState& own, const Field& field, ByteSpan bytes) {
  if (same_bytes(field.bytes(), bytes)) return std::nullopt;
  const Field root = own.tree.root();
  Value state{own.start.state()->shape, Buffer(ByteSpan(root.data(), field.data()))};
  state.data.append(bytes);
  state.data.append({field.end(), root.end()});
  const Finding finding = scene_.replay_from(start_with(own.start.index, state, own.start.hash));
  if (Scene::passes(finding)) return state;
  const std::string path = path_to(root, field).general().shown();
  if (finding.verdict == Verdict::diverged && finding.actual_hash != question_.failure.actual_hash &&
      question_.is_alike(finding) &&
      std::find(influential_.begin(), influential_.end(), path) == influential_.end())
    influential_.push_back(path);
  return std::nullopt;
}

std::optional<Cause> UnhashedFields::try_players_values() {
  const Finding& failure = question_.failure;
  if (failure.unhashed.empty() || failure.verdict != Verdict::diverged || !scene_.can_load())
    return std::nullopt;
  const Start players = scene_.recording().seek_keyframe(scene_.first_suspect());
  if (players.state() == nullptr) return std::nullopt;
  if (std::optional<Cause> cause = try_last_keyframe(players)) return cause;
  return before_failure() != nullptr ? try_each_field(*before_failure(), *players.state()) : std::nullopt;
}

std::optional<Cause> UnhashedFields::lead_that_matters() const {
  for (const EarlyDifference& lead : question_.failure.unhashed) {
    const auto is_lead = [&lead](const std::string& path) {
      return FieldPath(path).overlaps(lead.difference.path.general());
    };
    if (std::none_of(influential_.begin(), influential_.end(), is_lead)) continue;
    Cause cause;
    cause.finding.step = question_.failure.step;
    cause.is_confirmed = false;
    cause.evidence = fmt::format(
        "the fields that differ depend on {}, which the game saves but does not hash, and which was not the "
        "player's {}",
        lead.difference.path.shown(), lead.step ? fmt::format("by step {}", *lead.step) : "from the start");
    return cause;
  }
  return std::nullopt;
}

std::optional<Cause> UnhashedFields::try_other_values(double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  if (question_.failure.verdict != Verdict::diverged || !question_.failure.actual_hash ||
      before_failure() == nullptr)
    return std::nullopt;
  const FailingState& own = *before_failure();
  std::vector<Field> numbers;
  for (const Field& field : own.fields) collect_lone_numbers(field, numbers);
  std::vector<int> amounts{0};
  for (const int amount : amounts_to_try(question_.failure)) amounts.insert(amounts.end(), {amount, -amount});
  for (const int amount : amounts) {
    for (const Field& number : numbers) {
      if (std::chrono::steady_clock::now() > end) return std::nullopt;
      const std::uint64_t bits = amount == 0 ? 0 : bits_after_adding(number, amount);
      const ByteSpan bytes = bytes_at(&bits, width_of(number.tag()));
      if ((number.tag() == Tag::boolean && amount != 1) || !try_value(own, number, bytes)) continue;
      Cause cause;
      cause.finding.step = question_.failure.step;
      cause.is_confirmed = false;
      cause.evidence = fmt::format(
          "step {} depends on {}, which the game saves but does not hash: with {} in place of {}, it gives "
          "the log's hash; the log does not say what the player had",
          *cause.finding.step, path_to(own.tree.root(), number).shown(),
          describe(Field(number.node(), bytes.data())), describe(number));
      return cause;
    }
  }
  return std::nullopt;
}

}  // namespace steplog::cli
