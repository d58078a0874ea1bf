
#include <nlohmann/json.hpp>

#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/diff/step_values.hpp"
#include "cli/files/output.hpp"
#include "cli/files/text_file.hpp"
#include "cli/frames/png.hpp"
#include "cli/game/driven_game.hpp"
#include "cli/json/members.hpp"
#include "cli/logs/repair.hpp"
#include "cli/plot/columns.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {
namespace {

Json position_json(const DriveResponse& response) {
  Json json{{"ok", true}, {"index", to_json(response.next_index)}, {"hash", hex(response.hash)}};
  if (response.finding.verdict != Verdict::match) {
    json["verdict"] = to_string(response.finding.verdict);
    json["message"] = response.finding.message;
  }
  return json;
}

Json state_json(DrivenGame& game, Members& command) {
  const FieldPath path(command.text("path", ""));
  command.require_no_more();
  const DriveResponse response = game.state();
  const FieldPath whole = path.is_general() ? list_of_column(path) : path;
  std::optional<Value> value = value_at(Tree(response.state).root(), whole);
  if (!value && whole.is_within(FieldPath("input")))
    value = input_value_at(Tree(game.last_input()).root(), whole);
  const auto refuse = [&path] { reject(fmt::format("the state has no field '{}'", path.text())); };
  if (!value) refuse();
  const Tree found(*value);
  Json json = position_json(response);
  if (!path.is_general()) {
    json["state"] = to_json(found.root());
    return json;
  }
  json["state"] = json["paths"] = Json::array();
  for (const Element& element : elements_of_column(found.root(), path)) {
    json["state"].push_back(to_json(Tree(element.value).root()));
    json["paths"].push_back(element.path.text());
  }
  const Field list = through_choices(found.root());
  if (json["paths"].empty() && (!is_sequence(list.tag()) || list.size() != 0)) refuse();
  return json;
}

void write_frame(DrivenGame& game, Members& command) {
  const Path file = from_utf8(command.text("file", std::nullopt));
  const auto width = static_cast<int>(command.number("width", 640, 1, Image::max_side));
  const auto height = static_cast<int>(command.number("height", 480, 1, Image::max_side));
  const View view{command.real("blend", 0, 1), command.text("viewpoint", "")};
  command.require_no_more();
  if (file.extension() != ".png") reject("file must end in .png");
  write_file(file, encode_png(game.frame(width, height, view)));
}

// Nothing for `quit`.
std::optional<Json> serve(DrivenGame& game, Members command) {
  const std::string verb = command.text("cmd", std::nullopt);
  if (verb == "step") {
    const std::uint64_t count = command.number("count", 1);
    const std::optional<Json> input = command.take("input");
    command.require_no_more();
    return position_json(game.step(count, input ? from_json(*input) : Value()));
  }
  if (verb == "seek") {
    const std::uint64_t index = command.number("index", std::nullopt);
    command.require_no_more();
    return position_json(game.seek(index));
  }
  if (verb == "state") return state_json(game, command);
  if (verb == "frame") {
    write_frame(game, command);
  } else if (verb != "hash" && verb != "quit") {
    reject(fmt::format("unknown cmd '{}'; there are step, seek, state, hash, frame and quit", verb));
  }
  command.require_no_more();
  return verb == "quit" ? std::nullopt : std::optional(position_json(game.ask({})));
}

// Serves JSON commands from standard input until `quit` or its end, and returns the exit code.
int drive(DrivenGame::Setup setup, const Output& output) {
  setup.keeps_log = !output.path.empty();
  if (setup.keeps_log) output.check(setup.replay);
  if (setup.seed && !setup.replay.empty()) reject("--seed does not go with --replay, whose log has its own");
  const auto send = [](const Json& json) {
    print(json_text(json) + '\n');
    flush_output();
  };
  DrivenGame game(setup);
  LineReader lines("-");
  bool quits = false;
  bool diverged = false;
  for (std::string line; !quits && !game.ending() && lines.next(line);) {
    if (line.find_first_not_of(" \t") == std::string::npos) continue;
    try {
      const std::optional<Json> response = serve(game, Members(parse_json(line)));
      quits = !response;
      diverged = diverged || (response && response->contains("verdict"));
      if (response) send(*response);
    } catch (const Error& error) {
      send({{"ok", false}, {"error", error.what()}});
    }
  }
  const Path log = game.finish();
  if (setup.keeps_log) repair(log, output);
  if (quits) send({{"ok", true}});  // Only now, so that whoever reads it finds the log written.
  return game.ending() || diverged ? exit_code(Verdict::diverged) : 0;
}

}  // namespace

void define_drive(Command& command) {
  const auto setup = std::make_shared<DrivenGame::Setup>();
  const auto output = std::make_shared<Output>();
  command.game(setup->game);
  command.path("--replay", "A log to follow, until a step is given an input", setup->replay);
  command.number("--seed", "The seed of a new game (default 0)", setup->seed);
  command.output(*output, Need::optional);
  command.examples(R"(  steplog drive --game ./pong -o bot.steplog
  {"cmd": "step", "input": {"up": true}, "count": 30}
  {"cmd": "state", "path": "ball.x"}
  {"cmd": "seek", "index": 10}
  {"cmd": "frame", "file": "now.png", "width": 320, "height": 240}
  {"cmd": "hash"}
  {"cmd": "quit"})");
  command.action([setup, output] { return drive(*setup, *output); });
}

}  // namespace steplog::cli
