#pragma once

#include "steplog/hosts/host.hpp"

namespace steplog::detail {

std::unique_ptr<Host> open_terminal(const HostOptions& options);

}  // namespace steplog::detail
