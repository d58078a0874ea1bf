#pragma once

#include <span>

#include "run/stamp.hpp"
#include "session/run_config.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// The arguments that a game gets from `run` and from the hosts.
struct Arguments {
  Options options;
  RunMode mode;
  bool help = false;
  /// The arguments that are left, which belong to a host or to the game.
  std::vector<std::string> others;
  /// The stamps and the scopes.
  std::vector<Stamp> stamps{};

  /// Whether the run has an end and needs no player.
  [[nodiscard]] bool unattended() const;
};

/// Applies the arguments to `options`. Throws `Errc::invalid_argument` for a bad one. Unless the run
/// `has_picture`, `--scope` is left to the game.
Arguments parse_arguments(Options options, int argc, char** argv, bool has_picture);

std::string usage(std::string_view game);

}  // namespace steplog::detail
