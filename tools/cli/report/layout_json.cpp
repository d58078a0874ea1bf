#include "cli/report/layout_json.hpp"

#include <nlohmann/json.hpp>

#include "cli/report/text.hpp"

namespace steplog::cli {
namespace {

std::string in_brackets(const std::string& type) { return type.empty() ? "" : fmt::format(" ({})", type); }

std::pair<std::string_view, std::string> name_and_summary(const LayoutChange& change) {
  switch (change.kind) {
    case LayoutChange::Kind::added: return {"field-added", "this field is new" + in_brackets(change.now)};
    case LayoutChange::Kind::removed:
      return {"field-removed", "this field is gone" + in_brackets(change.was)};
    case LayoutChange::Kind::type:
      return {"type", change.was.empty() || change.now.empty() || change.was == change.now
                          ? "its type has changed"
                          : fmt::format("its type was {}, and is now {}", change.was, change.now)};
    case LayoutChange::Kind::renamed: return {"renamed", "it is now " + change.now};
    case LayoutChange::Kind::reordered: return {"order", "its fields are in another order"};
    default: return {"hashing", "equal values give another hash, as when a field is put into an optional"};
  }
}

}  // namespace

Json layout_change_json(const LayoutChange& change) {
  const auto [name, summary] = name_and_summary(change);
  Json json{{"path", change.path.shown()}, {"change", name}};
  if (!change.was.empty()) json["expected_type"] = change.was;
  if (!change.now.empty())
    json[change.kind == LayoutChange::Kind::renamed ? "new_path" : "actual_type"] = change.now;
  json["summary"] = summary;
  return json;
}

Json coverage_json(const Finding& finding) {
  Json compared = Json::array();
  for (const FieldPath& path : finding.coverage->compared) compared.push_back(path.shown());
  Json not_compared = Json::object();
  for (const auto& [path, reason] : finding.coverage->not_compared)
    not_compared[FieldPath(path).shown()] = reason;
  return {{"verdict", to_string(finding.verdict)},
          {"summary", shared_fields_summary(finding)},
          {"step", finding.step ? to_json(*finding.step) : Json()},
          {"steps_checked", to_json(finding.steps_checked)},
          {"by_fingerprints", to_json(finding.coverage->by_fingerprints)},
          {"compared", compared},
          {"not_compared", not_compared}};
}

std::string shared_fields_summary(const Finding& finding) {
  if (steps_matched(finding.verdict)) {
    const bool is_weaker = finding.coverage->by_fingerprints != 0;
    std::map<std::string, std::string> left_out = finding.coverage->not_compared;
    for (const LayoutChange& change : finding.layout_changes) {
      if (change.kind == LayoutChange::Kind::removed) left_out.erase(change.path.text());
    }
    return fmt::format(
        "the shared fields match in {}{}{}", counted(finding.steps_checked, "step"),
        is_weaker ? ", by their fingerprints" : "",
        left_out.empty() ? "" : fmt::format(", except that {} could not be compared", left_out.size()));
  }
  if (!finding.actual_hash) return "the shared fields could not be followed to the end: " + finding.message;
  if (!finding.step) return "the shared fields differ before the first step";
  return finding.earliest_step
             ? fmt::format("the shared fields part in steps {} to {}", *finding.earliest_step, *finding.step)
             : fmt::format("the shared fields part at step {}", *finding.step);
}

// A run that dies leaves no list of changes.
bool take_layout_from(const Finding& shared, Finding& plain) {
  const bool is_data = shared.actual_hash && shared.step == plain.step && !shared.has_other_layout();
  if (is_data || !shared.layout_changes.empty()) plain.layout_changes = shared.layout_changes;
  if (!is_data) {
    plain.message += "; " + shared_fields_summary(shared);
    for (const Warning& warning : shared.warnings) {
      const auto is_same = [&warning](const Warning& other) { return other.text == warning.text; };
      if (std::none_of(plain.warnings.begin(), plain.warnings.end(), is_same))
        plain.warnings.push_back(warning);
    }
    return true;
  }
  plain.layout.clear();
  plain.fields = shared.fields;
  plain.unlisted_fields = shared.unlisted_fields;
  plain.message = shared.message;
  return false;
}

Json differing_fields(const Json& result) {
  if (!result.contains("layout")) return result.at("fields");
  if (result.contains("common_fields")) return result.at("common_fields").at("fields");
  Json fields = Json::array();
  for (const Json& field : result.at("fields")) {
    const Json& change = field.at("change");
    if (change != "field-added" && change != "field-removed" && change != "type") fields.push_back(field);
  }
  return fields;
}

std::string compared_fields(const Json& result) {
  if (!result.contains("common_fields")) return "";
  std::vector<std::string> paths;
  for (const Json& path : result.at("common_fields").at("compared")) paths.push_back(plain(path));
  return listed(paths);
}

Json uncompared_fields(const Json& result) {
  Json fields = Json::array();
  if (!result.contains("common_fields")) return fields;
  for (const auto& item : result.at("common_fields").at("not_compared").items())
    fields.push_back({{"path", item.key()}, {"summary", item.value()}});
  return fields;
}

}  // namespace steplog::cli
