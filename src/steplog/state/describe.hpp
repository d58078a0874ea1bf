#pragma once

#include <string>

#include "steplog/state/field.hpp"

// Fields and their paths, as people read and write them.
namespace steplog::detail {

/// `{x: 1.5, tags: ["a"]}`, cut with "..." near `max_length`, and safe for a terminal.
std::string describe(const Field& field, std::size_t max_length = 160);

/// Like `describe`, but without the members that are as in `usual`, or are zero where it has none.
std::string describe_changes(const Field& field, const Field& usual, std::size_t max_length = 160);

/// Appends ".name", or just the name to an empty path.
std::string member_path(std::string_view path, std::string_view name);
/// Appends "[3]"; or for an entry of a map, its key in brackets.
std::string element_path(std::string_view path, const Field& parent, const Field& element, std::size_t index);
/// Whether `path` is `outer`, or leads on from it.
bool is_within(std::string_view path, std::string_view outer);
/// A path as it is printed. The whole state has an empty path, and is called "state".
std::string shown_path(std::string_view path);

/// The path of `target`, which lies within `root`.
std::string path_to(const Field& root, const Field& target);

/// The field at a path such as `units[17].hp` or `scores["ann"]`, as a value of its own.
/// A list has a `size` as well.
std::optional<Value> value_at(const Field& root, std::string_view path);
std::optional<Field> field_at(const Field& root, std::string_view path);

}  // namespace steplog::detail
