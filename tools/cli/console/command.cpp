#include "cli/console/command.hpp"

#include <CLI/CLI.hpp>
#include <list>

#include "cli/console/console.hpp"
#include "cli/system/shell_words.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

[[noreturn]] void refuse(const std::string& option, std::string_view wanted, const std::string& given) {
  reject(fmt::format("{} needs {}, not '{}'", option.substr(option.find(',') + 1), wanted, given));
}

Path path_from(const std::string& option, const std::string& given) {
  if (given.empty()) refuse(option, "a path", given);
  return from_utf8(given);
}

// The file need not exist yet.
bool is_same_file(const Path& a, const Path& b) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const Path whole = fs::weakly_canonical(fs::absolute(a, unknown), unknown);
  return fs::equivalent(a, b, unknown) ||
         (!whole.empty() && whole == fs::weakly_canonical(fs::absolute(b, unknown), unknown));
}

constexpr const char* game_help = "The game: a program, or a command split at spaces with no shell";

}  // namespace

Command::Command(CLI::App& parent, const std::string& name, const std::string& summary)
    : app_(parent.add_subcommand(name, summary)) {}

bool Command::chosen() const { return app_->parsed(); }
const std::string& Command::name() const { return app_->get_name(); }
void Command::examples(const std::string& lines) { app_->footer("Examples:\n" + lines); }

void Command::text(const std::string& names, const std::string& placeholder, const std::string& help,
                   const std::function<void(const std::string&)>& take, Need need) {
  app_->add_option_function<std::string>(names, take, help)
      ->type_name(placeholder)
      ->required(need == Need::required);
}

void Command::texts(const std::string& names, const std::string& placeholder, const std::string& help,
                    std::function<void(const std::string&)> take, Need need) {
  // The words are taken as they are: CLI11's own conversion would read "[a,b]" as two.
  const auto take_all = [take = std::move(take)](const CLI::results_t& all) {
    std::for_each(all.begin(), all.end(), take);
    return true;
  };
  CLI::Option* option =
      app_->add_option(names, take_all, help)->type_name(placeholder)->required(need == Need::required);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (names[0] != '-') option->expected(1, -1)->allow_extra_args();
}

void Command::words(const std::string& names, const std::string& placeholder, const std::string& help,
                    std::vector<std::string>& into, Need need) {
  texts(
      names, placeholder, help, [&into](const std::string& given) { into.push_back(given); }, need);
  app_->get_option(names)->expected(1, -1)->allow_extra_args();
}

void Command::flag(const std::string& names, const std::string& help, bool& into) {
  app_->add_flag(names, into, help);
}

void Command::path(const std::string& names, const std::string& help, Path& into, Need need) {
  const auto take = [this, names, &into](const std::string& given) {
    inputs_.push_back(into = path_from(names, given));
  };
  text(names, "FILE", help, take, need);
}

void Command::paths(const std::string& name, const std::string& help, std::vector<Path>& into) {
  const auto take = [this, &into](const std::string& given) {
    inputs_.push_back(into.emplace_back(from_utf8(given)));
  };
  texts(name, "PATH", help, take, Need::required);
}

void Command::output_path(const std::string& names, const std::string& help, Path& into, Need need,
                          const char* placeholder) {
  const auto take = [this, names, &into](const std::string& given) {
    outputs_.push_back(into = path_from(names, given));
  };
  text(names, placeholder, help, take, need);
}

std::uint64_t Command::parse_number(const std::string& option, const std::string& digits, std::uint64_t max) {
  const std::optional<std::uint64_t> number = parse_decimal(digits);
  if (!number || *number > max) refuse(option, fmt::format("a whole number from 0 to {}", max), digits);
  return *number;
}

void Command::note_game(const std::string& command, std::function<Game&()> game) {
  games_.push_back(std::move(game));
  try {
    for (const std::string& word : split_command(command)) {
      std::error_code ignored;
      if (std::filesystem::is_regular_file(from_utf8(word), ignored)) inputs_.push_back(from_utf8(word));
    }
  } catch (const Error&) {  // Starting the game reports it.
  }
}

void Command::game(Game& into) {
  const auto take = [this, &into](const std::string& command) {
    note_game(into.command = command, [&into]() -> Game& { return into; });
  };
  text("--game", "CMD", game_help, take, Need::required);
  add_game_options();
}

void Command::game(std::optional<Game>& into, const std::string& help) {
  text("--game", "CMD", help, [this, &into](const std::string& command) {
    note_game(command, [&game = into.emplace(Game{command})]() -> Game& { return game; });
  });
  add_game_options();
}

