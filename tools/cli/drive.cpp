#include "steplog/report/drive.hpp"

#include "console.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_drive(Command& command) {
  const auto setup = std::make_shared<Puppet::Setup>();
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
  command.action([setup, output] {
    return drive(*setup, *output, [](std::string_view line) {
      print(line);
      flush_output();
    });
  });
}

}  // namespace steplog::cli
