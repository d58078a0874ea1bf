#pragma once

#include "cli/json/value.hpp"

// Reads the parts of a result that are about causes and recovered values, for the text and the HTML alike.
namespace steplog::cli {

/// Whether a result's `fields` are those of a replay, and not merely those of its first cause.
bool has_own_fields(const Json& result);
/// Returns the fields of one of its findings, or none if they would add nothing to the result's own.
Json fields_to_show(const Json& finding, const Json& result);
/// Whether it has `recovered` values that give the log's hash, and what to call its recovered values.
bool has_confirmed_values(const Json& result);
std::string_view recovered_title(const Json& result);
/// The causes in `not_tried` that share a reason, as a list of names and that reason.
std::vector<std::pair<std::string, std::string>> untried_by_reason(const Json& result);

}  // namespace steplog::cli
