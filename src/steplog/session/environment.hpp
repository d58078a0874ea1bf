#pragma once

#include "steplog/session/options.hpp"
#include "steplog/session/protocol.hpp"

namespace steplog::detail {

/// The game's end of the exchange with the command line.
class Link {
 public:
  explicit Link(Exchange exchange);

  [[nodiscard]] const Exchange& exchange() const { return exchange_; }
  /// Throws if the request cannot be read.
  [[nodiscard]] Request request() const;
  /// Stores to this reach the command line with no system call.
  volatile Progress& progress() { return *progress_; }
  /// A failure to write is left for the command line to notice.
  void reply(const Reply& reply) const;

 private:
  Exchange exchange_;
  std::unique_ptr<File> file_;
  volatile Progress* progress_;
};

/// What the environment asks of one Session.
struct Claim {
  /// Set if the command line started the game.
  std::unique_ptr<Link> link;
  /// Whether the variables chose to record or to replay, so that nobody but a person reads the result.
  bool by_variables = false;
};

/// The first call takes the variables out of the environment, so that child processes inherit none, and
/// applies them to `options`. Later calls record to numbered files, and replay nothing.
Claim claim_environment(Options& options);

/// Whether the next Session would be given something to replay, or a request from the command line.
bool environment_drives();
bool replay_is_in_environment();

}  // namespace steplog::detail
