#pragma once

#include "cli/report/text.hpp"

// The `groups` of a report from `triage`. They are made from its results alone, so merged shards get theirs
// in the same way.
namespace steplog::cli {

/// Groups the results of a report by their `symptom`, and desyncs also by their causes. The largest group
/// comes first.
void add_groups(Json& report);

/// Returns the lines that go under a group's summary.
std::vector<std::string> group_details(const Json& group);
/// Returns all the groups as text.
std::string groups_text(const Json& report, Style style);

}  // namespace steplog::cli
