#pragma once

#include "steplog/analysis/json_value.hpp"
#include "steplog/analysis/outcome.hpp"

// JSON is the one model of a report. The other forms are made from it, so reports that were written
// on other machines can be merged and shown like any.
namespace steplog::detail {

/// One element of `results`.
Json result_json(const Outcome& outcome);
/// `{"verdict": ..., "results": [...]}`. With no results the verdict is `error`.
Json report_json(Json results);
/// For a command that failed before it had any result.
Json error_json(Verdict verdict, std::string_view message);

Verdict verdict_of(const Json& result);
/// With `allow_incomplete`, a log with no end passes if at least one hash was compared.
bool passes(const Json& result, bool allow_incomplete);
int exit_code_of(const Json& report, bool allow_incomplete);

/// Indented, ASCII only, and ending in a line feed.
std::string serialize(const Json& json);

}  // namespace steplog::detail
