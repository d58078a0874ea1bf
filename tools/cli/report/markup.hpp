#pragma once

#include "cli/json/value.hpp"

// Reports for CI systems and for browsers, each made from a JSON one. Text in it stays text in all of them.
namespace steplog::cli {

std::string junit_report(const Json& report, bool allow_incomplete);
/// One file that needs no network and runs no script.
std::string html_report(const Json& report);
/// GitHub Actions' workflow commands for the failures, and its Markdown for a step's summary that already has
/// `bytes_used`. Each keeps within what GitHub shows, and says how much it leaves out.
std::string github_annotations(const Json& report, bool allow_incomplete);
std::string github_summary(const Json& report, std::uint64_t bytes_used);

/// For XML or HTML, in text or in an attribute. Line feeds are kept.
std::string escape_markup(std::string_view text);

}  // namespace steplog::cli
