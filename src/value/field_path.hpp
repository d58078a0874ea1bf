#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// The way from the whole state to one of its fields, such as `units[17].hp` or `scores["ann"]`. A general
/// path leaves its brackets empty, as in `units[].hp`, and stands for that field in every element.
///
/// Logs, messages and reports hold a path as its text, so the spelling is fixed. Only this class and
/// PathCursor build that text or take it apart. To find the field that a path names, see value/lookup.hpp.
class FieldPath {
 public:
  /// The path of the whole state, whose text is empty.
  FieldPath() = default;
  explicit FieldPath(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The text for a person, in which the whole state is called "state".
  [[nodiscard]] std::string shown() const;

  // These return a longer path.
  [[nodiscard]] FieldPath member(std::string_view name) const;
  /// `child` is element number `index` of the list or map `parent`. A map's entry is named by its key, and an
  /// entity by its id, as in `units[#17]`.
  [[nodiscard]] FieldPath element(const Field& parent, const Field& child, std::size_t index) const;
  [[nodiscard]] FieldPath all_elements() const { return FieldPath(text_ + "[]"); }
  [[nodiscard]] FieldPath size() const { return member("size"); }
  [[nodiscard]] FieldPath keys() const { return member("keys"); }
  [[nodiscard]] FieldPath followed_by(const FieldPath& inner) const;

  /// Splits `units[17].hp` into "units", "[17]" and "hp".
  [[nodiscard]] std::vector<std::string> parts() const;
  /// Returns `units`, `units[17]` and `units[17].hp` for the last of those.
  [[nodiscard]] std::vector<FieldPath> prefixes() const;
  /// Drops the last part. The parent of the whole state is the whole state.
  [[nodiscard]] FieldPath parent() const;
  /// Turns `units[17].hp` into `units[].hp`.
  [[nodiscard]] FieldPath general() const;

  [[nodiscard]] bool is_root() const { return text_.empty(); }
  /// Whether it stands for many elements, and so names no single field.
  [[nodiscard]] bool is_general() const;
  /// Whether it names the size of a list or a map.
  [[nodiscard]] bool is_size() const { return text_ == "size" || text_.ends_with(".size"); }
  /// Returns `#17` for `units[#17]`, and nothing unless the path ends with an entity.
  [[nodiscard]] std::optional<std::string> entity() const;
  /// Whether it is `outer`, or leads on from there.
  [[nodiscard]] bool is_within(const FieldPath& outer) const;
  /// Whether either of the two is within the other.
  [[nodiscard]] bool overlaps(const FieldPath& other) const {
    return is_within(other) || other.is_within(*this);
  }

  friend bool operator==(const FieldPath&, const FieldPath&) = default;
  friend bool operator<(const FieldPath& a, const FieldPath& b) { return a.text_ < b.text_; }

 private:
  std::string text_;
};

/// What is left of a path while it is being followed. It refers to the path's text and copies nothing, as a
/// game looks up its watched fields on every step. A dot at its front is skipped, so `.units` reads as
/// `units`.
class PathCursor {
 public:
  /// `path` must outlive the cursor.
  explicit PathCursor(const FieldPath& path) : rest_(path.text()) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  /// Moves past `name`, which is a member's name or a key in its brackets. Returns nothing if it is not next.
  [[nodiscard]] std::optional<PathCursor> after(std::string_view name) const;
  /// Moves past a number in brackets, and returns that too. Returns nothing if none is next.
  [[nodiscard]] std::optional<std::pair<std::uint64_t, PathCursor>> after_index() const;
  /// Returns what is left as a path of its own.
  [[nodiscard]] FieldPath rest() const { return FieldPath(std::string(rest_)); }

 private:
  explicit PathCursor(std::string_view rest) : rest_(rest) {}

  std::string_view rest_;
};

}  // namespace steplog::detail
