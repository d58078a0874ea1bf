#pragma once

#include <cmath>

#include "base/text.hpp"
#include "log/header.hpp"
#include "os/system.hpp"
#include "protocol/exchange.hpp"
#include "session/session_impl.hpp"

// What the Python package and the Lua module have in common.
namespace steplog::detail {

/// Calls `use(name, member)` for each option that a script can set by name. That leaves out the game's name,
/// its step rate, and the options for stages.
template <class Use>
void for_each_script_option(Options& options, const Use& use) {
#define STEPLOG_OPTION(name) use(#name, options.name)
  use("source_frames_per_second", options.clock.source_frames_per_second);
  use("max_catch_up_steps", options.clock.max_catch_up_steps);
  STEPLOG_OPTION(game_version), STEPLOG_OPTION(seed), STEPLOG_OPTION(first_index);
  STEPLOG_OPTION(record), STEPLOG_OPTION(replay), STEPLOG_OPTION(overwrite), STEPLOG_OPTION(use_environment);
  STEPLOG_OPTION(detail), STEPLOG_OPTION(hash_every), STEPLOG_OPTION(keyframe_every);
  STEPLOG_OPTION(keep_last_seconds), STEPLOG_OPTION(max_field_paths), STEPLOG_OPTION(max_snapshot_bytes);
  STEPLOG_OPTION(sync_every), STEPLOG_OPTION(watch);
  STEPLOG_OPTION(tags), STEPLOG_OPTION(content), STEPLOG_OPTION(files);
  STEPLOG_OPTION(note_changes), STEPLOG_OPTION(note_environment), STEPLOG_OPTION(recent_steps);
#undef STEPLOG_OPTION
}

/// Throws `Errc::invalid_argument` unless `name` is that of a Detail.
inline Detail detail_named(std::string_view name) {
  const std::optional<Detail> detail = parse_detail(name);
  if (!detail)
    throw Error(Errc::invalid_argument, "the option detail must be \"hash\", \"fields\" or \"full\"");
  return *detail;
}

/// Throws `Errc::invalid_argument` unless `seconds` is a time that can have passed.
inline std::uint64_t elapsed_nanoseconds(double seconds) {
  constexpr double longest = 1e9;
  if (!(seconds >= 0 && seconds <= longest))
    throw Error(Errc::invalid_argument, "offer_elapsed: the seconds must be from 0 to 1e9");
  return static_cast<std::uint64_t>(std::llround(seconds * 1e9));
}

/// Whether a script that gives up its Session now has crashed in the eyes of the command. The Session must
/// then not be ended or destroyed. It would reply that the game has only stopped early, and the exit code of
/// an uncaught error is the same as for that.
inline bool dies_under_command(SessionImpl& session) {
  const SessionCore& core = session.core();
  return core.config().has_link && core.phase() != SessionCore::Phase::finished &&
         (core.phase() == SessionCore::Phase::in_step || core.running());
}

struct EndScriptSession {
  void operator()(SessionImpl* session) const {
    if (!dies_under_command(*session)) delete session;
  }
};
using ScriptSession = std::unique_ptr<SessionImpl, EndScriptSession>;

/// Returns the functions of an input that is never a flat row of numbers, and has no `randomize`.
constexpr InputRef::Functions script_input_functions(EncodeFunction encode, LoadFunction load,
                                                     void (*reset)(void* object)) {
  return {{encode, load, [](const void* /*object*/, Buffer* /*data*/) { return std::uint64_t{0}; },
           [](void* /*object*/, ByteSpan /*data*/) { return std::uint64_t{0}; }},
          reset,
          nullptr};
}

/// Describes a build whose simulation runs in an interpreter. The command tells the game's language by the
/// name of its standard library.
inline void inspect_interpreter(BuildFacts& facts, const char* interpreter, const char* language,
                                long language_version) {
  inspect_build(facts);
  facts.compiler = interpreter;
  facts.standard_library = language;
  facts.standard_library_version = language_version;
}

/// Writes the calls that the script is in, innermost first, each as a tab, its file, a tab, its line, a tab
/// and its function. It is empty if this thread runs no script. `kind` is that of the call, such as "clock".
using ScriptStack = const char* (*)(const char* kind);

enum class ProbeUse { none, pins, asks_for_stacks };

/// Lets the probe of `steplog check` name the script's line in place of the interpreter's. Returns what the
/// probe does in this run.
inline ProbeUse give_probe(ScriptStack stack) {
  const auto take = reinterpret_cast<int (*)(ScriptStack)>(find_function("steplog_probe_script_stack"));
  return take != nullptr ? ProbeUse{take(stack)} : ProbeUse::none;
}

/// Asks the probe how the calling line should vary the "order" of a table's keys, or the "entropy" of a
/// generator. Returns 0 for the pinned condition. Call it only if there is a probe.
inline std::uint64_t probe_variant(const char* kind, const char* function) {
  static const auto ask = reinterpret_cast<std::uint64_t (*)(const char*, const char*)>(
      find_function("steplog_probe_script_variant"));
  return ask(kind, function);
}

}  // namespace steplog::detail
