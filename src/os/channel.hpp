#pragma once

#include <optional>

#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

/// Whole messages, both ways, over a socket that two processes share. It closes the descriptor.
class Channel {
 public:
  /// The descriptor by which a child process knows its end.
  static constexpr int inherited = 199;

  explicit Channel(int descriptor);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// If the other side has gone, the next `receive` tells.
  void send(ByteSpan message) const;
  /// Waits for one. Gives nothing if the other side has gone.
  [[nodiscard]] std::optional<Buffer> receive() const;

 private:
  bool fill(Buffer& into, std::uint64_t size) const;
  /// These give 0 if the other side has gone.
  [[nodiscard]] std::size_t send_some(ByteSpan bytes) const;
  [[nodiscard]] std::size_t receive_some(std::span<std::uint8_t> into) const;

  int descriptor_;
};

}  // namespace steplog::detail
