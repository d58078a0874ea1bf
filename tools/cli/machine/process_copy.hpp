#pragma once

#include <map>

#include "cli/machine/tracee.hpp"

namespace steplog::cli {

/// A fork of a stopped game, in which anything may be changed, because nothing that it does reaches the
/// outside. It shares no memory that it can write, each of its system calls is judged first, and it dies with
/// this object or with the command. It has only the thread that it was made from.
///
/// What it was made from must outlive it, and must be stopped when it ends.
class ProcessCopy final : public Steppable {
 public:
  /// These throw TraceProblem if no copy can be made. The second is much faster.
  explicit ProcessCopy(const Tracee& game);
  ProcessCopy(ProcessCopy& original);
  ~ProcessCopy() override;

  /// Lets it use so much more CPU time. The limit is 10 seconds at first.
  void allow_seconds(double seconds);
  /// Runs it at full speed to the Session's next stop, and returns that. Returns nothing if it ends instead.
  std::optional<TraceStop> run_to_stop();
  /// At a `judged` stop, asks the game to go on to `located`.
  void ask_for_places() const;
  [[nodiscard]] Fate fate() const { return fate_; }

  [[nodiscard]] const Tracee& thread() const override { return thread_; }
  Fate run_instruction(bool is_system_call) override;

 private:
  void fork_from(const Tracee& parent);
  void unshare_memory();
  void end() noexcept;
  /// Makes a stopped thread carry out a system call of the command's own, and returns the result.
  std::int64_t make_call(const Tracee& tracee, long number, std::array<std::uint64_t, 6> arguments,
                         Tracee* child = nullptr) const;
  std::optional<Halt> advance(Tracee::Until until, int signal = 0);
  /// Deals with the system call that it has stopped at the beginning of.
  void see_call_through();
  /// These make a call in the place of one that has been cancelled, and return its result.
  std::int64_t read_at_own_position(const user_regs_struct& call, int descriptor);
  [[nodiscard]] std::int64_t open_to_read(std::uint64_t folder, std::uint64_t name) const;
  /// Returns whether it can go on after a signal, which it must then be given.
  bool survives(int signal);
  [[nodiscard]] double cpu_seconds() const;

  Tracee parent_;
  Tracee thread_;
  /// The address of some `syscall` instruction.
  std::uint64_t gate_ = 0;
  std::vector<Region> shared_;
  /// Its own position in each file that it has read. The kernel's is shared with all the others, and stays
  /// put.
  std::map<int, std::uint64_t> file_positions_;
  Fate fate_ = Fate::alive;
  unsigned waits_ = 0;
  double cpu_limit_ = 10;
};

}  // namespace steplog::cli
