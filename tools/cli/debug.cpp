#include "steplog/analysis/debug.hpp"

#include "console.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_debug(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<DebugOptions>();
  command.path("recording", "The log", *recording, Need::required);
  command.game(options->replay.game);
  command.reference(options->replay.reference,
                    "A build that matches the log, to find the very element that differs");
  command.number("--step", "Stop before this step, and not the one that diverges or is fatal", options->step);
  command.texts("--field", "PATH", "Watch this field, and not those that differ",
                [&fields = options->fields](const std::string& path) { fields.push_back(path); });
  command.text("--debugger", "CMD", "gdb, with any arguments of its own",
               [&debugger = options->debugger](const std::string& text) { debugger = text; });
  command.examples(
      "  steplog debug --game ./pong bug.steplog\n"
      "  steplog debug --game ./pong bug.steplog --step 412 --field 'units[17].hp'\n"
      "  steplog debug --game ./pong bug.steplog --debugger 'gdb -batch -ex continue -ex backtrace'");
  command.action([recording, options] {
    return debug(*recording, *options, [](const std::string& line) { print_remarks({line}); });
  });
}

}  // namespace steplog::cli
