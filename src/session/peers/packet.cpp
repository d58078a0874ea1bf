#include "session/peers/packet.hpp"

#include "base/text.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {
namespace {

constexpr std::string_view packet_magic = "SLPK";
constexpr std::uint8_t packet_version = 1;
constexpr std::size_t packet_frame_bytes = 23;
static_assert(packet_frame_bytes + 12 * Packet::max_hashes + Sketch::bytes <= Peer::max_packet_bytes);

[[noreturn]] void refuse_packet(Errc code, std::string_view cause) {
  throw Error(code, cat("the peer's packet ", cause));
}

}  // namespace

Buffer encode_packet(const Packet& packet) {
  Buffer out(bytes_of(packet_magic));
  out.put(packet_version);
  out.put(packet.step);
  out.put(static_cast<std::uint8_t>(packet.hashes.size()));
  out.put(static_cast<std::uint8_t>(packet.sketch ? 1 : 0));
  for (const auto& [step, hash] : packet.hashes) {
    out.put(static_cast<std::uint32_t>(packet.step - step));
    out.put(hash);
  }
  if (packet.sketch) {
    packet.sketch->columns.write(out);
    for (const DifferenceTable& table : packet.sketch->elements) table.write(out);
  }
  out.put(xxh3(out.data(), out.size()));
  return out;
}

Packet decode_packet(ByteSpan bytes) {
  if (bytes.size() > Peer::max_packet_bytes)
    refuse_packet(Errc::limit,
                  cat("has ", bytes.size(), " bytes, and the limit is ", Peer::max_packet_bytes));
  if (bytes.size() < packet_frame_bytes || !text_of(bytes).starts_with(packet_magic))
    refuse_packet(Errc::damaged, "is not one of steplog's");
  const ByteSpan body = bytes.first(bytes.size() - sizeof(std::uint64_t));
  if (xxh3(body.data(), body.size()) != load_bytes<std::uint64_t>(body.data() + body.size()))
    refuse_packet(Errc::damaged, "fails its checksum");
  ByteReader in(body.subspan(packet_magic.size()));
  if (in.get<std::uint8_t>() != packet_version)
    refuse_packet(Errc::unsupported_format, "is from a newer steplog");
  const auto step = in.get<std::uint64_t>();
  const std::size_t count = in.get<std::uint8_t>();
  const bool has_sketch = in.get<std::uint8_t>() != 0;
  if (in.rest().size() != 12 * count + (has_sketch ? Sketch::bytes : 0))
    refuse_packet(Errc::damaged, "has the wrong length");
  Packet packet{step};
  for (std::size_t i = 0; i < count; ++i) {
    const auto distance = in.get<std::uint32_t>();
    if (distance > step) refuse_packet(Errc::damaged, "has a hash from before step 0");
    packet.hashes[step - distance] = in.get<std::uint64_t>();
  }
  if (!has_sketch) return packet;
  packet.sketch.emplace().columns.read(in);
  for (DifferenceTable& table : packet.sketch->elements) table.read(in);
  return packet;
}

}  // namespace steplog::detail
