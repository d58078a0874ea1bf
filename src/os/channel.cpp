#include "os/channel.hpp"

#include <algorithm>

#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {

void Channel::send(ByteSpan message) const {
  Buffer framed;
  framed.put_sized(message);
  for (ByteSpan rest = framed; !rest.empty();) {
    const std::size_t count = send_some(rest);
    if (count == 0) return;
    rest = rest.subspan(count);
  }
}

bool Channel::fill(Buffer& into, std::uint64_t size) const {
  while (into.size() < size) {
    const auto wanted = static_cast<std::size_t>(std::min(size - into.size(), mebibyte));
    const std::size_t count = receive_some({into.extend(wanted), wanted});
    if (count == 0) return false;
    into.truncate(into.size() - wanted + count);
  }
  return true;
}

std::optional<Buffer> Channel::receive() const {
  Buffer length;
  Buffer message;
  if (!fill(length, 4) || !fill(message, load_bytes<std::uint32_t>(length.data()))) return std::nullopt;
  return message;
}

}  // namespace steplog::detail
