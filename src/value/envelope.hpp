#pragma once

#include <optional>

#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

/// A value that travels outside a log, as a message or a snapshot does. Its bytes are a head of fixed size,
/// the shape and the data with their lengths, and the XXH3 of all that.
struct Envelope {
  /// This points into the bytes that were opened.
  ByteSpan head;
  Value value;
};

Buffer seal_envelope(ByteSpan head, const Value& value);

/// Returns nothing if the checksum is wrong or more bytes follow it. Throws `Errc::damaged` if `bytes` ends
/// too soon. It does not check that the data fits the shape.
std::optional<Envelope> open_envelope(ByteSpan bytes, std::size_t head_bytes);

}  // namespace steplog::detail
