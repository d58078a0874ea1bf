#include "steplog/analysis/record.hpp"

#include "reporter.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_record(Command& command) {
  const auto options = std::make_shared<RecordOptions>();
  Request& request = options->request;
  command.game(options->game);
  command.output(options->output);
  command.path("--inputs", "A script of JSON lines, or - for standard input", options->script);
  command.flag("--random", "Make up the inputs from the seed; 3600 steps unless --steps says otherwise",
               options->random);
  command.number("--steps", "How many steps to record; those with no other input get the default",
                 request.stop_before);
  command.number("--seed", "The game's seed (default 0)", request.seed);
  command.text(
      "--detail", "LEVEL", "hash, fields (the default) or full", [&request](const std::string& name) {
        request.detail = parse_detail(name);
        if (!request.detail)
          throw Error(Errc::invalid_argument, cat("--detail needs hash, fields or full, not '", name, "'"));
      });
  command.number("--hash-every", "Hash one step in this many", request.hash_every);
  command.number("--keyframe-every", "Save the state after this many steps; 0 is never (default 4096)",
                 request.keyframe_every);
  command.texts("--tag", "KEY=VALUE", "A note to keep in the log", [&request](const std::string& tag) {
    const std::size_t split = tag.find('=');
    if (split == std::string::npos)
      throw Error(Errc::invalid_argument, cat("--tag needs KEY=VALUE, not '", tag, "'"));
    request.tags[tag.substr(0, split)] = tag.substr(split + 1);
  });
  command.words("--watch", "PATH", "Fields whose values to log on every step, for plot and diff",
                request.watch);
  command.examples(
      "  steplog record --game ./pong --random --steps 3600 --seed 7 -o run.steplog\n"
      "  echo '{\"input\": {\"left\": true}, \"repeat\": 30}' | steplog record --game ./pong --inputs - -o "
      "left.steplog");
  command.action([options] {
    const Outcome outcome = record(*options, ProgressBar("recording").callback());
    if (outcome.finding.verdict == Verdict::error && !outcome.death)
      throw Error(Errc::invalid_argument, outcome.finding.message);
    if (outcome.finding.verdict != Verdict::match) return print_outcome(outcome);
    print_lines(outcome.notes);
    for (const std::string& warning : outcome.finding.warnings) print_remarks({"warning: " + warning});
    return 0;
  });
}

}  // namespace steplog::cli
