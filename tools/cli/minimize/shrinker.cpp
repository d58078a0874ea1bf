#include "cli/minimize/shrinker.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "cli/corpus/corpus.hpp"
#include "cli/json/value.hpp"

namespace steplog::cli {
namespace {

// A part of an input that can be taken away: a member, which then has its default, or one value in a list.
struct InputPart {
  std::vector<std::string> members;
  std::optional<std::string> element;

  friend bool operator<(const InputPart& a, const InputPart& b) {
    return std::tie(a.members, a.element) < std::tie(b.members, b.element);
  }
};

// Those that differ from `usual`.
void collect_parts(const Json& json, const Json& usual, InputPart& at, std::set<InputPart>& parts) {
  if (json == usual) return;
  if (!at.members.empty()) parts.insert(at);
  if (json.is_array() && usual.is_array() && usual.empty() && json.size() > 1) {
    for (const Json& element : json) parts.insert({at.members, json_text(element)});
  }
  if (!json.is_object() || !usual.is_object()) return;
  for (const auto& member : json.items()) {
    at.members.push_back(member.key());
    collect_parts(member.value(), usual.value(member.key(), Json()), at, parts);
    at.members.pop_back();
  }
}

void remove_part(Json& input, const Json& usual, const InputPart& part) {
  Json::json_pointer pointer;
  for (const std::string& member : part.members) pointer /= member;
  if (!input.contains(pointer) || !usual.contains(pointer)) return;
  Json& field = input[pointer];
  if (!part.element) field = usual[pointer];
  const auto found = std::find_if(field.begin(), field.end(),
                                  [&](const Json& element) { return json_text(element) == part.element; });
  if (part.element && field.is_array() && found != field.end()) field.erase(found);
}

}  // namespace

Shrinker::Shrinker(InputSequence& sequence, InputSteps failing, const Value& default_input, Test test,
                   unsigned jobs)
    : sequence_(sequence),
      best_(std::move(failing)),
      default_input_(default_input),
      test_(std::move(test)),
      jobs_(jobs) {}

// Does nothing if the first of them is known already.
void Shrinker::test_ahead(std::vector<InputSteps> candidates) {
  const auto is_known = [&](const auto& tested) { return tested.first == candidates[0]; };
  std::erase_if(candidates, [](const InputSteps& candidate) { return candidate.empty(); });
  if (jobs_ == 1 || candidates.size() < 2 ||
      std::any_of(tested_ahead_.begin(), tested_ahead_.end(), is_known))
    return;
  std::vector<std::optional<std::size_t>> lengths(candidates.size());
  run_parallel(candidates.size(), jobs_, [&](std::size_t i) { lengths[i] = test_(candidates[i]); });
  for (std::size_t i = 0; i < candidates.size(); ++i)
    tested_ahead_.emplace_back(std::move(candidates[i]), lengths[i]);
}

bool Shrinker::attempt(InputSteps candidate) {
  if (candidate.empty()) return false;
  const auto tested = std::find_if(tested_ahead_.begin(), tested_ahead_.end(),
                                   [&](const auto& other) { return other.first == candidate; });
  const std::optional<std::size_t> length = tested != tested_ahead_.end() ? tested->second : test_(candidate);
  if (tested != tested_ahead_.end()) tested_ahead_.erase(tested);
  if (!length) return false;
  tested_ahead_.clear();
  candidate.resize(std::clamp<std::size_t>(*length, 1, candidate.size()));
  if (earlier_.empty() || 2 * best_.size() <= earlier_.back().size()) earlier_.push_back(best_);
  best_ = std::move(candidate);
  return improved_ = true;
}

InputSteps Shrinker::without(std::size_t first, std::size_t count) const {
  InputSteps candidate = best_;
  const auto from = candidate.begin() + static_cast<std::ptrdiff_t>(first);
  candidate.erase(from, from + static_cast<std::ptrdiff_t>(std::min(count, best_.size() - first)));
  return candidate;
}

// Halves, quarters and so on. A failure that needs its length would take a run for every step, so the
// pieces get no smaller once few of them go.
void Shrinker::drop_ranges() {
  constexpr std::size_t most_pieces = 64;
  for (std::size_t size = best_.size() / 2; size > 0 && best_.size() / size <= most_pieces; size /= 2) {
    for (std::size_t first = 0; first < best_.size();) {
      std::vector<InputSteps> next;
      for (std::size_t at = first; at < best_.size() && next.size() < jobs_; at += size)
        next.push_back(without(at, size));
      test_ahead(std::move(next));
      if (!drop(first, size)) first += size;
    }
  }
}

// The least length of each stretch of equal inputs, by bisection.
void Shrinker::shorten_waits() {
  for (std::size_t first = 0; first < best_.size();) {
    const auto stretch = [&] {
      std::size_t end = first;
      while (end < best_.size() && best_[end].input == best_[first].input) ++end;
      return end - first;
    };
    std::size_t length = stretch();
    if (drop(first, length)) continue;
    for (std::size_t size = std::bit_floor(length); size > 0; size /= 2) {
      if (size >= length || first + length > best_.size()) continue;
      std::vector<InputSteps> next;
      for (std::size_t less = size; less > 0 && next.size() < jobs_; less /= 2)
        next.push_back(without(first, less));
      test_ahead(std::move(next));
      if (drop(first, size)) length -= size;
    }
    first += length;
  }
}

InputSteps Shrinker::edited(std::span<const std::size_t> places, const Edit& edit) const {
  InputSteps candidate = best_;
  for (const std::size_t place : places) {
    if (place < candidate.size()) edit(candidate[place]);
  }
  return candidate == best_ ? InputSteps() : candidate;
}

void Shrinker::edit_where_possible(std::span<const std::size_t> places, const Edit& edit) {
  while (!places.empty() && places.back() >= best_.size()) places = places.first(places.size() - 1);
  InputSteps candidate = edited(places, edit);
  if (candidate.empty() || attempt(std::move(candidate)) || places.size() == 1) return;
  const std::array halves{places.first(places.size() / 2), places.subspan(places.size() / 2)};
  if (jobs_ > 1) test_ahead({edited(halves[0], edit), edited(halves[1], edit)});
  for (const auto& half : halves) edit_where_possible(half, edit);
}

void Shrinker::neutralize_inputs() {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < best_.size(); ++i) {
    if (best_[i].input != nullptr) places.push_back(i);
  }
  edit_where_possible(places, [](InputStep& step) { step.input = nullptr; });
}

void Shrinker::neutralize_fields() {
  const Json usual = to_json(Tree(default_input_).root());
  std::map<InputPart, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < best_.size(); ++i) {
    std::set<InputPart> parts;
    InputPart root;
    if (best_[i].input != nullptr) collect_parts(to_json(Tree(*best_[i].input).root()), usual, root, parts);
    for (const InputPart& part : parts) places[part].push_back(i);
  }
  // A member comes before what is in it, so the large parts are tried first.
  for (const auto& entry : places) {
    edit_where_possible(entry.second, [&](InputStep& step) {
      if (step.input == nullptr) return;
      const Json before = to_json(Tree(*step.input).root());
      Json after = before;
      remove_part(after, usual, entry.first);
      if (after != before) step.input = after == usual ? nullptr : sequence_.keep(from_json(after));
    });
  }
}

void Shrinker::run() {
  do {
    improved_ = false;
    drop_ranges();
    neutralize_inputs();
    neutralize_fields();
    shorten_waits();
  } while (improved_);
}

}  // namespace steplog::cli
