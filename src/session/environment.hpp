#pragma once

#include <optional>

#include "protocol/exchange.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// What the environment asks of one Session, beyond what it has changed in the options.
struct Claim {
  /// This is set if the command started the game.
  std::optional<Exchange> exchange{};
  /// Whether STEPLOG_RECORD or STEPLOG_REPLAY chose what to do, so that a person is waiting for the result.
  bool by_variables = false;
};

/// Applies the STEPLOG_ variables to `options`. The first call takes them out of the environment, so that
/// child processes do not inherit them. Later calls record to numbered files, and replay nothing. Throws
/// `Errc::invalid_argument` for a variable with a bad value. Any thread may call it.
Claim claim_environment(Options& options);

/// Whether the next Session would get a log to replay, or a request from the command.
bool environment_drives();
bool replay_is_in_environment();

}  // namespace steplog::detail
