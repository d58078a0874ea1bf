#pragma once

#include <functional>

#include "steplog/detail/host/hosted_type.hpp"
#include "steplog/input_collector.hpp"

namespace steplog::detail {

/// A window or a terminal, as the play loop and the viewer see it.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  /// Takes in all that has happened since the last call.
  virtual void poll() = 0;
  virtual InputCollector& input() = 0;
  /// Whether the process was told to stop, which no game may refuse.
  [[nodiscard]] virtual bool interrupted() const { return false; }

  /// Returns the frame rate to be held by sleeping, or 0 for none.
  virtual std::uint32_t apply(const HostOptions& options) = 0;
  /// A black image to draw the next frame on, which leaves room for so many lines of text below it.
  virtual Image& begin_frame(std::size_t lines) = 0;
  virtual void present(const std::vector<std::string>& lines) = 0;
};

}  // namespace steplog::detail
