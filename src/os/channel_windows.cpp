#include "os/channel.hpp"
#include "os/system.hpp"
#include "os/windows.hpp"

namespace steplog::detail {

// Here a descriptor is the number of a pipe's handle. A child is told the number of the one that it inherits.
Channel::Channel(int descriptor) : descriptor_(descriptor) {
  if (descriptor == inherited)
    descriptor_ = static_cast<int>(parse_decimal(get_environment(channel_variable).value_or("")).value_or(0));
  SetHandleInformation(LongToHandle(descriptor_), HANDLE_FLAG_INHERIT, 0);
}

Channel::~Channel() { CloseHandle(LongToHandle(descriptor_)); }

std::size_t Channel::send_some(ByteSpan bytes) const {
  DWORD count = 0;
  WriteFile(LongToHandle(descriptor_), bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr);
  return count;
}

std::size_t Channel::receive_some(std::span<std::uint8_t> into) const {
  DWORD count = 0;
  ReadFile(LongToHandle(descriptor_), into.data(), static_cast<DWORD>(into.size()), &count, nullptr);
  return count;
}

}  // namespace steplog::detail
