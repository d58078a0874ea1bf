#include "steplog/detail/archive/load/field_source.hpp"

#include <algorithm>
#include <cereal/details/util.hpp>

#include "base/text.hpp"
#include "steplog/detail/archive/deferments.hpp"
#include "steplog/detail/base/limits.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

// Names are short, so a call to the C library costs more than it saves.
bool is_exactly(const std::string& own, const char* name) {
  for (const char letter : own) {
    if (letter != *name++ || letter == 0) return false;
  }
  return *name == 0;
}

bool is_called(const Node& node, std::string_view name) {
  const std::string_view own = node.name;
  if (!own.starts_with(name)) return false;
  return own.size() == name.size() || (own[name.size()] == '#' && parse_decimal(own.substr(name.size() + 1)));
}

bool holds_deferments(const Node& node) {
  return node.name == added_member::deferments || node.name == added_member::last_deferments ||
         node.name == added_member::last_unhashed_deferments ||
         std::any_of(node.children.begin(), node.children.end(), holds_deferments);
}

}  // namespace

void FieldSource::begin(const Field& root, Fit fit, std::uint64_t budget_bytes) {
  root_ = root;
  fit_ = fit;
  budget_bytes_ = budget_bytes;
  members_.clear();
  frames_.clear();
  has_deferments_.reset();
  aliases_.reset();
}

bool FieldSource::has_deferments() {
  if (!has_deferments_) has_deferments_ = holds_deferments(root_.node());
  return *has_deferments_;
}

void FieldSource::fail(const Field& field, std::string_view problem) const {
  const std::string path = printable(path_to(root_, field).text());
  throw Error(fit_ == Fit::script ? Errc::invalid_argument : Errc::layout_changed,
              path.empty() ? std::string(problem) : cat(path, ": ", problem));
}

void FieldSource::fail_expected(const Field& field, std::string_view wanted) const {
  fail(field, cat("expected ", wanted, ", found ", describe(field, 40)));
}

void FieldSource::fail_not_loadable(const Field& field, const std::type_info& type) const {
  throw Error(Errc::not_loadable,
              cat(printable(path_to(root_, field).shown()), " (", cereal::util::demangle(type.name()),
                  ") cannot be loaded: it is const, or lacks a load function or a default constructor"));
}

void FieldSource::charge(const Field& field, std::uint64_t count, std::size_t bytes_each) {
  if (count > budget_bytes_ / bytes_each) {
    throw Error(Errc::limit, cat(printable(path_to(root_, field).shown()),
                                 ": loading this would take more memory than the limit allows"));
  }
  budget_bytes_ -= count * bytes_each;
}

void FieldSource::enter(const Field& structure) {
  if (structure.tag() != Tag::structure) fail_expected(structure, "an object with fields");
  if (!frames_.empty() && &frames_.back().structure.node() == &structure.node()) {
    if (++frames_.back().spread > max_nesting) fail(structure, "it nests too deeply");
    return;
  }
  Frame& frame = frames_.emplace_back();
  frame.structure = structure;
  frame.first = frame.next = members_.size();
  add_members(structure, members_.size());
}

void FieldSource::add_members(const Field& structure, std::size_t at) {
  auto member = members_.insert(members_.begin() + static_cast<std::ptrdiff_t>(at),
                                structure.node().children.size(), Member{});
  const std::uint8_t* data = structure.data();
  for (const Node& node : structure.node().children) {
    member->field = {node, data};
    data = member->field.end();
    if (node.name.starts_with("steplog_")) take_added_member(*member);
    ++member;
  }
}

// The game's type knows nothing of the members that steplog has added.
void FieldSource::take_added_member(Member& member) {
  const std::string& name = member.field.node().name;
  member.taken = name == added_member::last_deferments || name == added_member::last_unhashed_deferments ||
                 name == added_member::aliases;
  if (name != added_member::aliases) return;
  aliases_.emplace();
  for (Children numbers = elements(member.field); numbers.left() >= 2; ++numbers) {
    charge(member.field, 1, 8 * sizeof(std::uint64_t));
    const auto hashed = number<std::uint64_t>(*numbers);
    (*aliases_)[hashed] = number<std::uint64_t>(*++numbers);
  }
}

void FieldSource::close_items(Frame& frame) const {
  if (frame.items && frame.items->left() != 0) fail(**frame.items, "more items than the container takes");
  frame.items.reset();
  frame.whole.reset();
}

void FieldSource::leave() {
  Frame& frame = frames_.back();
  if (frame.spread != 0) return void(--frame.spread);
  close_items(frame);
  for (std::size_t i = frame.first; i < members_.size(); ++i) {
    const Member& member = members_[i];
    if (member.taken || fit_ == Fit::tolerant || (fit_ == Fit::recorded && member.field.is_zero())) continue;
    fail(member.field, fit_ == Fit::script ? "unknown field" : "recorded, but the game has no such field");
  }
  members_.resize(frame.first);
  frames_.pop_back();
}

