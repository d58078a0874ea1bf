#pragma once

#include "cli/json/value.hpp"

// Reports for CI systems and for browsers, each made from a JSON one. Text in it stays text in all of them.
namespace steplog::cli {

std::string junit_report(const Json& report, bool allow_incomplete);
/// One file that needs no network and runs no script.
std::string html_report(const Json& report);
/// GitHub Actions' workflow commands, one for each failure, and its Markdown for a step's summary.
std::string github_annotations(const Json& report, bool allow_incomplete);
std::string github_summary(const Json& report);

/// For XML or HTML, in text or in an attribute. Line feeds are kept.
std::string escape_markup(std::string_view text);

}  // namespace steplog::cli
