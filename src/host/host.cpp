#include "host/host.hpp"

#include <cstdio>

#include "host/viewer.hpp"
#include "os/system.hpp"
#include "run/arguments.hpp"
#include "session/environment.hpp"
#include "steplog/pacer.hpp"

namespace steplog::detail {
namespace {

constexpr std::string_view host_usage =
    "  --terminal      play or watch in the terminal\n"
    "  --headless      with --replay: only check the log\n"
    "  --stamp PATH    write a field on the picture; PATH@X,Y says where\n"
    "  --scope PATH    the same, with a waveform of its last 120 steps\n"
    "With --replay it is a viewer, and --record names the log for taking over.\n";

void play(const HostedType& type, Runner& runner, Host& host, HostOptions options, Overlay& overlay) {
  const auto wants_quit = [&] {
    type.configure(runner.game().state().object, options);
    return options.quit;
  };
  Pacer pacer(0);
  while (!wants_quit()) {
    pacer.set_rate(host.apply(options));
    const Plan plan = runner.session().offer_elapsed(pacer.wait());
    host.poll();
    const Input& waiting = host.input().peek();
    if (host.interrupted() || (options.exit_key && waiting.keys.was_pressed(*options.exit_key))) return;
    if (waiting.window.close_requested && !options.handles_close) return;

    for (std::uint32_t i = 0; i < plan.steps; ++i) {
      type.read_input(host.input().take(), runner.game().input().object);
      runner.step();
      runner.show_state(overlay, false);
      if (wants_quit()) return;
      host.apply(options);  // So that the very next input shows what came of a request.
    }
    std::vector<std::string> lines;
    if (const std::optional<Error> error = runner.session().error())
      lines.push_back(printable(error->what()));
    Image& image = host.begin_frame(lines.size());
    runner.game().draw(image, {runner.session().clock().blend(), ""});
    overlay.draw(image);
    host.present(lines);
  }
}

HostOptions first_options(const HostedType& type, Runner& runner) {
  HostOptions options;
  options.title = runner.session().options().game;
  type.configure(runner.game().state().object, options);
  return options;
}

int watch(const HostedType& type, OpenHost open, Options options, Overlay& overlay) {
  const Path takeover = std::exchange(options.record, {});
  BackgroundVerifier verifier(type.game, options);
  Runner runner(type.game, options, {.keep_going = true});
  const HostOptions host_options = first_options(type, runner);
  std::unique_ptr<Host> host = open(host_options);
  Viewer viewer(runner, verifier, *host, host_options, takeover, overlay);
  const bool taken_over = viewer.run();
  if (taken_over) play(type, runner, *host, host_options, overlay);
  host.reset();
  if (!taken_over) return viewer.report();
  print_message("recorded to " + printable(to_utf8(runner.session().options().record)));
  return runner.finish();
}

int play_live(const HostedType& type, OpenHost open, Arguments arguments, Overlay& overlay) {
  Runner runner(type.game, std::move(arguments.options), arguments.mode);
  const HostOptions options = first_options(type, runner);
  std::unique_ptr<Host> host;
  try {
    host = open(options);
  } catch (const Error&) {
    // An empty log would be in the way of the next try.
    const bool has_log = runner.session().recording();
    runner.session().finish();
    std::error_code ignored;
    if (has_log) std::filesystem::remove(runner.session().options().record, ignored);
    throw;
  }
  runner.show_state(overlay, true);
  play(type, runner, *host, options, overlay);
  host.reset();
  return runner.finish();
}

}  // namespace

int run_hosted(const HostedType& type, OpenHost window, OpenHost terminal, int argc, char** argv) {
  try {
    Arguments arguments = parse_arguments(type.game.options(), argc, argv, !environment_drives());
    const auto given = [&others = arguments.others](std::string_view flag) {
      return std::find(others.begin(), others.end(), flag) != others.end();
    };
    if (arguments.help)
      return std::fputs(cat(usage(arguments.options.game), host_usage).c_str(), stdout) < 0 ? 2 : 0;
    if (arguments.unattended() || given("--headless")) return run_headless(type.game, argc, argv);
    const OpenHost open = window == nullptr || given("--terminal") ? terminal : window;
    Overlay overlay(arguments.stamps);
    if (arguments.options.replay.empty()) return play_live(type, open, std::move(arguments), overlay);
    arguments.options.use_environment = false;
    return watch(type, open, std::move(arguments.options), overlay);
  } catch (const Error& error) {
    return print_error(error);
  }
}

}  // namespace steplog::detail
