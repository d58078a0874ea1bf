#include "steplog/session/protocol.hpp"

#include "steplog/base/text.hpp"
#include "steplog/state/archives.hpp"

// The names in this file are the protocol: one may be added, and none changed.
#define STEPLOG_FIELD(name) cereal::make_nvp(#name, it.name)

namespace steplog {

template <class Archive>
void serialize(Archive& ar, ClockConfig& it) {
  ar(STEPLOG_FIELD(steps_per_second), STEPLOG_FIELD(source_frames_per_second),
     STEPLOG_FIELD(max_catch_up_steps));
}

template <class Archive>
void serialize(Archive& ar, View& it) {
  ar(STEPLOG_FIELD(blend), STEPLOG_FIELD(viewpoint));
}

namespace detail {

template <class Archive>
void save(Archive& ar, const Value& it) {
  ar(cereal::make_nvp("shape", text_of(it.shape)), cereal::make_nvp("data", text_of(it.data)));
}

template <class Archive>
void load(Archive& ar, Value& it) {
  std::string shape;
  std::string data;
  ar(CEREAL_NVP(shape), CEREAL_NVP(data));
  it = {Buffer(bytes_of(shape)), Buffer(bytes_of(data))};
  if (!it.empty()) Shape(it.shape).check(it.data);
}

template <class Archive>
void serialize(Archive& ar, Difference& it) {
  ar(STEPLOG_FIELD(change), STEPLOG_FIELD(path), STEPLOG_FIELD(expected), STEPLOG_FIELD(actual));
}

template <class Archive>
void serialize(Archive& ar, EarlyDifference& it) {
  ar(STEPLOG_FIELD(step), STEPLOG_FIELD(difference));
}

template <class Archive>
void serialize(Archive& ar, Finding& it) {
  ar(STEPLOG_FIELD(verdict), STEPLOG_FIELD(message), STEPLOG_FIELD(steps_checked),
     STEPLOG_FIELD(hashes_checked), STEPLOG_FIELD(step), STEPLOG_FIELD(earliest_step),
     STEPLOG_FIELD(expected_hash), STEPLOG_FIELD(actual_hash), STEPLOG_FIELD(fields),
     STEPLOG_FIELD(unlisted_fields), STEPLOG_FIELD(unhashed), STEPLOG_FIELD(layout), STEPLOG_FIELD(stages),
     STEPLOG_FIELD(warnings));
}

template <class Archive>
void serialize(Archive& ar, Header& it) {
  ar(STEPLOG_FIELD(game), STEPLOG_FIELD(game_version), STEPLOG_FIELD(clock), STEPLOG_FIELD(seed),
     STEPLOG_FIELD(content), STEPLOG_FIELD(build));
}

template <class Archive>
void serialize(Archive& ar, Request& it) {
  ar(STEPLOG_FIELD(source), STEPLOG_FIELD(replay), STEPLOG_FIELD(record), STEPLOG_FIELD(stop_before),
     STEPLOG_FIELD(keep_going), STEPLOG_FIELD(want_state), STEPLOG_FIELD(start_from), STEPLOG_FIELD(channel),
     STEPLOG_FIELD(lenient), STEPLOG_FIELD(draws), STEPLOG_FIELD(steps_per_offer),
     STEPLOG_FIELD(watch_between_steps), STEPLOG_FIELD(break_before), STEPLOG_FIELD(watch_paths),
     STEPLOG_FIELD(seed), STEPLOG_FIELD(detail), STEPLOG_FIELD(hash_every), STEPLOG_FIELD(keyframe_every),
     STEPLOG_FIELD(max_snapshot_bytes), STEPLOG_FIELD(watch), STEPLOG_FIELD(tags));
}

template <class Archive>
void serialize(Archive& ar, Reply& it) {
  ar(STEPLOG_FIELD(final), STEPLOG_FIELD(finding), STEPLOG_FIELD(header), STEPLOG_FIELD(can_load),
     STEPLOG_FIELD(can_draw), STEPLOG_FIELD(owns_loop), STEPLOG_FIELD(offers_time),
     STEPLOG_FIELD(state_lasts), STEPLOG_FIELD(state_is_global), STEPLOG_FIELD(outside_change),
     STEPLOG_FIELD(next_index), STEPLOG_FIELD(default_input), STEPLOG_FIELD(state), STEPLOG_FIELD(state_hash),
     STEPLOG_FIELD(record_error));
}

template <class Archive>
void serialize(Archive& ar, Order& it) {
  ar(STEPLOG_FIELD(kind), STEPLOG_FIELD(count), STEPLOG_FIELD(input), STEPLOG_FIELD(width),
     STEPLOG_FIELD(height), STEPLOG_FIELD(view));
}

template <class Archive>
void serialize(Archive& ar, Answer& it) {
  ar(STEPLOG_FIELD(error), STEPLOG_FIELD(next_index), STEPLOG_FIELD(hash), STEPLOG_FIELD(finding),
     STEPLOG_FIELD(state), STEPLOG_FIELD(pixels));
}

template <class Message>
Buffer encode_message(const Message& message) {
  const Value value = encode(message);
  Buffer out;
  out.put(protocol_version);
  out.put_sized(value.shape);
  out.put_sized(value.data);
  out.put(xxh3(out.data(), out.size()));
  return out;
}

template <class Message>
Message decode_message(ByteSpan bytes) {
  ByteReader in(bytes);
  const auto version = in.get<std::uint32_t>();
  const Value value{Buffer(in.get_sized()), Buffer(in.get_sized())};
  const std::uint64_t checksum = xxh3(bytes.data(), bytes.size() - in.rest().size());
  if (in.get<std::uint64_t>() != checksum) throw Error(Errc::damaged, "a message fails its checksum");
  if (version > protocol_version) {
    throw Error(Errc::unsupported_format, cat("this needs version ", version,
                                              " of the request protocol, and the game's "
                                              "steplog speaks version ",
                                              protocol_version));
  }
  Message message;
  // A reply that gives no verdict is no pass.
  if constexpr (std::is_same_v<Message, Reply>) message.finding.verdict = Verdict::error;
  Loader().load(Tree(value).root(), message, Fit::tolerant, 64 * mebibyte);
  return message;
}

#define STEPLOG_MESSAGE(Message)                  \
  template Buffer encode_message(const Message&); \
  template Message decode_message(ByteSpan);
STEPLOG_MESSAGE(Request)
STEPLOG_MESSAGE(Reply)
STEPLOG_MESSAGE(Order)
STEPLOG_MESSAGE(Answer)

}  // namespace detail
}  // namespace steplog
