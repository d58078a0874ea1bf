#pragma once

#include <span>

#include "steplog/session/options.hpp"
#include "steplog/session/protocol.hpp"
#include "steplog/session/stamp.hpp"

namespace steplog::detail {

/// The arguments that a game gets from `run` and from the hosts.
struct Arguments {
  Options options;
  Request request;
  bool help = false;
  /// The rest, which belong to a host or to the game.
  std::vector<std::string> others;
  /// For the viewer.
  std::vector<Stamp> stamps{};

  /// Whether the run has an end and needs no player.
  [[nodiscard]] bool unattended() const;
};

/// Throws `Errc::invalid_argument`.
Arguments parse_arguments(Options options, int argc, char** argv);

std::string usage(std::string_view game);

}  // namespace steplog::detail
