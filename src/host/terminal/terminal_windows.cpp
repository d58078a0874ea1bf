#include "host/host.hpp"

namespace steplog::detail {

std::unique_ptr<Host> open_terminal(const HostOptions& /*options*/) {
  throw Error(Errc::io, "playing in a terminal needs a POSIX system; to only check a replay, add --headless");
}

}  // namespace steplog::detail
