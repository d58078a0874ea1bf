#include "cli/report/cause_json.hpp"

#include <nlohmann/json.hpp>

#include "cli/report/result_json.hpp"
#include "cli/report/text.hpp"

namespace steplog::cli {

bool has_own_fields(const Json& result) {
  return result.at("causes").empty() || verdict_of(result) != Verdict::nondeterministic;
}

// The values of an experiment that did not reproduce the log are neither the player's nor the replay's.
Json fields_to_show(const Json& finding, const Json& result) {
  const Json& fields = finding.at("fields");
  if (!has_own_fields(result)) return fields;
  const auto says_nothing_new = [&result](const Json& field) {
    const auto is_same = [&field](const Json& other) {
      return other.at("path") == field.at("path") &&
             other.value("expected", Json()) == field.value("expected", Json()) &&
             other.value("actual", Json()) == field.value("actual", Json());
    };
    return field.at("change") == "fingerprint" ||
           std::any_of(result.at("fields").begin(), result.at("fields").end(), is_same);
  };
  const bool is_players = finding.value("reproduces_log", false) ||
                          finding.at("cause") == "changed-between-steps" ||
                          finding.at("cause") == "input-changed";
  return !is_players || std::all_of(fields.begin(), fields.end(), says_nothing_new) ? Json::array() : fields;
}

bool has_confirmed_values(const Json& result) {
  return result.contains("recovered") && result.at("recovered").at(0).at("confirmed") == true;
}

std::string_view recovered_title(const Json& result) {
  return has_confirmed_values(result) ? "fields that differ, with the log's values recovered from its hash"
                                      : "values that fit the log's fingerprints, but are not confirmed";
}

std::vector<std::pair<std::string, std::string>> untried_by_reason(const Json& result) {
  std::vector<std::pair<std::string, std::string>> groups;
  const Json untried = result.value("not_tried", Json::object());
  for (const auto& item : untried.items()) {
    const std::string reason = plain(item.value());
    const auto group = std::find_if(groups.begin(), groups.end(),
                                    [&reason](const auto& other) { return other.second == reason; });
    if (group == groups.end()) {
      groups.emplace_back(printable(item.key()), reason);
    } else {
      group->first += ", " + printable(item.key());
    }
  }
  return groups;
}

}  // namespace steplog::cli
