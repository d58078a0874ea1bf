#include "layout/rename_advice.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace steplog::detail {
namespace {

void suggest_renames(const std::vector<LayoutChange>& changes, const Declarations& declared,
                     Finding& finding) {
  std::set<FieldPath> suggested;
  for (const LayoutChange& gone : changes) {
    if (gone.kind != LayoutChange::Kind::removed || declared.removes(gone.path)) continue;
    const auto added = std::find_if(changes.begin(), changes.end(), [&](const LayoutChange& other) {
      return other.kind == LayoutChange::Kind::added && other.path.parent() == gone.path.parent() &&
             other.now == gone.was && !suggested.contains(other.path);
    });
    if (added == changes.end()) continue;
    suggested.insert(added->path);
    finding.warn(cat(gone.path.shown(), " is gone and ", added->path.shown(),
                     " is new; if that is a rename, pass --rename '", gone.path.text(), '=',
                     added->path.text(), "' to compare them"));
  }
}

}  // namespace

void advise_on_renames(StateComparer& comparer, Finding& finding) {
  suggest_renames(comparer.map().changes, comparer.declared(), finding);
  const StateLayout& log = comparer.log_layout();
  for (const auto& [from, to] : comparer.declared().renamed) {
    const bool was_renewed = log.has_path(FieldPath(to)) && comparer.run_layout().has_path(FieldPath(to));
    if (comparer.map().failed_renames.contains(from)) {
      finding.verdict = Verdict::error;
      finding.message = wrong_rename_message(from, to);
    } else if (!log.has_path(FieldPath(from)) && !was_renewed && !from.starts_with("input.") &&
               !from.starts_with("capture.")) {
      finding.warn(cat("--rename was passed over, since the log has no field '", printable(from), '\''));
    }
  }
}

}  // namespace steplog::detail
