#include "steplog/detail/session/staged_state.hpp"

#include "steplog/detail/value/shape.hpp"
#include "steplog/error.hpp"
#include "value/envelope.hpp"

namespace steplog::detail {
namespace {
constexpr std::string_view snapshot_magic = "STEPSNP1";
}

Buffer StagedState::encode() const {
  Buffer head(bytes_of(snapshot_magic));
  head.put(index);
  return seal_envelope(head, value);
}

StagedState StagedState::decode(ByteSpan bytes) {
  if (!text_of(bytes).starts_with(snapshot_magic))
    throw Error(Errc::damaged, "this is not a steplog snapshot");
  std::optional<Envelope> envelope = open_envelope(bytes, snapshot_magic.size() + sizeof(std::uint64_t));
  if (!envelope) throw Error(Errc::damaged, "a snapshot fails its checksum");
  StagedState state{load_bytes<std::uint64_t>(&envelope->head[snapshot_magic.size()]),
                    std::move(envelope->value)};
  Shape(state.value.shape).check(state.value.data);
  return state;
}

std::vector<std::string> StagedState::stages() const {
  std::vector<std::string> names;
  const Shape shape(value.shape);
  for (const Node& member : shape.root().children) names.push_back(member.name);  // NOLINT(performance-*)
  return names;
}

}  // namespace steplog::detail
