#include "run/arguments.hpp"

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "session/environment.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

class Words {
 public:
  Words(int argc, char** argv) : words_(program_arguments(argc, argv)) {}

  [[nodiscard]] bool empty() const { return next_ == words_.size(); }
  std::string take() { return words_[next_++]; }

  bool flag(std::string_view name) {
    if (words_[next_] != name) return false;
    ++next_;
    return true;
  }

  // "--name value" or "--name=value".
  std::optional<std::string> text(std::string_view name) {
    if (words_[next_].starts_with(cat(name, '='))) return take().substr(name.size() + 1);
    if (!flag(name)) return std::nullopt;
    if (empty()) throw Error(Errc::invalid_argument, cat(name, " needs a value"));
    return take();
  }

  std::optional<std::uint64_t> number(std::string_view name) {
    const std::optional<std::string> digits = text(name);
    const std::optional<std::uint64_t> value = digits ? parse_decimal(*digits) : std::nullopt;
    if (digits && !value) {
      throw Error(Errc::invalid_argument, cat(name, " needs a whole number, not '", printable(*digits), "'"));
    }
    return value;
  }

 private:
  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

}  // namespace

bool Arguments::unattended() const { return mode.stop_before || environment_drives(); }

Arguments parse_arguments(Options options, int argc, char** argv, bool has_picture) {
  Arguments parsed{std::move(options), {}, false, {}};
  bool random = false;
  for (Words words(argc, argv); !words.empty();) {
    if (words.flag("--help") || words.flag("-h")) {
      parsed.help = true;
    } else if (words.flag("--random")) {
      random = true;
    } else if (words.flag("--overwrite")) {
      parsed.options.overwrite = true;
    } else if (const auto record = words.text("--record")) {
      parsed.options.record = from_utf8(*record);
    } else if (const auto replay = words.text("--replay")) {
      parsed.options.replay = from_utf8(*replay);
    } else if (const auto stamp = words.text("--stamp")) {
      parsed.stamps.push_back(Stamp::parse(*stamp, false));
    } else if (const auto scope = has_picture ? words.text("--scope") : std::nullopt) {
      parsed.stamps.push_back(Stamp::parse(*scope, true));
    } else if (const auto seed = words.number("--seed")) {
      parsed.options.seed = *seed;
    } else if (const auto seconds = words.number("--keep-last")) {
      parsed.options.keep_last_seconds =
          static_cast<std::uint32_t>(std::min<std::uint64_t>(*seconds, UINT32_MAX));
    } else if (const auto steps = words.number("--steps")) {
      parsed.mode.stop_before = steps;
    } else {
      parsed.others.push_back(words.take());
    }
  }
  if (random && !parsed.mode.stop_before) throw Error(Errc::invalid_argument, "--random needs --steps");
  if (parsed.mode.stop_before) {
    if (!parsed.options.replay.empty() || replay_is_in_environment()) {
      throw Error(Errc::invalid_argument,
                  "--steps does not go with a replay, which runs to the end of its log");
    }
    parsed.mode.input = random ? InputKind::random : InputKind::defaults;
  }
  return parsed;
}

std::string usage(std::string_view game) {
  return cat("Usage: ", game, " [options]\n",
             "  --record FILE   write a log\n"
             "  --overwrite     let it replace a file that exists\n"
             "  --keep-last N   keep only the last N seconds in it\n"
             "  --replay FILE   replay a log and check every hash\n"
             "  --seed N        the seed of a new run\n"
             "  --steps N       run N steps of default input, with no player\n"
             "  --random        with --steps: make up the input\n");
}

}  // namespace steplog::detail
