#pragma once

#include <string>

#include "steplog/detail/value/field.hpp"

// The values of fields, as text for people.
namespace steplog::detail {

/// `{x: 1.5, tags: ["a"]}`, cut with "..." near `max_length`, and safe for a terminal.
std::string describe(const Field& field, std::size_t max_length = 160);

/// Like `describe`, but an enum is its number. This is for paths and for tables that programs read.
std::string describe_without_labels(const Field& field, std::size_t max_length = 160);

/// Like `describe`, but without the members that are as in `usual`, or are zero where it has none.
std::string describe_changes(const Field& field, const Field& usual, std::size_t max_length = 160);

}  // namespace steplog::detail