void Command::games(std::vector<Game>& into, const std::string& help) {
  const auto take = [this, &into](const std::string& command) {
    into.push_back({command});
    note_game(command, [&into, i = into.size() - 1]() -> Game& { return into[i]; });
  };
  texts("--game", "CMD", help, take, Need::required);
  add_game_options();
}

void Command::reference(std::optional<Game>& into, const std::string& help) {
  text("--reference", "CMD", help, [this, &into](const std::string& command) {
    note_game(command, [&game = into.emplace(Game{command})]() -> Game& { return game; });
  });
}

void Command::add_game_options() {
  text("--timeout", "SECONDS",
       "How long the game may go without finishing a step; 0 is for ever (default 60)",
       [this](const std::string& given) {
         char* end = nullptr;
         timeout_seconds_ = std::strtod(given.c_str(), &end);
         if (given.empty() || *end != '\0' || !(timeout_seconds_ >= 0))
           refuse("--timeout", "a number of seconds", given);
       });
  text("--debug-files", "DIR", "Where the debug files of a stripped game are, if not beside it",
       [this](const std::string& given) {
         std::error_code ignored;
         if (!std::filesystem::is_directory(from_utf8(given), ignored))
           refuse("--debug-files", "a folder", given);
         search_for_debug_files_in(from_utf8(debug_files_ = given));
       });
}

void Command::output(Output& into, Need need) {
  output_path("-o,--output", "The log to write", into.path, need);
  flag("--force", "Replace the output if it exists", into.force);
}

void Command::read_limits(ReadOptions& into) {
  text("--max-snapshot-mib", "N", "The largest saved state to accept (default 1024)",
       [&into](const std::string& digits) {
         into.max_snapshot_bytes =
             mebibyte * parse_number("--max-snapshot-mib", digits, ceiling_snapshot_bytes / mebibyte);
       });
}

void Command::check_outputs() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    const auto is_output = [&](const Path& other) { return is_same_file(*output, other); };
    if (std::any_of(inputs_.begin(), inputs_.end(), is_output))
      throw Error(Errc::exists, fmt::format("{}: the output would replace an input", to_utf8(*output)));
    if (std::any_of(outputs_.begin(), output, is_output))
      reject(fmt::format("{}: two outputs would be written to this one file", to_utf8(*output)));
  }
}

int Command::run() const {
  for (const auto& game : games_) {
    game().timeout_seconds = timeout_seconds_;
    game().debug_files = debug_files_;
  }
  try {
    check_outputs();
    for (const auto& prepare : preparations_) prepare();
    const int code = run_();
    flush_output();
    return code;
  } catch (const Error& error) {
    fail({error});
  } catch (const std::bad_alloc&) {
    fail({Error(Errc::limit, "memory ran out")});
  } catch (const std::exception& error) {
    fail({Error(Errc::io, error.what())});
  }
}

void Command::fail(Failed failure) const {
  for (const auto& react : reactions_) react(failure);
  throw Failed(failure);
}

bool Command::was_given(const std::string& option) const { return app_->count(option) != 0; }

std::string Command::given_text(const std::string& option) const {
  return was_given(option) ? app_->get_option(option)->results().back() : "";
}

int dispatch(std::span<const Verb> verbs, const std::vector<std::string>& arguments) {
  CLI::App app("steplog records a fixed-step game, replays it, and names the step and the field that differ.",
               "steplog");
  app.allow_windows_style_options(false);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("steplog {}", library_version()));
  app.footer(
      "Examples:\n"
      "  steplog record --game ./pong --random --steps 3600 -o run.steplog\n"
      "  steplog verify --game ./pong run.steplog\n"
      "  steplog diff linux.steplog windows.steplog\n\n"
      "Exit codes: 0 match, 1 a difference or a crash, 2 nothing could be judged, 3 a log with no end.\n"
      "Each command has its own --help.");
  std::list<Command> commands;
  for (const Verb& verb : verbs) verb.define(commands.emplace_back(app, verb.name, verb.summary));
  const auto chosen = [&] {
    return std::find_if(commands.begin(), commands.end(), std::mem_fn(&Command::chosen));
  };

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const std::runtime_error& error) {
    const std::string verb = chosen() == commands.end() ? "" : chosen()->name() + ' ';
    Failed failure{Error(Errc::invalid_argument, fmt::format("{}; see steplog {}--help", error.what(), verb)),
                   true};
    if (chosen() != commands.end()) chosen()->fail(std::move(failure));
    throw Failed(failure);
  }
  if (chosen() != commands.end()) return chosen()->run();
  print_error_text(app.help());
  return exit_code(Verdict::error);
}

}  // namespace steplog::cli
