#include <algorithm>
#include <array>

#include "cli/commands/verbs.hpp"
#include "cli/console/reporter.hpp"
#include "cli/system/interrupt.hpp"
#include "cli/system/janitor.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

constexpr std::array verbs{
    Verb{"record", "Record a game with no player, from a script or at random", define_record},
    Verb{"verify", "Replay recordings in a game and check every hash", define_verify},
    Verb{"why", "Say why a player's recording does not replay: the values and the cause", define_why},
    Verb{"triage", "Replay a folder of players' recordings, and group them by what is wrong", define_triage},
    Verb{"inspect", "Write a page for browsing the state around a step, in one run or two", define_inspect},
    Verb{"diff", "Compare logs; no game is needed", define_diff},
    Verb{"info", "Say what a log holds, and whether it is whole", define_info},
    Verb{"dump", "Print the steps of a log, or the state at one", define_dump},
    Verb{"repair", "Copy the readable steps of a cut or damaged log into a sound one", define_repair},
    Verb{"trim", "Copy a range of steps into a log of their own", define_trim},
    Verb{"check", "Find what keeps a game from repeating, and name the cause", define_check},
    Verb{"minimize", "Shrink a failing recording to the fewest steps and inputs", define_minimize},
    Verb{"rerecord", "Keep the inputs and renew the hashes, after an intended change", define_rerecord},
    Verb{"debug", "Start gdb just before the step that goes wrong", define_debug},
    Verb{"frames", "Compare what a game draws with the pictures that are kept", define_frames},
    Verb{"plot", "Draw numeric fields over steps, or give them as CSV", define_plot},
    Verb{"report", "Merge JSON reports, and show them as text, JUnit or HTML", define_report},
    Verb{"drive", "Step a game by JSON commands on standard input", define_drive},
};

// A program that asked for a verdict as JSON gets one even for bad usage.
bool wants_json_verdict(const std::vector<std::string>& arguments) {
  return !arguments.empty() && arguments[0] != "info" && arguments[0] != "dump" &&
         std::find(arguments.begin(), arguments.end(), "--json") != arguments.end();
}

int report_failure(const Failed& failure, const std::vector<std::string>& arguments) {
  if (wants_json_verdict(arguments)) print_error_json(failure.error);
  print_error_text("steplog: " + printable(failure.error.what()) + '\n');
  return failure.exit_code;
}

int run(const std::vector<std::string>& arguments) {
  catch_interrupts();
  try {
    const Janitor janitor;
    return dispatch(verbs, arguments);
  } catch (const Interrupted&) {
    exit_interrupted();
  } catch (const Failed& failure) {
    return report_failure(failure, arguments);
  } catch (const std::exception& error) {
    return report_failure({Error(Errc::io, error.what())}, arguments);
  }
}

}  // namespace
}  // namespace steplog::cli

int main(int argc, char** argv) { return steplog::cli::run(steplog::detail::program_arguments(argc, argv)); }
