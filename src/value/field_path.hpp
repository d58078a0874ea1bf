#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// The way from the whole state to one of its fields, such as `units[17].hp` or `scores["ann"]`. A general
/// path leaves its brackets empty, as in `units[].hp`, and stands for that field in every element.
///
/// Logs, messages and reports hold a path as its text, so the spelling is fixed. This class is the only code
/// that builds that text or takes it apart. To find the field that a path names, see value/lookup.hpp.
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
  /// `child` is element number `index` of the list or map `parent`. A map's entry is named by its key.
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

  /// Drops the dot that a user may write in front, as in `.units`.
  [[nodiscard]] FieldPath without_leading_dot() const {
    return FieldPath(text_.substr(text_.starts_with('.') ? 1 : 0));
  }

  [[nodiscard]] bool is_root() const { return text_.empty(); }
  /// Whether it stands for many elements, and so names no single field.
  [[nodiscard]] bool is_general() const;
  /// Whether it names the size of a list or a map.
  [[nodiscard]] bool is_size() const { return *this == parent().size(); }
  /// Whether it is `outer`, or leads on from there.
  [[nodiscard]] bool is_within(const FieldPath& outer) const { return rest_after(outer).has_value(); }
  /// Returns what follows `outer`, such as `.hp` or `[17].hp`, or nothing if the path is not within `outer`.
  [[nodiscard]] std::optional<FieldPath> rest_after(const FieldPath& outer) const;
  /// Returns the number in the brackets that the path begins with, if it begins so.
  [[nodiscard]] std::optional<std::uint64_t> leading_index() const;

  friend bool operator==(const FieldPath&, const FieldPath&) = default;
  friend bool operator<(const FieldPath& a, const FieldPath& b) { return a.text_ < b.text_; }

 private:
  std::string text_;
};

}  // namespace steplog::detail