std::size_t FieldSource::find(const Frame& frame, std::string_view name) const {
  const auto fits = [&](std::size_t i) {
    return !members_[i].taken && (ignores_names() || is_called(members_[i].field.node(), name));
  };
  for (std::size_t i = frame.next; i < members_.size(); ++i) {
    if (fits(i) && (i == frame.next || ignores_names())) return i;
    if (!members_[i].taken) break;
  }
  std::size_t i = frame.first;
  while (i < members_.size() && !fits(i)) ++i;
  return i;
}

std::optional<Field> FieldSource::take(const char* name, Wanted wanted) {
  Frame& frame = frames_.back();
  // Nearly always it is simply the next one.
  if (name != nullptr && !frame.items && frame.next < members_.size() && fit_ != Fit::flat) {
    Member& member = members_[frame.next];
    if (!member.taken && is_exactly(member.field.node().name, name)) {
      member.taken = true;
      ++frame.next;
      return Field(member.field.node(), member.field.data());
    }
  }
  if (name == nullptr && (frame.items || frame.whole)) return take_item(frame, wanted);
  close_items(frame);
  if (fit_ == Fit::flat && !regroup(frame, wanted)) return frame.structure;

  const std::string called = name == nullptr ? cat("value", frame.unnamed++) : name;
  std::size_t i = find(frame, called);
  // A type may be saved with names and loaded without.
  if (i == members_.size() && name == nullptr && fit_ == Fit::tolerant &&
      frame.next + 1 == frame.first + frame.unnamed && !frame.structure.member("value0"))
    i = frame.next;
  if (i == members_.size() || ignores_names() || name == nullptr) {
    if (const std::optional<Field> items = take_size_and_items(frame, wanted)) {
      frame.unnamed -= name == nullptr ? 1 : 0;
      return items;
    }
  }
  if (i == members_.size()) {
    if (fit_ != Fit::exact && !ignores_names()) return std::nullopt;
    fail(frame.structure, cat("the game has a field '", called, "' that was not recorded"));
  }
  members_[i].taken = true;
  frame.next = i + 1;
  return members_[i].field;
}

std::optional<Field> FieldSource::take_if_there(const char* name) {
  Frame& frame = frames_.back();
  close_items(frame);
  for (std::size_t i = frame.first; i < members_.size(); ++i) {
    if (members_[i].taken || !is_called(members_[i].field.node(), name)) continue;
    members_[i].taken = true;
    return members_[i].field;
  }
  return std::nullopt;
}

Field FieldSource::take_item(Frame& frame, Wanted wanted) {
  // Numbers that were saved one by one, or as a text, may be loaded all at once as binary data.
  const std::optional<Field> whole = std::exchange(frame.whole, std::nullopt);
  const bool has_item = frame.items && frame.items->left() != 0;
  if (whole && wanted == Wanted::numbers && (!has_item || is_scalar((**frame.items).tag()))) {
    frame.items.reset();
    return *whole;
  }
  if (!has_item) fail(frame.structure, "fewer items than the container takes");
  const Field item = **frame.items;
  ++*frame.items;
  return item;
}

// For a container that was saved as a size tag and its items.
std::optional<Field> FieldSource::take_size_and_items(Frame& frame, Wanted wanted) {
  const auto is_next = [&](std::size_t offset, std::string_view name) {
    const std::size_t i = frame.next + offset;
    return i < members_.size() && !members_[i].taken && is_called(members_[i].field.node(), name);
  };
  if ((wanted != Wanted::list && wanted != Wanted::numbers) || !is_next(0, "size") || !is_next(1, "items"))
    return std::nullopt;
  members_[frame.next++].taken = true;
  members_[frame.next].taken = true;
  const Field items = members_[frame.next++].field;
  const Children each = elements(items);
  const bool is_binary_data = wanted == Wanted::numbers && each.left() == 1 && is_sequence((*each).tag());
  return is_binary_data ? *each : items;
}

// Makes the next member fit what is wanted, by opening the structures that the game loads member by member.
// Returns false if the game wants a structure whose members were saved one by one.
bool FieldSource::regroup(Frame& frame, Wanted wanted) {
  while (wanted != Wanted::anything) {
    const std::size_t i = find(frame, {});
    const bool is_structure = i < members_.size() && members_[i].field.tag() == Tag::structure;
    if (wanted == Wanted::structure) return is_structure;
    if (!is_structure) break;
    members_[i].taken = true;
    charge(members_[i].field, members_.size() - i,
           sizeof(Member));  // That also bounds the time to make room.
    add_members(Field(members_[i].field), frame.next = i + 1);
  }
  return true;
}

