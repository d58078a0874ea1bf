#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "cli/system/common.hpp"
#include "steplog/detail/value/field.hpp"

// Values to JSON and back, without losing a bit. docs/scripts.md has the spelling.
namespace steplog::cli {

using Json = nlohmann::ordered_json;

/// Returns a field in the spelling of docs/scripts.md. For a field that may be large, use a JsonWriter.
Json to_json(const Field& field);
/// Whether `to_json` of the field is sure to take little memory.
bool has_small_json(const Field& field);
/// Returns `to_json` of a small field, and a short text about a large one.
Json json_or_summary(const Field& field);
/// Returns the `type` of a variant or of a polymorphic object: its index, or its registered name.
Json choice_type_json(const Field& choice);
/// A number, or a string if a double could not hold it.
Json to_json(std::uint64_t number);

/// Returns JSON text that is all ASCII, and so is safe to show in a terminal. It is on one line unless there
/// is an `indent`. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

/// Refuses a key that comes twice, and deep nesting. Throws `Errc::invalid_argument`.
Json parse_json(std::string_view text);
/// A loosely typed Value, for the game to load into its own type.
Value from_json(const Json& json);
/// Reads what `to_json` makes of a number.
std::optional<std::uint64_t> whole_number(const Json& json);

}  // namespace steplog::cli
