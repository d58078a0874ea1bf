#include "session/set_up.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "log/language.hpp"
#include "session/environment.hpp"
#include "session/input/generated_input.hpp"
#include "session/input/log_input.hpp"
#include "session/input/script_input.hpp"
#include "session/own_heap.hpp"
#include "session/record/surroundings.hpp"
#include "session/remote/command_link.hpp"
#include "session/remote/drive_server.hpp"
#include "session/remote/gdb_script.hpp"
#include "session/remote/trace_hooks.hpp"

namespace steplog::detail {
namespace {

void validate(const Options& options) {
  static_cast<void>(Clock(options.clock));
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw Error(Errc::invalid_argument, cat("Options::", rule));
  };
  require(options.hash_every != 0, "hash_every must be at least 1");
  require(options.detail <= Detail::full, "detail must be hash, fields or full");
  require(options.max_field_paths != 0 && options.max_field_paths <= max_paths,
          "max_field_paths must be 1 to 4096");
  require(options.max_snapshot_bytes <= ceiling_snapshot_bytes, "max_snapshot_bytes must be at most 3.5 GiB");
  require(options.max_lead != 0 && options.max_lead <= max_leading_inputs, "max_lead must be 1 to 4096");
  require(options.recent_steps <= 65536, "recent_steps must be at most 65536");
  std::error_code ignored;
  if (!options.record.empty() && std::filesystem::equivalent(options.record, options.replay, ignored)) {
    throw Error(Errc::exists,
                cat(to_utf8(options.record), ": cannot record over the log that is being replayed"));
  }
}

// A log that a replay writes is to be compared with the one replayed, so it is made the same way.
void inherit(Options& options, const LogReader& log) {
  const Header& replayed = log.header();
  options.seed = replayed.seed;
  options.first_index = log.start().index;
  options.detail = std::max(replayed.detail, options.detail == Detail::full ? Detail::full : Detail::hash);
  options.hash_every = replayed.hash_every;
  options.keyframe_every = replayed.keyframe_every;
  for (const auto& [key, value] : replayed.tags) options.tags[key] = value;
}

void apply_overrides(const Request& request, Options& options) {
  options.seed = request.seed.value_or(options.seed);
  options.detail = request.detail.value_or(options.detail);
  options.hash_every = request.hash_every.value_or(options.hash_every);
  options.keyframe_every = request.keyframe_every.value_or(options.keyframe_every);
  options.max_snapshot_bytes = request.max_snapshot_bytes.value_or(options.max_snapshot_bytes);
  for (const auto& [key, value] : request.tags) options.tags[key] = value;
  for (const std::string& path : request.watch) {
    if (std::find(options.watch.begin(), options.watch.end(), path) == options.watch.end())
      options.watch.push_back(path);
  }
}

InputKind input_kind_of(Source source) {
  switch (source) {
    case Source::game: return InputKind::live;
    case Source::log: return InputKind::log;
    case Source::script: return InputKind::script;
    case Source::random: return InputKind::random;
    default: return InputKind::defaults;
  }
}

void obey_request(const Request& request, RunConfig& config) {
  config.options.record = from_utf8(request.record);
  config.options.replay = from_utf8(request.replay);
  config.options.overwrite = true;
  config.options.keep_last_seconds = 0;
  config.mode = {input_kind_of(request.source),
                 request.stop_before,
                 request.keep_going,
                 request.lenient,
                 request.start_from,
                 config.mode.owns_loop,
                 request.layout,
                 request.framed_state_limit != 0 && request.want_state};
  config.has_link = true;
  config.is_driven = request.channel.has_value();
}

// Completes the configuration, and returns the file to replay if there is one. A game that the command did
// not start has an empty request, which overrides nothing.
std::unique_ptr<LogCursor> resolve(RunConfig& config, const Request& request, FileSystem& files) {
  Options& options = config.options;
  if (!config.has_link && !options.replay.empty()) {
    config.mode.input = InputKind::log;
    config.mode.keep_going = config.mode.keep_going || !options.record.empty();
  }
  apply_overrides(request, options);
  validate(options);
  if (!config.replays_log() && config.mode.input != InputKind::script) return nullptr;
  auto cursor = std::make_unique<LogCursor>(options, !config.replays_log(), files);
  if (config.replays_log()) {
    inherit(options, cursor->log());
    apply_overrides(request, options);
  }
  return cursor;
}

void add_input(SessionParts& parts, std::unique_ptr<LogCursor> cursor) {
  const RunConfig& config = parts.config;
  std::unique_ptr<Verifier>& verifier = parts.observers.verifier;
  if (cursor) verifier = std::make_unique<Verifier>(*cursor, config.mode);
  switch (config.mode.input) {
    case InputKind::live: parts.input = std::make_shared<LiveInput>(); break;
    case InputKind::log:
      parts.input = std::make_shared<LogInput>(std::move(cursor), *verifier, config);
      break;
    case InputKind::script:
      parts.input = std::make_shared<ScriptInput>(std::move(cursor), *verifier, config.mode);
      break;
    case InputKind::defaults: parts.input = std::make_shared<GeneratedInput>(); break;
    case InputKind::random: parts.input = std::make_shared<GeneratedInput>(config.options.seed); break;
  }
}

Header header_of(const RunConfig& config, InspectBuild inspect, bool with_files) {
  const Options& options = config.options;
  Header header{
      options.game,       options.game_version,   options.clock, options.seed,    options.detail,
      options.hash_every, options.keyframe_every, options.tags,  options.content, describe_build(inspect),
      build_id()};
  // The id of an interpreter would make two versions of a script look like one build.
  if (is_scripted(header)) header.build_id.clear();
  if (options.note_environment)
    header.environment = describe_environment(config.is_live() && !config.has_link);
  if (with_files) header.files = describe_files(options.files);
  return header;
}

void add_keepers_of_steps(SessionParts& parts, const Header& header, FileSystem& files) {
  const Options& options = parts.config.options;
  if (!options.record.empty())
    parts.observers.recorder = std::make_unique<LogRecorder>(options, header, files);
  if (options.recent_steps != 0)
    parts.observers.recent = std::make_unique<RecentSteps>(options.recent_steps, header);
}

SessionParts set_up_alone(RunConfig config, InspectBuild inspect, FileSystem& files) {
  SessionParts parts{std::move(config), {}, {}};
  add_input(parts, resolve(parts.config, {}, files));
  if (!parts.config.options.record.empty() || parts.config.options.recent_steps != 0)
    add_keepers_of_steps(parts, header_of(parts.config, inspect, true), files);
  return parts;
}

SessionParts set_up_for_command(RunConfig config, InspectBuild inspect, FileSystem& files,
                                const Exchange& exchange, const std::shared_ptr<CommandLink>& link) {
  const Request request = link->read_request();
  obey_request(request, config);
  SessionParts parts{std::move(config), {}, {}};
  add_input(parts, resolve(parts.config, request, files));

  const auto hooks = std::make_shared<CheckHooks>(
      CheckHooks::Settings{request.draws, request.steps_per_offer, request.watch_between_steps});
  const Header header = header_of(parts.config, inspect, !request.skip_files);
  link->prepare(header, hooks, request);
  add_keepers_of_steps(parts, header, files);

  std::vector<std::shared_ptr<StepObserver>>& observers = parts.observers.others;
  observers.push_back(hooks);
  const std::vector<FieldPath> watched(request.watch_paths.begin(), request.watch_paths.end());
  if (request.find_moves_in) {
    const auto moves = std::make_shared<FieldMoves>(*request.find_moves_in, watched);
    link->report(moves);
    observers.push_back(moves);
  }
  if (request.break_before) {
    observers.push_back(std::make_shared<GdbScript>(exchange.debugger_script_path(), *request.break_before,
                                                    request.break_early, watched));
  }
  if (request.channel) {
    const auto server = std::make_shared<DriveServer>(*request.channel, std::move(parts.input));
    parts.input = server;
    observers.push_back(server);
  }
  observers.push_back(link);
  if (request.trace_from) {
    const auto tracing = std::make_shared<TraceHooks>(*request.trace_from);
    observers.push_back(tracing);
    tracing->set_up_begins();
  }
  return parts;
}

}  // namespace

SessionParts set_up_session(Options options, InspectBuild inspect, const RunMode& mode, FileSystem& files) {
  const OwnHeap heap;
  const Claim claim = options.use_environment ? claim_environment(options) : Claim();
  RunConfig config{.options = std::move(options), .mode = mode, .prints_result = claim.by_variables};
  if (!claim.exchange) return set_up_alone(std::move(config), inspect, files);
  const auto link = std::make_shared<CommandLink>(*claim.exchange);
  try {
    return set_up_for_command(std::move(config), inspect, files, *claim.exchange, link);
  } catch (const Error& error) {
    link->reply_with(error);
    throw;
  }
}

}  // namespace steplog::detail
