#include "cli/report/time_json.hpp"

#include <nlohmann/json.hpp>

#include "cli/report/text.hpp"

namespace steplog::cli {

Json slip_json(const Slip& slip) {
  const std::string& path = slip.path.text();
  const auto [what, subject] = [&]() -> std::pair<const char*, std::string> {
    switch (slip.what) {
      case Slip::Subject::inputs: return {"inputs", "the inputs of B are those"};
      case Slip::Subject::state: return {"state", "the whole state of B is that"};
      case Slip::Subject::stage: return {"stage", fmt::format("stage '{}' in B is that", path)};
      default: return {"field", path + " in B is that"};
    }
  }();
  const std::string distance = counted(static_cast<std::uint64_t>(std::abs(slip.shift)), "step");
  return {{"what", what},
          {"path", path.empty() ? Json() : Json(path)},
          {"shift", slip.shift},
          {"from", to_json(slip.from)},
          {"to", to_json(slip.to)},
          {"summary", fmt::format("a slip: {} of A, {} {}, as seen in steps {} to {}", subject, distance,
                                  slip.shift > 0 ? "late" : "early", slip.from, slip.to)}};
}

Json drift_json(const Drift& drift) {
  Json json{{"path", drift.path.text()},
            {"kind", drift.jump_step ? "jump" : "drift"},
            {"began", to_json(drift.began)},
            {"gap", drift.gap},
            {"gap_step", to_json(drift.gap_step)}};
  if (drift.jump_step) {
    json["jump"] = drift.jump;
    json["jump_step"] = to_json(*drift.jump_step);
    json["summary"] = fmt::format("a jump: {} in B moves by {:+.4g} at step {}", drift.path.text(),
                                  drift.jump, *drift.jump_step);
    return json;
  }
  json["rate"] = drift.rate;
  json["doubling_steps"] = drift.doubling_steps ? Json(*drift.doubling_steps) : Json();
  const std::string growth = drift.doubling_steps
                                 ? fmt::format("doubles every {:.3g} steps", *drift.doubling_steps)
                                 : fmt::format("grows by {:+.3g} a step", drift.rate);
  json["summary"] = fmt::format("a drift: {} parts at step {}; the gap {}, to {:+.4g} at step {}",
                                drift.path.text(), drift.began, growth, drift.gap, drift.gap_step);
  return json;
}

std::vector<std::string> time_summaries(const Json& result) {
  std::vector<std::string> lines;
  for (const char* list : {"slips", "drifts"}) {
    for (const Json& item : result.value(list, Json::array())) lines.push_back(plain(item.at("summary")));
  }
  return lines;
}

}  // namespace steplog::cli
