#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "steplog/base/channel.hpp"
#include "steplog/base/limits.hpp"

namespace steplog::detail {

Channel::Channel(int descriptor) : descriptor_(descriptor) { ::fcntl(descriptor_, F_SETFD, FD_CLOEXEC); }
Channel::~Channel() { ::close(descriptor_); }

void Channel::send(ByteSpan message) const {
  Buffer framed;
  framed.put_sized(message);
  for (ByteSpan rest = framed; !rest.empty();) {
    const ssize_t count = ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest = rest.subspan(static_cast<std::size_t>(count));
  }
}

bool Channel::fill(Buffer& into, std::uint64_t size) const {
  while (into.size() < size) {
    const auto wanted = static_cast<std::size_t>(std::min(size - into.size(), mebibyte));
    const ssize_t count = ::recv(descriptor_, into.extend(wanted), wanted, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    into.truncate(into.size() - wanted + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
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
