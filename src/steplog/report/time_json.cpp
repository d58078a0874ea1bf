#include "steplog/report/time_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "steplog/base/text.hpp"
#include "steplog/report/text.hpp"

namespace steplog::detail {

Json slip_json(const Slip& slip) {
  const std::string subject = slip.what == "inputs"  ? "the inputs of B are those"
                              : slip.what == "state" ? "the whole state of B is that"
                              : slip.what == "stage" ? cat("stage '", slip.path, "' in B is that")
                                                     : cat(slip.path, " in B is that");
  const std::string distance = counted(static_cast<std::uint64_t>(std::abs(slip.shift)), "step");
  return {{"what", slip.what},
          {"path", slip.path.empty() ? Json() : Json(slip.path)},
          {"shift", slip.shift},
          {"from", to_json(slip.from)},
          {"to", to_json(slip.to)},
          {"summary", cat("a slip: ", subject, " of A, ", distance, slip.shift > 0 ? " late" : " early",
                          ", as seen in steps ", slip.from, " to ", slip.to)}};
}

Json drift_json(const Drift& drift) {
  Json json{{"path", drift.path},
            {"kind", drift.jump_step ? "jump" : "drift"},
            {"began", to_json(drift.began)},
            {"gap", drift.gap},
            {"gap_step", to_json(drift.gap_step)}};
  if (drift.jump_step) {
    json["jump"] = drift.jump;
    json["jump_step"] = to_json(*drift.jump_step);
    json["summary"] =
        fmt::format("a jump: {} in B moves by {:+.4g} at step {}", drift.path, drift.jump, *drift.jump_step);
    return json;
  }
  json["rate"] = drift.rate;
  json["doubling_steps"] = drift.doubling_steps ? Json(*drift.doubling_steps) : Json();
  const std::string growth = drift.doubling_steps
                                 ? fmt::format("doubles every {:.3g} steps", *drift.doubling_steps)
                                 : fmt::format("grows by {:+.3g} a step", drift.rate);
  json["summary"] = fmt::format("a drift: {} parts at step {}; the gap {}, to {:+.4g} at step {}", drift.path,
                                drift.began, growth, drift.gap, drift.gap_step);
  return json;
}

std::vector<std::string> time_summaries(const Json& result) {
  std::vector<std::string> lines;
  for (const char* list : {"slips", "drifts"}) {
    for (const Json& item : result.value(list, Json::array())) lines.push_back(plain(item.at("summary")));
  }
  return lines;
}

}  // namespace steplog::detail
