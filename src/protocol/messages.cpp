#include "protocol/messages.hpp"

#include "base/text.hpp"
#include "steplog/detail/archive/archives.hpp"
#include "value/envelope.hpp"

// The quoted names in this file are the protocol, which released games speak. A name may be added, but none
// may be changed. The C++ members beside them can be renamed freely.

namespace steplog {

using cereal::make_nvp;

template <class Archive>
void serialize(Archive& ar, ClockConfig& it) {
  ar(make_nvp("steps_per_second", it.steps_per_second));
  ar(make_nvp("source_frames_per_second", it.source_frames_per_second));
  ar(make_nvp("max_catch_up_steps", it.max_catch_up_steps));
}

template <class Archive>
void serialize(Archive& ar, View& it) {
  ar(make_nvp("blend", it.blend));
  ar(make_nvp("viewpoint", it.viewpoint));
}

namespace detail {

template <class Archive>
void save(Archive& ar, const Value& it) {
  ar(make_nvp("shape", text_of(it.shape)), make_nvp("data", text_of(it.data)));
}

template <class Archive>
void load(Archive& ar, Value& it) {
  std::string shape;
  std::string data;
  ar(make_nvp("shape", shape), make_nvp("data", data));
  it = {Buffer(bytes_of(shape)), Buffer(bytes_of(data))};
  if (!it.empty()) Shape(it.shape).check(it.data);
}

template <class Archive>
std::string save_minimal(const Archive& /*ar*/, const FieldPath& it) {
  return it.text();
}

template <class Archive>
void load_minimal(const Archive& /*ar*/, FieldPath& it, const std::string& text) {
  it = FieldPath(text);
}

template <class Archive>
std::string save_minimal(const Archive& /*ar*/, const Warning& it) {
  return it.text;
}

template <class Archive>
void load_minimal(const Archive& /*ar*/, Warning& it, const std::string& text) {
  it = {text};
  if (text.starts_with(skipped_steps_prefix)) it.kind = Warning::Kind::skipped_steps;
  if (text.starts_with(new_hash_prefix)) it.kind = Warning::Kind::new_hash;
  if (text.starts_with(loaded_by_name_prefix)) it.kind = Warning::Kind::loaded_by_name;
}

template <class Archive>
void serialize(Archive& ar, Difference& it) {
  ar(make_nvp("change", it.change));
  ar(make_nvp("path", it.path));
  ar(make_nvp("expected", it.expected));
  ar(make_nvp("actual", it.actual));
}

template <class Archive>
void serialize(Archive& ar, EarlyDifference& it) {
  ar(make_nvp("step", it.step));
  ar(make_nvp("difference", it.difference));
}

template <class Archive>
void serialize(Archive& ar, LayoutChange& it) {
  ar(make_nvp("kind", it.kind));
  ar(make_nvp("path", it.path));
  ar(make_nvp("was", it.was));
  ar(make_nvp("now", it.now));
  ar(make_nvp("is_of_input", it.is_of_input));
}

template <class Archive>
void serialize(Archive& ar, Coverage& it) {
  ar(make_nvp("compared", it.compared));
  ar(make_nvp("not_compared", it.not_compared));
  ar(make_nvp("by_fingerprints", it.by_fingerprints));
  ar(make_nvp("is_undecided", it.is_undecided));
}

template <class Archive>
void serialize(Archive& ar, Finding& it) {
  ar(make_nvp("verdict", it.verdict));
  ar(make_nvp("message", it.message));
  ar(make_nvp("steps_checked", it.steps_checked));
  ar(make_nvp("hashes_checked", it.hashes_checked));
  ar(make_nvp("step", it.step));
  ar(make_nvp("earliest_step", it.earliest_step));
  ar(make_nvp("expected_hash", it.expected_hash));
  ar(make_nvp("actual_hash", it.actual_hash));
  ar(make_nvp("fields", it.fields));
  ar(make_nvp("unlisted_fields", it.unlisted_fields));
  ar(make_nvp("unhashed", it.unhashed));
  ar(make_nvp("layout", it.layout));
  ar(make_nvp("stages", it.stages));
  ar(make_nvp("warnings", it.warnings));
  ar(make_nvp("layout_changes", it.layout_changes));
  ar(make_nvp("coverage", it.coverage));
}

template <class Archive>
void serialize(Archive& ar, Header& it) {
  ar(make_nvp("game", it.game));
  ar(make_nvp("game_version", it.game_version));
  ar(make_nvp("clock", it.clock));
  ar(make_nvp("seed", it.seed));
  ar(make_nvp("content", it.content));
  ar(make_nvp("build", it.build));
  ar(make_nvp("build_id", it.build_id));
  ar(make_nvp("environment", it.environment));
  ar(make_nvp("files", it.files));
}

template <class Archive>
void serialize(Archive& ar, Request& it) {
  ar(make_nvp("source", it.source));
  ar(make_nvp("replay", it.replay));
  ar(make_nvp("record", it.record));
  ar(make_nvp("stop_before", it.stop_before));
  ar(make_nvp("keep_going", it.keep_going));
  ar(make_nvp("want_state", it.want_state));
  ar(make_nvp("start_from", it.start_from));
  ar(make_nvp("channel", it.channel));
  ar(make_nvp("lenient", it.lenient));
  ar(make_nvp("draws", it.draws));
  ar(make_nvp("steps_per_offer", it.steps_per_offer));
  ar(make_nvp("watch_between_steps", it.watch_between_steps));
  ar(make_nvp("break_before", it.break_before));
  ar(make_nvp("watch_paths", it.watch_paths));
  ar(make_nvp("seed", it.seed));
  ar(make_nvp("detail", it.detail));
  ar(make_nvp("hash_every", it.hash_every));
  ar(make_nvp("keyframe_every", it.keyframe_every));
  ar(make_nvp("max_snapshot_bytes", it.max_snapshot_bytes));
  ar(make_nvp("watch", it.watch));
  ar(make_nvp("tags", it.tags));
  ar(make_nvp("find_moves_in", it.find_moves_in));
  ar(make_nvp("trace_from", it.trace_from));
  ar(make_nvp("common_fields", it.layout.common_fields));
  ar(make_nvp("renamed", it.layout.declared.renamed));
  ar(make_nvp("removed", it.layout.declared.removed));
  ar(make_nvp("framed_state_limit", it.framed_state_limit));
  ar(make_nvp("skip_files", it.skip_files));
  ar(make_nvp("break_early", it.break_early));
}

template <class Archive>
void serialize(Archive& ar, Reply& it) {
  ar(make_nvp("final", it.final));
  ar(make_nvp("finding", it.finding));
  ar(make_nvp("header", it.header));
  ar(make_nvp("can_load", it.can_load));
  ar(make_nvp("can_draw", it.can_draw));
  ar(make_nvp("owns_loop", it.owns_loop));
  ar(make_nvp("offers_time", it.offers_time));
  ar(make_nvp("state_lasts", it.state_lasts));
  ar(make_nvp("state_is_global", it.state_is_global));
  ar(make_nvp("outside_change", it.outside_change));
  ar(make_nvp("next_index", it.next_index));
  ar(make_nvp("default_input", it.default_input));
  ar(make_nvp("state", it.state));
  ar(make_nvp("state_hash", it.state_hash));
  ar(make_nvp("record_error", it.record_error));
  ar(make_nvp("state_is_partial", it.state_is_partial));
  ar(make_nvp("earlier_paths", it.earlier_paths));
  ar(make_nvp("state_as_logged", it.state_as_logged));
  ar(make_nvp("framed_state", it.framed_state));
}

template <class Archive>
void serialize(Archive& ar, DriveCommand& it) {
  ar(make_nvp("kind", it.kind));
  ar(make_nvp("count", it.count));
  ar(make_nvp("input", it.input));
  ar(make_nvp("width", it.width));
  ar(make_nvp("height", it.height));
  ar(make_nvp("view", it.view));
}

template <class Archive>
void serialize(Archive& ar, DriveResponse& it) {
  ar(make_nvp("error", it.error));
  ar(make_nvp("next_index", it.next_index));
  ar(make_nvp("hash", it.hash));
  ar(make_nvp("finding", it.finding));
  ar(make_nvp("state", it.state));
  ar(make_nvp("pixels", it.pixels));
}

template <class Message>
Buffer encode_message(const Message& message) {
  return seal_envelope(bytes_at(&protocol_version, sizeof protocol_version), encode(message));
}

template <class Message>
Message decode_message(ByteSpan bytes) {
  std::optional<Envelope> envelope = open_envelope(bytes, sizeof protocol_version);
  if (!envelope) throw Error(Errc::damaged, "a message fails its checksum");
  const auto version = load_bytes<std::uint32_t>(envelope->head.data());
  if (version > protocol_version) {
    throw Error(Errc::unsupported_format,
                cat("this needs version ", version,
                    " of the request protocol, and the game's steplog speaks version ", protocol_version));
  }
  Message message;
  // A reply that gives no verdict is no pass.
  if constexpr (std::is_same_v<Message, Reply>) message.finding.verdict = Verdict::error;
  Loader().load(Tree(std::move(envelope->value)).root(), message, Fit::tolerant, 64 * mebibyte);
  return message;
}

#define STEPLOG_MESSAGE(Message)                  \
  template Buffer encode_message(const Message&); \
  template Message decode_message(ByteSpan);
STEPLOG_MESSAGE(Request)
STEPLOG_MESSAGE(Reply)
STEPLOG_MESSAGE(DriveCommand)
STEPLOG_MESSAGE(DriveResponse)

}  // namespace detail
}  // namespace steplog
