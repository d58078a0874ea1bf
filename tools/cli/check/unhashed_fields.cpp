#include "cli/check/unhashed_fields.hpp"

#include <algorithm>
#include <bit>

#include "cli/logs/changes.hpp"
#include "compare/values.hpp"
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

}  // namespace

Cause UnhashedFields::cause_of(const Value& passing, const Value& failing, std::uint64_t step,
                               std::string_view origin) const {
  Cause cause;
  cause.finding.step = question_.failure.step;
  cause.finding.fields = compare(Tree(passing).root(), Tree(failing).root()).unhashed;
  cause.evidence = fmt::format(
      "step {} depends on {}, which is saved but not hashed; with {} before step {}, it gives the log's hash",
      *cause.finding.step, listed_paths(cause.finding.fields), origin, step);
  cause.gives_logged_hash = true;
  return cause;
}

// The two states have one hash, so only their unhashed fields can make the difference.
std::optional<Cause> UnhashedFields::try_last_keyframe() {
  const Start players = scene_.recording().seek_keyframe(scene_.first_suspect());
  if (players.index <= scene_.own_first() || players.state() == nullptr ||
      !Scene::passes(scene_.replay_from(players)))
    return std::nullopt;
  const std::optional<Start> own = scene_.own_moment(players.index);
  if (!own || !scene_.fails_alike(scene_.replay_from(*own))) return std::nullopt;
  Cause cause = cause_of(*players.state(), *own->state(), players.index, "what the player had there");
  return cause.finding.fields.empty() ? std::nullopt : std::optional(std::move(cause));
}

bool UnhashedFields::prepare() {
  if (std::exchange(is_prepared_, true)) return !fields_.empty();
  start_ = scene_.own_moment(scene_.first_suspect());
  if (start_) collect_unhashed(own_.emplace(*start_->state()).root(), fields_);
  if (!start_) obstacle_ = "the game cannot save and load its state before that step";
  if (!fields_.empty() && scene_.replay_from(*start_).actual_hash != question_.failure.actual_hash) {
    obstacle_ = "the failure does not come again from a state that is saved before that step";
    fields_.clear();
  }
  return !fields_.empty();
}

std::optional<Cause> UnhashedFields::try_value(const Field& field, ByteSpan bytes, std::string_view origin) {
  if (same_bytes(field.bytes(), bytes)) return std::nullopt;
  const Field root = own_->root();
  Value state{start_->state()->shape, Buffer(ByteSpan(root.data(), field.data()))};
  state.data.append(bytes);
  state.data.append({field.end(), root.end()});
  const Finding finding = scene_.replay_from(start_with(start_->index, state, start_->hash));
  if (Scene::passes(finding)) return cause_of(state, *start_->state(), start_->index, origin);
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
  if (std::optional<Cause> cause = try_last_keyframe()) return cause;
  const Start saved = scene_.recording().seek_keyframe(scene_.first_suspect());
  if (saved.state() == nullptr || !prepare()) return std::nullopt;
  const Tree players(*saved.state());
  for (const Field& field : fields_) {
    const FieldPath path = path_to(own_->root(), field);
    const auto has_differed = [&path](const EarlyDifference& early) {
      return early.difference.path.general().overlaps(path.general());
    };
    const std::optional<Field> theirs = field_at(players.root(), path);
    if (!theirs || !same_bytes(theirs->node().tokens, field.node().tokens) ||
        std::none_of(failure.unhashed.begin(), failure.unhashed.end(), has_differed))
      continue;
    if (std::optional<Cause> cause = try_value(field, theirs->bytes(), "the player's last saved value"))
      return cause;
  }
  return std::nullopt;
}

std::optional<Cause> UnhashedFields::try_other_values(double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  if (question_.failure.verdict != Verdict::diverged || !question_.failure.actual_hash || !prepare())
    return std::nullopt;
  std::vector<Field> numbers;
  for (const Field& field : fields_) collect_lone_numbers(field, numbers);
  for (const int amount :
       {0, 1, -1, 256, -256, 16, -16, 64, -64, 1024, -1024, 128, -128, 512, -512, 4, -4, 8192, -8192}) {
    for (const Field& number : numbers) {
      if (std::chrono::steady_clock::now() > end) return std::nullopt;
      if (number.tag() == Tag::boolean && amount != 1) continue;
      const std::uint64_t bits = amount == 0 ? 0 : bits_after_adding(number, amount);
      if (std::optional<Cause> cause =
              try_value(number, bytes_at(&bits, width_of(number.tag())), "a made-up value there"))
        return cause;
    }
  }
  return std::nullopt;
}

}  // namespace steplog::cli
