#pragma once

#include "cli/json/value.hpp"
#include "cli/report/outcome.hpp"

// What a report says about a game whose layout is not the log's.
namespace steplog::cli {

Json layout_change_json(const LayoutChange& change);

/// Returns what came of judging by the common fields, but for the fields that differ. `finding` must have a
/// coverage.
Json coverage_json(const Finding& finding);

/// Returns a sentence such as "the shared fields part at step 40", for a finding by common fields.
std::string shared_fields_summary(const Finding& finding);

/// Gives `plain` what `shared` has found out about the layout, and a message that says how the shared fields
/// fare. Returns false if `shared` shows that the layout is the same after all.
bool take_layout_from(const Finding& shared, Finding& plain);

/// The fields of a result that differ in value, without its changes of layout.
Json differing_fields(const Json& result);
/// The paths that were compared, if the result is by common fields: "score, units[].hp and 12 more".
std::string compared_fields(const Json& result);
/// The paths that could not be compared, each as a field whose summary is the reason.
Json uncompared_fields(const Json& result);

}  // namespace steplog::cli
