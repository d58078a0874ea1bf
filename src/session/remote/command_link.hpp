#pragma once

#include <memory>

#include "protocol/exchange.hpp"
#include "protocol/messages.hpp"
#include "session/current_state.hpp"
#include "session/remote/check_hooks.hpp"
#include "session/remote/field_moves.hpp"

namespace steplog::detail {

/// The game's end of the protocol, for a run that the command started. It reads the request, publishes the
/// progress of every step, and writes the reply. It replies early as well as at the end, because a game that
/// has gone wrong may crash before it finishes. No other observer knows of the command.
class CommandLink final : public StepObserver {
 public:
  /// Creates the progress file, which tells the command that its request was taken. Throws `Errc::io`, or
  /// `Errc::busy` if another process has already served the request.
  explicit CommandLink(Exchange exchange);

  /// Throws if the request cannot be read.
  [[nodiscard]] Request read_request() const;
  /// Says what the replies are to hold. Call it before the first event.
  void prepare(Header header, std::shared_ptr<const CheckHooks> hooks, const Request& request);
  /// Has the final reply say what `moves` has found.
  void report(std::shared_ptr<const FieldMoves> moves) { moves_ = std::move(moves); }
  /// Sends `error` as the final reply. The link is silent after that.
  void reply_with(const Error& error);

  void before_step(const SessionCore& core, const InputRef& input) override;
  void input_failed(const SessionCore& core) override;
  void step_began(const SessionCore& core, const InputRef& input, const Entry* replayed,
                  LastCall& last_call) override;
  void state_changed(const SessionCore& core) override;
  void run_failed(const SessionCore& core, const Error& error) override;
  void run_ending(const SessionCore& core, Conclusion& conclusion) override;
  void run_ended(const SessionCore& core, Conclusion& conclusion) override;

 private:
  void publish(const SessionCore& core, Progress::Phase phase);
  void add_framed_state(CurrentState& state);
  void reply_first_failure(const SessionCore& core);
  void add_what_game_can_do(const SessionCore& core);
  void add_what_hooks_saw();
  void send_early(const SessionCore& core);
  void send() const;

  const Exchange exchange_;
  const std::unique_ptr<File> progress_file_;
  /// This is used, and written to the file on every step, only where a file cannot be mapped.
  Progress unmapped_progress_{.phase = Progress::Phase::claimed};
  /// This is mapped, so a store to it reaches the command with no system call.
  volatile Progress* const progress_;
  std::shared_ptr<const CheckHooks> hooks_;
  std::shared_ptr<const FieldMoves> moves_;
  bool wants_state_ = false;
  std::uint64_t framed_state_limit_ = 0;
  bool has_sent_failure_ = false;
  Reply reply_;
};

}  // namespace steplog::detail
