#pragma once

#include <optional>

#include "steplog/base/bytes.hpp"

namespace steplog::detail {

/// Whole messages, both ways, over a socket that two processes share. It closes the descriptor.
class Channel {
 public:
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

  int descriptor_;
};

}  // namespace steplog::detail
