#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "steplog/state/field.hpp"

// Values to JSON and back, without losing a bit. docs/scripts.md has the spelling.
namespace steplog::detail {

using Json = nlohmann::ordered_json;

/// Appends compact JSON that is safe to show in a terminal.
void append_json(std::string& out, const Field& field);
void append_json_string(std::string& out, std::string_view text);
Json to_json(const Field& field);
/// A number, or a string if a double could not hold it.
Json to_json(std::uint64_t number);

/// Refuses a key that comes twice, and deep nesting. Throws `Errc::invalid_argument`.
Json parse_json(std::string_view text);
/// A loosely typed Value, for the game to load into its own type.
Value from_json(const Json& json);
/// Reads what `to_json` makes of a number.
std::optional<std::uint64_t> whole_number(const Json& json);

}  // namespace steplog::detail
