#include "session/environment.hpp"

#include <mutex>

#include "base/text.hpp"
#include "log/header.hpp"
#include "os/system.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

constexpr const char* record_variable = "STEPLOG_RECORD";
constexpr const char* replay_variable = "STEPLOG_REPLAY";

std::optional<std::string> take_variable(const char* name) {
  std::optional<std::string> value = get_environment(name);
  unset_environment(name);
  return value;
}

[[noreturn]] void bad_variable(std::string_view name, std::string_view value, std::string_view wanted) {
  throw Error(Errc::invalid_argument, cat(name, " is '", printable(value), "'; it must be ", wanted));
}

// On Windows, `set NAME=1 && game` leaves a space after the value.
bool is_yes(std::string_view name, const std::string& value) {
  std::string word;
  for (const char letter : value) {
    if (letter != ' ')
      word += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  if (word == "1" || word == "true" || word == "yes" || word == "y" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "n" || word == "off") return false;
  bad_variable(name, value, "1 or 0");
}

// What the first Session found, for the later ones.
struct Variables {
  std::optional<std::string> request, record, replay, seed, detail, overwrite;

  void take_if_set() {
    if (!get_environment(record_variable) && !environment_drives() && sessions > 0) return;
    *this = {take_variable(request_variable), take_variable(record_variable),
             take_variable(replay_variable),  take_variable("STEPLOG_SEED"),
             take_variable("STEPLOG_DETAIL"), take_variable("STEPLOG_OVERWRITE")};
  }

  unsigned sessions = 0;
};

Path numbered(const Path& path, unsigned number) {
  return number == 1 ? path : with_infix(path, cat(number));
}

}  // namespace

bool replay_is_in_environment() { return get_environment(replay_variable).has_value(); }
bool environment_drives() { return get_environment(request_variable) || replay_is_in_environment(); }

Claim claim_environment(Options& options) {
  static std::mutex mutex;  // It guards `variables`.
  static Variables variables;
  const std::lock_guard lock(mutex);
  variables.take_if_set();
  const unsigned number = ++variables.sessions;

  if (variables.request) {
    options.record = options.replay = Path();
    return {number == 1 ? std::optional(Exchange{from_utf8(*variables.request)}) : std::nullopt};
  }
  if (variables.seed) {
    const std::optional<std::uint64_t> seed = parse_decimal(*variables.seed);
    if (!seed) bad_variable("STEPLOG_SEED", *variables.seed, "a whole number");
    options.seed = *seed;
  }
  if (variables.detail) {
    const std::optional<Detail> level = parse_detail(*variables.detail);
    if (!level) bad_variable("STEPLOG_DETAIL", *variables.detail, "hash, fields or full");
    options.detail = *level;
  }
  if (variables.overwrite) options.overwrite = is_yes("STEPLOG_OVERWRITE", *variables.overwrite);
  if (!variables.record && !variables.replay) return {};
  options.record = variables.record ? numbered(from_utf8(*variables.record), number) : Path();
  options.replay = variables.replay && number == 1 ? from_utf8(*variables.replay) : Path();
  return {std::nullopt, true};
}

}  // namespace steplog::detail
