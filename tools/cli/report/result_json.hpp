#pragma once

#include "cli/json/value.hpp"
#include "cli/report/outcome.hpp"

// JSON is the one model of a report. The other forms are made from it, so reports that were written
// on other machines can be merged and shown like any.
namespace steplog::cli {

/// Returns one element of a report's `results`.
Json result_json(const Outcome& outcome);
/// `{"verdict": ..., "results": [...]}`. With no results the verdict is `error`.
Json report_json(Json results);
/// For a command that failed before it had any result.
Json error_json(Verdict verdict, std::string_view message);

Verdict verdict_of(const Json& result);
/// With `allow_incomplete`, a log with no end passes if at least one hash was compared.
bool passes(const Json& result, bool allow_incomplete);
int exit_code_of(const Json& report, bool allow_incomplete);

/// Returns what `--json` prints: indented ASCII text that ends in a line feed.
std::string json_document(const Json& json);

}  // namespace steplog::cli
