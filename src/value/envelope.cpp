#include "value/envelope.hpp"

#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {

Buffer seal_envelope(ByteSpan head, const Value& value) {
  Buffer out(head);
  out.put_sized(value.shape);
  out.put_sized(value.data);
  out.put(xxh3(out.data(), out.size()));
  return out;
}

std::optional<Envelope> open_envelope(ByteSpan bytes, std::size_t head_bytes) {
  ByteReader in(bytes);
  Envelope envelope{in.take(head_bytes), {Buffer(in.get_sized()), Buffer(in.get_sized())}};
  const std::uint64_t checksum = xxh3(bytes.data(), bytes.size() - in.rest().size());
  if (in.get<std::uint64_t>() != checksum || !in.empty()) return std::nullopt;
  return envelope;
}

}  // namespace steplog::detail
