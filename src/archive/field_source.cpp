#include "steplog/detail/archive/field_source.hpp"

#include <algorithm>
#include <cereal/details/util.hpp>

#include "base/text.hpp"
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

}  // namespace

void FieldSource::begin(const Field& root, Fit fit, std::uint64_t budget_bytes) {
  root_ = root;
  fit_ = fit;
  budget_bytes_ = budget_bytes;
  members_.clear();
  frames_.clear();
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
  Frame& frame = frames_.emplace_back();
  frame.structure = structure;
  frame.first = frame.next = members_.size();
  const std::uint8_t* data = structure.data();
  for (const Node& node : structure.node().children) {
    Member& member = members_.emplace_back();
    member.field = {node, data};
    data = Field(node, data).end();
  }
}

void FieldSource::close_items(Frame& frame) const {
  if (frame.items && frame.items->left() != 0) fail(**frame.items, "more items than the container takes");
  frame.items.reset();
}

void FieldSource::leave() {
  Frame& frame = frames_.back();
  close_items(frame);
  for (std::size_t i = frame.first; i < members_.size(); ++i) {
    const Member& member = members_[i];
    if (member.taken || fit_ == Fit::tolerant || (fit_ == Fit::recorded && member.field.is_zero())) continue;
    fail(member.field, fit_ == Fit::script ? "unknown field" : "recorded, but the game has no such field");
  }
  members_.resize(frame.first);
  frames_.pop_back();
}

std::optional<Field> FieldSource::take(const char* name) {
  Frame& frame = frames_.back();
  // Nearly always it is simply the next one.
  if (name != nullptr && !frame.items && frame.next < members_.size()) {
    Member& member = members_[frame.next];
    if (!member.taken && is_exactly(member.field.node().name, name)) {
      member.taken = true;
      ++frame.next;
      return Field(member.field.node(), member.field.data());
    }
  }
  if (frame.items && name == nullptr) {
    if (frame.items->left() == 0) fail(frame.structure, "fewer items than the container takes");
    const Field item = **frame.items;
    ++*frame.items;
    return item;
  }
  close_items(frame);

  const std::string made_up = name == nullptr ? cat("value", frame.unnamed++) : std::string();
  const std::string_view wanted = name == nullptr ? std::string_view(made_up) : name;
  const auto fits = [&](std::size_t i) {
    return !members_[i].taken && (fit_ == Fit::by_position || is_called(members_[i].field.node(), wanted));
  };
  std::size_t i = frame.next;
  if (i == members_.size() || !fits(i)) {
    for (i = frame.first; i < members_.size() && !fits(i);) ++i;
  }
  if (i == members_.size()) {
    if (fit_ != Fit::exact && fit_ != Fit::by_position) return std::nullopt;
    fail(frame.structure, cat("the game has a field '", wanted, "' that was not recorded"));
  }
  members_[i].taken = true;
  frame.next = i + 1;
  return members_[i].field;
}

std::uint64_t FieldSource::take_size() {
  const std::optional<Field> size = take("size");
  const std::optional<Field> items = take("items");
  if (items) frames_.back().items = elements(*items);
  if (!size) return items ? items->size() : 0;
  // The game resizes by this number unchecked. No real container has more items than bytes saved for it.
  return unsigned_number(*size, 8 * std::uint64_t{frames_.back().structure.bytes().size()});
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
