#include "steplog/session/stage.hpp"

#include "steplog/session/own_heap.hpp"
#include "steplog/session/pipeline.hpp"

namespace steplog {

using namespace detail;

namespace {
constexpr std::string_view snapshot_magic = "STEPSNP1";
}

std::optional<Step> Stage::begin_step_erased(std::uint64_t index, const InputRef& input) {
  return pipeline_->fetch(*worker_, index, input);
}

void Stage::end_step(std::uint64_t index) {
  const OwnHeap heap;
  pipeline_->hand_in(*worker_, index);
}

std::vector<std::uint8_t> Snapshot::to_bytes() const {
  Buffer out(bytes_of(snapshot_magic));
  out.put(index_);
  out.put_sized(state_.shape);
  out.put_sized(state_.data);
  out.put(xxh3(out.data(), out.size()));
  return {out.data(), out.data() + out.size()};
}

Snapshot Snapshot::from_bytes(std::span<const std::uint8_t> bytes) {
  if (!text_of(bytes).starts_with(snapshot_magic))
    throw Error(Errc::damaged, "this is not a steplog snapshot");
  ByteReader in(bytes.subspan(snapshot_magic.size()));
  Snapshot snapshot{in.get<std::uint64_t>(), {Buffer(in.get_sized()), Buffer(in.get_sized())}};
  const std::uint64_t checksum = xxh3(bytes.data(), bytes.size() - in.rest().size());
  if (in.get<std::uint64_t>() != checksum || !in.empty())
    throw Error(Errc::damaged, "a snapshot fails its checksum");
  Shape(snapshot.state_.shape).check(snapshot.state_.data);
  return snapshot;
}

std::vector<std::string> Snapshot::stages() const { return stage_names(state_); }

}  // namespace steplog
