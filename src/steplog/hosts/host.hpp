#pragma once

#include <functional>

#include "steplog/hosts/hosted.hpp"
#include "steplog/input/collector.hpp"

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

/// Throws `Errc::io`, with what to do instead, if there is nothing to open.
using OpenHost = std::unique_ptr<Host> (*)(const HostOptions& options);

/// The `main` of a hosted game. With no `open_window` it has only the terminal.
int run_hosted(const HostedType& type, OpenHost open_window, OpenHost open_terminal, int argc, char** argv);

}  // namespace steplog::detail