std::uint64_t FieldSource::take_size() {
  Frame& frame = frames_.back();
  close_items(frame);
  if (fit_ == Fit::flat) regroup(frame, Wanted::number);
  const auto open = [&](const Field& items) {
    frame.whole = items;
    if (items.tag() != Tag::text) frame.items = elements(items);
    return items.tag() == Tag::text ? items.text().size() : items.size();
  };
  // The game may have saved a whole container, and load it as a size tag and its items.
  if (frame.next < members_.size() && (ignores_names() || find(frame, "items") == members_.size())) {
    Member& next = members_[frame.next];
    if (!next.taken && (is_sequence(next.field.tag()) || next.field.tag() == Tag::text)) {
      next.taken = true;
      ++frame.next;
      frame.unnamed += next.field.node().named ? 0U : 1U;
      return open(next.field);
    }
  }
  const std::optional<Field> size = take("size");
  const std::optional<Field> items = take("items");
  const std::uint64_t count = items ? open(*items) : 0;
  // The game resizes by this number unchecked. No real container has more items than bytes saved for it.
  return size ? unsigned_number(*size, 8 * std::uint64_t{frame.structure.bytes().size()}) : count;
}

std::uint32_t FieldSource::take_version(std::uint32_t current) {
  Frame& frame = frames_.back();
  const std::vector<std::uint32_t>& versions = frame.structure.node().versions;
  if (frame.versions < versions.size()) return versions[frame.versions++];
  return fit_ == Fit::script ? current : 0;
}

std::uint32_t FieldSource::minimal_version(const Field& field, std::uint32_t current) const {
  return fit_ == Fit::script ? current : field.node().minimal_version;
}

std::string FieldSource::text(const Field& field) const {
  if (field.tag() == Tag::text) return std::string(field.text());
  // JSON has no way to hold a string that is not UTF-8, but as a list of bytes.
  if (field.tag() != Tag::list) fail_expected(field, "a string");
  std::string bytes;
  for (const Field& byte : field.children()) bytes += number<char>(byte);
  return bytes;
}

bool FieldSource::load_bytes_of(const Field& field, Tag tag, void* into, std::size_t size) const {
  if (size == 0 || (fit_ == Fit::script && field.tag() != Tag::text)) return false;
  Buffer bytes;
  if (field.tag() == Tag::text) {
    bytes.append(bytes_of(field.text()));
  } else if (is_sequence(field.tag()) && (tag == Tag::boolean || field.size() != size / width_of(tag))) {
    for (const Field& element : field.children()) {
      if (!is_scalar(element.tag())) return false;
      bytes.append(element.bytes());
    }
  }
  if (bytes.size() == size) std::memcpy(into, bytes.data(), size);
  return bytes.size() == size;
}

bool FieldSource::copy_numbers(const Field& field, Tag tag, void* into, std::size_t count) {
  if (!is_sequence(field.tag()) || tag == Tag::boolean || count == 0 || field.size() != count) return false;
  const Field first = *field.children();
  const std::size_t size = count * width_of(tag);
  // With one form and no room for a second run's head, they all lie side by side.
  if (field.node().children.size() != 1 || first.tag() != tag || field.end() != first.data() + size)
    return false;
  std::memcpy(into, first.data(), size);
  return true;
}

std::vector<std::uint32_t> FieldSource::keyed_order(const Field& field) const {
  if (field.node().mark != Mark::keyed) fail_expected(field, "entities with ids");
  std::vector<std::uint32_t> order;
  std::vector<bool> is_taken(field.size());
  for (const Field& entry : field.children()) {
    const auto place = number<std::uint32_t>(entry.first().second());
    if (place >= is_taken.size() || is_taken[place]) fail(entry, "its place in the order is not a free one");
    is_taken[place] = true;
    order.push_back(place);
  }
  return order;
}

Children FieldSource::elements(const Field& field) const {
  if (!is_sequence(field.tag())) fail_expected(field, "a list");
  return field.children();
}

Children FieldSource::elements(const Field& field, std::size_t count) const {
  const Children children = elements(field);
  if (children.left() != count) {
    fail(field, cat("expected ", counted(count, "element"), ", found ", children.left()));
  }
  return children;
}

std::optional<FieldSource::Choice> FieldSource::choice(const Field& field) const {
  if (field.tag() == Tag::choice) return Choice{std::string(field.node().label), field.first()};
  if (fit_ != Fit::script || field.size() != 2) return std::nullopt;
  const std::optional<Field> type = field.member("type");
  const std::optional<Field> held = field.member("value");
  if (!type || !held) return std::nullopt;
  return Choice{type->tag() == Tag::text ? std::string(type->text()) : describe(*type), *held};
}

std::optional<std::uint64_t> FieldSource::same_as(const Field& field) const {
  if (field.tag() == Tag::same_as) return field.bits();
  const std::optional<Field> spelled = fit_ == Fit::script ? field.member("same_as") : std::nullopt;
  if (!spelled || field.size() != 1) return std::nullopt;
  return number<std::uint64_t>(*spelled);
}

std::pair<std::size_t, Field> FieldSource::alternative(const Field& field, std::size_t count) const {
  const std::optional<Choice> chosen = choice(field);
  const std::optional<std::uint64_t> index = chosen ? parse_decimal(chosen->label) : std::nullopt;
  if (!index || *index >= count) {
    fail_expected(field, cat(R"(a variant: {"type": 0 to )", count - 1, R"(, "value": ...})"));
  }
  return {static_cast<std::size_t>(*index), chosen->held};
}

}  // namespace steplog::detail
