#include "cli/inspect/field_table.hpp"

#include <nlohmann/json.hpp>

#include "cli/plot/columns.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {
namespace {

using CellKind = TableCell::Kind;

constexpr std::size_t longest_text = 1000;
constexpr std::uint32_t state_root = 0;
constexpr std::uint32_t input_root = 1;
constexpr std::uint32_t watched_root = 2;

std::string cut_text(std::string_view text) {
  return text.size() > longest_text ? cat(text.substr(0, longest_text), "...") : std::string(text);
}

std::uint64_t digest_of_bytes(ByteSpan bytes) { return xxh3(bytes.data(), bytes.size()); }

}  // namespace

FieldTable::FieldTable()
    : fields_{{state_root, 0, SamplePart::hashed_state},
              {input_root, 1, SamplePart::input},
              {watched_root, 2, SamplePart::watched}} {
  for (const char* name : {"state", "input", "watched"}) number_of(name);
}

FieldTable::Id FieldTable::number_of(const std::string& text) {
  const auto [found, is_new] = string_numbers_.try_emplace(text, static_cast<Id>(strings_.size()));
  if (is_new) string_bytes_ += strings_.emplace_back(text).size();
  return found->second;
}

TableCell FieldTable::worded(CellKind kind, const std::string& text, std::uint64_t lower_half) {
  return {kind, std::uint64_t{number_of(text)} << 32U | (lower_half & 0xffffffffU)};
}

TableCell FieldTable::scalar_cell(const Field& field) {
  if (field.node().mark == Mark::reference) return worded(CellKind::word, describe(field), field.bits());
  if (const std::optional<std::string_view> label = field.label())
    return worded(
        CellKind::label, cut_text(*label),
        is_signed_integer(field.tag()) ? static_cast<std::uint64_t>(field.signed_value()) : field.bits());
  if (is_float(field.tag()))
    return {field.tag() == Tag::f32 ? CellKind::float32 : CellKind::float64, field.hashed_bits()};
  if (is_signed_integer(field.tag()))
    return {CellKind::signed_number, static_cast<std::uint64_t>(field.signed_value())};
  return {field.tag() == Tag::boolean && field.bits() <= 1 ? CellKind::boolean : CellKind::unsigned_number,
          field.bits()};
}

std::optional<FieldTable::Id> FieldTable::find_child(Id parent, std::size_t position,
                                                     const std::string& name) const {
  const std::vector<Id>& children = fields_[parent].children;
  if (position < children.size() && strings_[fields_[children[position]].name] == name)
    return children[position];
  const auto number = string_numbers_.find(name);
  const auto found =
      number != string_numbers_.end() ? ids_.find(std::uint64_t{parent} << 32U | number->second) : ids_.end();
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

FieldTable::Id FieldTable::child(Id parent, std::size_t position, const std::string& name, bool is_unhashed) {
  if (const std::optional<Id> known = find_child(parent, position, name)) return *known;
  const auto id = static_cast<Id>(fields_.size());
  const SamplePart outer = fields_[parent].part;
  fields_.push_back({parent, number_of(name),
                     is_unhashed && outer == SamplePart::hashed_state ? SamplePart::unhashed_state : outer});
  fields_[parent].children.push_back(id);
  ids_.emplace(std::uint64_t{parent} << 32U | fields_.back().name, id);
  cells_.emplace_back();
  return id;
}

void FieldTable::put(Id id, const Field& field) {
  const Field held = through_choices(field);
  if (is_scalar(held.tag())) {
    cells_[id] = scalar_cell(held);
  } else if (held.tag() == Tag::text) {
    cells_[id] = worded(CellKind::text, cut_text(held.text()), digest_of_bytes(held.bytes()));
  } else if (held.tag() == Tag::structure) {
    cells_[id] = worded(CellKind::structure, cut_text(field.node().label), 0);
    for (std::size_t position = 0; const Field& member : held.children())
      put(child(id, position++, member.node().name, member.node().unhashed), member);
  } else if (is_sequence(held.tag())) {
    cells_[id] = {CellKind::list, held.size()};
    put_elements(id, held);
    if (held.node().mark == Mark::keyed) put_order(id, held);
  } else {
    cells_[id] = worded(CellKind::word, describe(held), 0);
  }
  // Two alternatives of a variant may hold equal numbers.
  if (field.tag() == Tag::choice && held.tag() != Tag::structure) {
    const Id type = child(id, held.size(), "(type)");
    cells_[type] = worded(CellKind::word, cut_text(field.node().label), 0);
  }
}

// What is left out still has a hash, so a difference in it is marked.
void FieldTable::put_elements(Id id, const Field& list) {
  ElementPaths paths(FieldPath(), list);
  for (std::size_t index = 0; const Field& element : list.children()) {
    const std::string name = paths.next(element).text();
    if (index == max_elements || (fields_.size() >= max_fields && !find_child(id, index, name))) {
      const Id rest = child(id, index, "[...]");
      cells_[rest] = worded(CellKind::word, counted(list.size() - index, "more element") + ", not shown",
                            digest_of_bytes({element.data(), list.end()}));
      return;
    }
    put(child(id, index++, name), list.tag() == Tag::map ? element.second() : element);
  }
}

// The entities of a keyed collection are listed by id, but the order of iteration is hashed too.
void FieldTable::put_order(Id id, const Field& entities) {
  constexpr std::size_t most_shown = 16;
  std::vector<std::pair<std::uint64_t, Field>> by_place;
  for (const Field& entry : entities.children())
    by_place.emplace_back(entry.first().second().bits(), key_of_entry(entities, entry));
  std::stable_sort(by_place.begin(), by_place.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  Buffer all;
  std::vector<std::string> shown;
  for (const auto& entity : by_place) {
    all.append(entity.second.bytes());
    if (shown.size() <= most_shown)
      shown.push_back(shown.size() < most_shown ? describe(entity.second) : "...");
  }
  const Id order = child(id, entities.size(), "keys.order");
  cells_[order] = worded(CellKind::word, fmt::format("[{}]", fmt::join(shown, ", ")), digest_of_bytes(all));
}

std::vector<TableCell> FieldTable::cells_of(const Sample& sample) {
  cells_.assign(fields_.size(), {});
  if (sample.state) put(state_root, shapes_.open(*sample.state));
  if (!sample.input.empty()) put(input_root, shapes_.open(sample.input));
  if (!sample.watched.empty()) cells_[watched_root] = worded(CellKind::structure, "", 0);
  for (std::size_t position = 0; const Note& note : sample.watched)
    put(child(watched_root, position++, note.name), shapes_.open(note.value));
  return std::move(cells_);
}

Json FieldTable::json() const {
  Json json{{"strings", Json::array()},
            {"parents", Json::array()},
            {"names", Json::array()},
            {"parts", Json::array()}};
  for (const std::string& text : strings_) json["strings"].push_back(printable(text));
  for (std::size_t id = 0; id < fields_.size(); ++id) {
    json["parents"].push_back(id - fields_[id].parent);  // These distances repeat, and so compress well.
    json["names"].push_back(fields_[id].name);
    json["parts"].push_back(static_cast<int>(fields_[id].part));
  }
  return json;
}

}  // namespace steplog::cli
