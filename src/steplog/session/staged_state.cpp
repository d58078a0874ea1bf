#include "steplog/session/staged_state.hpp"

#include "steplog/base/error.hpp"
#include "steplog/state/shape.hpp"

namespace steplog::detail {
namespace {
constexpr std::string_view snapshot_magic = "STEPSNP1";
}

Buffer StagedState::encode() const {
  Buffer out(bytes_of(snapshot_magic));
  out.put(index);
  out.put_sized(value.shape);
  out.put_sized(value.data);
  out.put(xxh3(out.data(), out.size()));
  return out;
}

StagedState StagedState::decode(ByteSpan bytes) {
  if (!text_of(bytes).starts_with(snapshot_magic))
    throw Error(Errc::damaged, "this is not a steplog snapshot");
  ByteReader in(bytes.subspan(snapshot_magic.size()));
  StagedState state{in.get<std::uint64_t>(), {Buffer(in.get_sized()), Buffer(in.get_sized())}};
  const std::uint64_t checksum = xxh3(bytes.data(), bytes.size() - in.rest().size());
  if (in.get<std::uint64_t>() != checksum || !in.empty())
    throw Error(Errc::damaged, "a snapshot fails its checksum");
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
