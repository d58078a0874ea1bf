#include "value/field_path.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "value/describe.hpp"

namespace steplog::detail {
namespace {

// Returns the position after the bracket that closes the one at `open`, or `open` if none does. A key is
// spelled by `describe`, so it may hold brackets of its own, and quoted text. Quotes within that text are not
// escaped, so only a quote that is followed by punctuation ends it.
std::size_t after_brackets(std::string_view text, std::size_t open) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted || text.substr(at + 1, 1).find_first_of("],:}") != 0;
    if (quoted) continue;
    if (text[at] == '[') ++depth;
    if (text[at] == ']' && --depth == 0) return at + 1;
  }
  return open;
}

// Returns the end of the part that begins at `begin`. A part includes the dot before it.
std::size_t end_of_part(std::string_view text, std::size_t begin) {
  const std::size_t from = text[begin] == '[' ? after_brackets(text, begin) : begin;
  return std::min(text.find_first_of(".[", std::max(from, begin + 1)), text.size());
}

template <class Visit>
void for_each_part(std::string_view text, const Visit& visit) {
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = end_of_part(text, begin);
    visit(text.substr(begin, end - begin), end);
    begin = end;
  }
}

std::string_view without_dot(std::string_view text) { return text.substr(text.starts_with('.') ? 1 : 0); }

// `units[1]` begins with `units`, but `units_left` does not.
bool begins_with_parts(std::string_view text, std::string_view front) {
  const std::size_t end = front.size();
  return text.starts_with(front) && (end == text.size() || text[end] == '.' || text[end] == '[');
}

}  // namespace

std::string FieldPath::shown() const { return is_root() || text_[0] == '[' ? "state" + text_ : text_; }

FieldPath FieldPath::member(std::string_view name) const {
  return FieldPath(is_root() ? std::string(name) : cat(text_, '.', name));
}

FieldPath FieldPath::element(const Field& parent, const Field& child, std::size_t index) const {
  if (parent.tag() != Tag::map) return FieldPath(cat(text_, '[', index, ']'));
  return FieldPath(cat(text_, parent.node().mark == Mark::keyed ? "[#" : "[",
                       describe_without_labels(key_of_entry(parent, child)), ']'));
}

FieldPath FieldPath::followed_by(const FieldPath& inner) const {
  return inner.is_root() || inner.text_[0] == '[' ? FieldPath(text_ + inner.text_) : member(inner.text_);
}

std::vector<std::string> FieldPath::parts() const {
  std::vector<std::string> all;
  for_each_part(text_, [&](std::string_view part, std::size_t /*end*/) {
    all.emplace_back(part.substr(part[0] == '.' ? 1 : 0));
  });
  return all;
}

std::vector<FieldPath> FieldPath::prefixes() const {
  std::vector<FieldPath> all;
  for_each_part(text_,
                [&](std::string_view /*part*/, std::size_t end) { all.emplace_back(text_.substr(0, end)); });
  return all;
}

FieldPath FieldPath::parent() const {
  std::size_t last_begins = 0;
  for_each_part(text_, [&](std::string_view part, std::size_t end) { last_begins = end - part.size(); });
  return FieldPath(text_.substr(0, last_begins));
}

FieldPath FieldPath::general() const {
  std::string text;
  for_each_part(text_, [&](std::string_view part, std::size_t /*end*/) {
    const std::size_t brackets = part[0] == '[' ? after_brackets(part, 0) : 0;
    if (brackets != 0) text += "[]";
    text += part.substr(brackets);
  });
  return FieldPath(std::move(text));
}

bool FieldPath::is_general() const {
  const std::vector<std::string> all = parts();
  return std::find(all.begin(), all.end(), "[]") != all.end();
}

std::optional<std::string> FieldPath::entity() const {
  const std::string last = is_root() ? "" : parts().back();
  return last.starts_with("[#") && last.ends_with(']') ? std::optional(last.substr(1, last.size() - 2))
                                                       : std::nullopt;
}

bool FieldPath::is_within(const FieldPath& outer) const {
  return outer.is_root() || begins_with_parts(text_, outer.text_);
}

std::optional<PathCursor> PathCursor::after(std::string_view name) const {
  const std::string_view text = without_dot(rest_);
  if (name.empty() || !begins_with_parts(text, name)) return std::nullopt;
  return PathCursor(text.substr(name.size()));
}

std::optional<std::pair<std::uint64_t, PathCursor>> PathCursor::after_index() const {
  const std::string_view text = without_dot(rest_);
  const std::size_t close = text.find(']');
  if (!text.starts_with('[') || close == std::string_view::npos) return std::nullopt;
  const std::optional<std::uint64_t> index = parse_decimal(text.substr(1, close - 1));
  const std::optional<PathCursor> rest = after(text.substr(0, close + 1));
  return index && rest ? std::optional(std::pair(*index, *rest)) : std::nullopt;
}

}  // namespace steplog::detail
