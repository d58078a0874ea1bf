#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "os/channel.hpp"

namespace steplog::detail {
namespace {

#ifdef MSG_NOSIGNAL
constexpr int no_signal = MSG_NOSIGNAL;
#else
constexpr int no_signal = 0;  // The socket has SO_NOSIGPIPE instead.
#endif

template <class Transfer>
std::size_t uninterrupted(const Transfer& transfer) {
  ssize_t count = transfer();
  while (count < 0 && errno == EINTR) count = transfer();
  return count < 0 ? 0 : static_cast<std::size_t>(count);
}

}  // namespace

Channel::Channel(int descriptor) : descriptor_(descriptor) {
  ::fcntl(descriptor_, F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE
  const int on = 1;
  ::setsockopt(descriptor_, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
}

Channel::~Channel() { ::close(descriptor_); }

std::size_t Channel::send_some(ByteSpan bytes) const {
  return uninterrupted([&] { return ::send(descriptor_, bytes.data(), bytes.size(), no_signal); });
}

std::size_t Channel::receive_some(std::span<std::uint8_t> into) const {
  return uninterrupted([&] { return ::recv(descriptor_, into.data(), into.size(), 0); });
}

}  // namespace steplog::detail
