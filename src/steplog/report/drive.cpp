#include "steplog/report/drive.hpp"

#include <nlohmann/json.hpp>

#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/lines.hpp"
#include "steplog/analysis/members.hpp"
#include "steplog/analysis/png.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {
namespace {

Json position_json(const Answer& answer) {
  Json json{{"ok", true}, {"index", to_json(answer.next_index)}, {"hash", hex(answer.hash)}};
  if (answer.finding.verdict != Verdict::match) {
    json["verdict"] = to_string(answer.finding.verdict);
    json["message"] = answer.finding.message;
  }
  return json;
}

Json state_json(Puppet& puppet, Members& command) {
  const std::string path = command.text("path", "");
  command.require_no_more();
  Order order;
  order.kind = Order::Kind::state;
  const Answer answer = puppet.ask(order);
  const std::optional<Value> value = value_at(Tree(answer.state).root(), path);
  if (!value) reject(cat("the state has no field '", path, "'"));
  Json json = position_json(answer);
  json["state"] = to_json(Tree(*value).root());
  return json;
}

void write_frame(Puppet& puppet, Members& command) {
  const Path file = from_utf8(command.text("file", std::nullopt));
  const auto width = static_cast<int>(command.number("width", 640, 1, Image::max_side));
  const auto height = static_cast<int>(command.number("height", 480, 1, Image::max_side));
  const View view{command.real("blend", 0, 1), command.text("viewpoint", "")};
  command.require_no_more();
  if (file.extension() != ".png") reject("file must end in .png");
  write_file(file, encode_png(puppet.frame(width, height, view)));
}

// Nothing for `quit`.
std::optional<Json> serve(Puppet& puppet, Members command) {
  const std::string verb = command.text("cmd", std::nullopt);
  if (verb == "step") {
    const std::uint64_t count = command.number("count", 1);
    const std::optional<Json> input = command.take("input");
    command.require_no_more();
    return position_json(puppet.step(count, input ? from_json(*input) : Value()));
  }
  if (verb == "seek") {
    const std::uint64_t index = command.number("index", std::nullopt);
    command.require_no_more();
    return position_json(puppet.seek(index));
  }
  if (verb == "state") return state_json(puppet, command);
  if (verb == "frame") {
    write_frame(puppet, command);
  } else if (verb != "hash" && verb != "quit") {
    reject(cat("unknown cmd '", verb, "'; there are step, seek, state, hash, frame and quit"));
  }
  command.require_no_more();
  return verb == "quit" ? std::nullopt : std::optional(position_json(puppet.ask({})));
}

}  // namespace

int drive(Puppet::Setup setup, const Output& output, const std::function<void(std::string_view)>& reply) {
  setup.keeps_log = !output.path.empty();
  if (setup.keeps_log) output.check(setup.replay);
  if (setup.seed && !setup.replay.empty()) reject("--seed does not go with --replay, whose log has its own");
  const auto send = [&](const Json& json) {
    reply(json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n');
  };
  Puppet puppet(setup);
  LineReader lines("-");
  bool quits = false;
  bool diverged = false;
  for (std::string line; !quits && !puppet.ending() && lines.next(line);) {
    if (line.find_first_not_of(" \t") == std::string::npos) continue;
    try {
      const std::optional<Json> answer = serve(puppet, Members(parse_json(line)));
      quits = !answer;
      diverged = diverged || (answer && answer->contains("verdict"));
      if (answer) send(*answer);
    } catch (const Error& error) {
      send({{"ok", false}, {"error", error.what()}});
    }
  }
  const Path log = puppet.finish();
  if (setup.keeps_log) repair(log, output, {});
  if (quits) send({{"ok", true}});  // Only now, so that whoever reads it finds the log written.
  return puppet.ending() || diverged ? exit_code(Verdict::diverged) : 0;
}

}  // namespace steplog::detail
