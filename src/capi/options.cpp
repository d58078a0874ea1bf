// From a steplog_options to a session.

#include "capi/handles.hpp"

using namespace steplog;
using namespace steplog::detail;

namespace {

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::vector<std::string> texts_of(const char* const* list) {
  std::vector<std::string> texts;
  while (list != nullptr && *list != nullptr) texts.emplace_back(*list++);
  return texts;
}

Pairs pairs_of(const char* const* list) {
  const std::vector<std::string> texts = texts_of(list);
  if (texts.size() % 2 != 0)
    throw Error(Errc::invalid_argument, cat("the key '", texts.back(), "' has no value"));
  Pairs pairs;
  for (std::size_t i = 0; i < texts.size(); i += 2) pairs[texts[i]] = texts[i + 1];
  return pairs;
}

constexpr std::size_t release_1_options_bytes = offsetof(steplog_options, files);

steplog_options usual_options() {
  const Options usual;
  steplog_options options{};
  options.max_snapshot_bytes = usual.max_snapshot_bytes;
  options.clock.max_catch_up_steps = usual.clock.max_catch_up_steps;
  options.detail = static_cast<std::uint32_t>(usual.detail);
  options.hash_every = usual.hash_every;
  options.keyframe_every = usual.keyframe_every;
  options.max_field_paths = usual.max_field_paths;
  options.max_lead = usual.max_lead;
  options.stall_ms = usual.stall_ms;
  options.char_is_signed = std::is_signed_v<char> ? 1 : 0;
  options.note_changes = usual.note_changes ? 1 : 0;
  options.note_environment = usual.note_environment ? 1 : 0;
  return options;
}

// The members that release 1's struct lacks get their defaults.
steplog_options whole_options(const steplog_options* theirs) {
  if (given(theirs, "steplog_options")->struct_size != release_1_options_bytes)
    return sized(theirs, "steplog_options");
  steplog_options options = usual_options();
  std::memcpy(&options, theirs, release_1_options_bytes);
  return options;
}

Options options_of(const steplog_options& c) {
  std::vector<Path> files;
  for (const std::string& file : texts_of(c.files)) files.push_back(from_utf8(file));
  return {.game = given(c.game, "the game's name"),
          .clock = from_c(c.clock),
          .game_version = text_or_empty(c.game_version),
          .seed = c.seed,
          .first_index = c.first_index,
          .record = from_utf8(text_or_empty(c.record)),
          .replay = from_utf8(text_or_empty(c.replay)),
          .overwrite = c.overwrite != 0,
          .use_environment = c.use_environment != 0,
          .detail = static_cast<Detail>(std::min<std::uint32_t>(c.detail, 255)),
          .hash_every = c.hash_every,
          .keyframe_every = c.keyframe_every,
          .keep_last_seconds = c.keep_last_seconds,
          .max_field_paths = c.max_field_paths,
          .max_snapshot_bytes = c.max_snapshot_bytes,
          .sync_every = c.sync_every,
          .watch = texts_of(c.watch),
          .max_lead = c.max_lead,
          .stall_ms = c.stall_ms,
          .tags = pairs_of(c.tags),
          .content = pairs_of(c.content),
          .files = std::move(files),
          .note_changes = c.note_changes != 0,
          .note_environment = c.note_environment != 0,
          .recent_steps = c.recent_steps};
}

// An InspectBuild has no argument for these. It is called only while the session is being made.
thread_local const steplog_options* being_inspected = nullptr;

void inspect_c_build(BuildFacts& facts) {
  inspect_build(facts);
  const steplog_options& c = *being_inspected;
  facts.compiler = c.compiler != nullptr ? c.compiler : "unknown";
  facts.standard_library = "C API";
  facts.standard_library_version = 1;
  facts.optimized = c.optimized != 0;
  facts.fast_math = c.fast_math != 0;
  facts.char_is_signed = c.char_is_signed != 0;
  facts.fuses = c.fuses != 0;
}

}  // namespace

steplog_status steplog_default_options(steplog_options* options) {
  return guarded([&] {
    const std::size_t size = given(options, "steplog_options")->struct_size;
    if (size != release_1_options_bytes) require_size(options, "steplog_options");
    steplog_options usual = usual_options();
    usual.struct_size = size;
    std::memset(options, 0, size);
    std::memcpy(options, &usual, std::min(size, sizeof usual));
  });
}

steplog_status steplog_environment_options(steplog_options* options, const char* game,
                                           uint32_t steps_per_second, uint32_t source_frames_per_second) {
  const steplog_status status = steplog_default_options(options);
  if (status != STEPLOG_OK) return status;
  options->game = game;
  options->clock.steps_per_second = steps_per_second;
  options->clock.source_frames_per_second = source_frames_per_second;
  options->use_environment = 1;
  return STEPLOG_OK;
}

steplog_status steplog_session_create(const steplog_options* options, steplog_session** session) {
  return guarded([&] {
    *given(session, "the place for the session") = nullptr;
    const steplog_options whole = whole_options(options);
    being_inspected = &whole;
    *session = new steplog_session(options_of(whole), inspect_c_build);
  });
}

void steplog_session_destroy(steplog_session* session) { delete session; }
