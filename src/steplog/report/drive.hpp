#pragma once

#include "steplog/analysis/output.hpp"
#include "steplog/analysis/puppet.hpp"

namespace steplog::detail {

/// Serves JSON commands from standard input until `quit` or its end, and returns the exit code.
/// `reply` gets one line for each. `output` may have no path.
int drive(Puppet::Setup setup, const Output& output, const std::function<void(std::string_view)>& reply);

}  // namespace steplog::detail
