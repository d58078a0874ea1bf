#include "host/differences.hpp"

#include "recover/recover.hpp"
#include "session/current_state.hpp"
#include "value/describe.hpp"

namespace steplog::detail {
namespace {

std::vector<Difference> fields_with_values(const Finding& finding, const StateRef& state,
                                           const Options& options) {
  constexpr double seconds = 0.5;
  if (!lacks_values(finding) || finding.has_other_layout()) return finding.fields;
  try {
    LogReader log(options.replay, {options.max_snapshot_bytes});
    Recovery recovery = recover({framed_value_of(state)}, digest_in(log, finding.step), seconds);
    if (recovery.is_confirmed) return std::move(recovery.fields);
  } catch (const Error&) {  // The paths are still known.
  }
  return finding.fields;
}

std::string describe_side(const Value& value) {
  return value.empty() ? "absent" : describe(Tree(value).root(), 24);
}

}  // namespace

std::vector<std::string> describe_differences(const Finding& finding, const StateRef& state,
                                              const Options& options) {
  constexpr std::size_t most_shown = 4;
  const std::vector<Difference> fields = fields_with_values(finding, state, options);
  std::vector<std::string> lines;
  for (const Difference& field : std::span(fields).first(std::min(fields.size(), most_shown))) {
    lines.push_back(cat(
        "  ", printable(field.path.shown()),
        field.change == Change::fingerprint
            ? "  differs; steplog why may find its values"
            : cat("  expected ", describe_side(field.expected), ", actual ", describe_side(field.actual))));
  }
  if (const std::uint64_t more = fields.size() - lines.size() + finding.unlisted_fields; more != 0)
    lines.push_back(cat("  and ", counted(more, "more field")));
  return lines;
}

}  // namespace steplog::detail
