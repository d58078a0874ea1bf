#pragma once

#include <map>

#include "session/peers/sketch.hpp"

namespace steplog::detail {

/// What one game tells another about a desync. docs/format.md gives its bytes.
struct Packet {
  static constexpr std::size_t max_hashes = 240;

  /// The first step that the sender knows to differ.
  std::uint64_t step = 0;
  /// Its hashes by their steps, from the last that it knows to agree up to that one, as far as it has them.
  std::map<std::uint64_t, std::uint64_t> hashes{};
  /// It is of that step, unless the sender no longer had the state.
  std::optional<Sketch> sketch{};
};

Buffer encode_packet(const Packet& packet);
/// Throws `Errc::damaged`, `Errc::limit` or `Errc::unsupported_format`.
Packet decode_packet(ByteSpan bytes);

}  // namespace steplog::detail
