#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/files/output.hpp"
#include "cli/game/game.hpp"
#include "log/reader.hpp"

namespace CLI {
class App;
}

namespace steplog::cli {

enum class Need { optional, required };

/// What `dispatch` throws when a verb fails as a whole, before or instead of giving verdicts.
struct Failed {
  Error error;
  bool is_bad_usage = false;
  int exit_code = steplog::exit_code(verdict_for(error.code()));
};

/// One verb and its options. It hides CLI11, which is slow to compile and would read `010` as 8. The
/// variables that options are bound to must live as long as the Command.
class Command {
 public:
  Command(CLI::App& parent, const std::string& name, const std::string& summary);

  void examples(const std::string& lines);
  /// Adds an option that takes one word. A name with no dashes makes it a positional argument.
  void text(const std::string& names, const std::string& placeholder, const std::string& help,
            const std::function<void(const std::string&)>& take, Need need = Need::optional);
  /// Adds an option that may be given many times.
  void texts(const std::string& names, const std::string& placeholder, const std::string& help,
             std::function<void(const std::string&)> take, Need need = Need::optional);
  /// Adds an option that takes all the words that follow it, and may be given many times.
  void words(const std::string& names, const std::string& placeholder, const std::string& help,
             std::vector<std::string>& into, Need need = Need::optional);
  void flag(const std::string& names, const std::string& help, bool& into);
  void path(const std::string& names, const std::string& help, Path& into, Need need = Need::optional);
  void paths(const std::string& name, const std::string& help, std::vector<Path>& into);
  /// Adds a path that the verb writes. `run` refuses one that names an input, a game's program or another
  /// output.
  void output_path(const std::string& names, const std::string& help, Path& into, Need need = Need::optional,
                   const char* placeholder = "FILE");

  template <class Number>
  void number(const std::string& names, const std::string& help, Number& into) {
    using Plain = std::remove_cvref_t<decltype(*std::optional(into))>;
    text(names, "N", help, [names, &into](const std::string& digits) {
      into = static_cast<Plain>(parse_number(names, digits, std::numeric_limits<Plain>::max()));
    });
  }

  // The options that several verbs share. Each `game` adds --timeout and --debug-files, which hold for the
  // reference too.
  void game(Game& into);
  void game(std::optional<Game>& into, const std::string& help);
  void games(std::vector<Game>& into, const std::string& help);
  void reference(std::optional<Game>& into, const std::string& help);
  void output(Output& into, Need need = Need::required);
  void read_limits(ReadOptions& into);

  /// What to do if this verb is chosen. It returns the exit code.
  void action(std::function<int()> run) { run_ = std::move(run); }
  /// Adds something to do just before the action, or when the arguments or the action have failed.
  void before_action(std::function<void()> prepare) { preparations_.push_back(std::move(prepare)); }
  void on_failure(std::function<void(Failed&)> react) { reactions_.push_back(std::move(react)); }

  /// These two work even if the arguments could not all be parsed.
  [[nodiscard]] bool was_given(const std::string& option) const;
  [[nodiscard]] std::string given_text(const std::string& option) const;

  [[nodiscard]] bool chosen() const;
  [[nodiscard]] int run() const;
  [[noreturn]] void fail(Failed failure) const;
  [[nodiscard]] const std::string& name() const;

 private:
  static std::uint64_t parse_number(const std::string& option, const std::string& digits, std::uint64_t max);

  void add_game_options();
  void note_game(const std::string& command, std::function<Game&()> game);
  void check_outputs() const;

  CLI::App* app_;
  std::vector<Path> inputs_;
  std::vector<Path> outputs_;
  double timeout_seconds_ = Game().timeout_seconds;
  std::string debug_files_;
  std::vector<std::function<Game&()>> games_;
  std::vector<std::function<void()>> preparations_;
  std::vector<std::function<void(Failed&)>> reactions_;
  std::function<int()> run_;
};

struct Verb {
  const char* name;
  const char* summary;
  void (*define)(Command& command);
};

/// Parses the arguments and runs the verb that they choose. Throws Failed or Interrupted.
int dispatch(std::span<const Verb> verbs, const std::vector<std::string>& arguments);

}  // namespace steplog::cli
