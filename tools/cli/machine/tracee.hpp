#pragma once

#include <sys/user.h>

#include <optional>
#include <stdexcept>
#include <vector>

#include "cli/system/common.hpp"
#include "protocol/trace_stop.hpp"

namespace steplog::cli {

/// This is thrown when tracing cannot go on. Its text completes "no line was found, because ...".
struct TraceProblem : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Some bytes in a game's memory.
struct Region {
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return address + size; }
  [[nodiscard]] bool holds(std::uint64_t other) const { return other - address < size; }
  [[nodiscard]] bool overlaps(const Region& other) const {
    return holds(other.address) || other.holds(address);
  }
  friend bool operator==(const Region&, const Region&) = default;
  friend bool operator<(const Region& a, const Region& b) {
    return a.address != b.address ? a.address < b.address : a.size < b.size;
  }
};

/// One line of a process's memory map.
struct Mapping : Region {
  bool is_writable = false;
  bool is_code = false;
  bool is_shared = false;
  std::string name;
};

/// Why a traced thread has stopped.
struct Halt {
  enum class Kind { ended, signal, system_call, event };

  Kind kind = Kind::ended;
  /// The signal, or the PTRACE_EVENT.
  int number = 0;

  [[nodiscard]] bool is(Kind other, int other_number) const {
    return kind == other && number == other_number;
  }
};

/// One thread that the calling thread traces with ptrace. It is a plain handle, which owns nothing. Except
/// for `poll` and `wait`, the calls need it to be stopped, and throw TraceProblem if it is gone.
class Tracee {
 public:
  enum class Until { signal, system_call, next_instruction };

  explicit Tracee(int id = 0) : id_(id) {}

  [[nodiscard]] int id() const { return id_; }

  [[nodiscard]] user_regs_struct registers() const;
  void set_registers(const user_regs_struct& registers) const;
  /// These move the vector registers, as XSAVE lays them out. The first returns how many bytes that takes.
  [[nodiscard]] std::size_t read_vectors(std::span<std::uint8_t> area) const;
  void write_vectors(std::span<std::uint8_t> area) const;

  /// These return false if the game itself could not read or write there.
  bool read(std::uint64_t address, void* into, std::size_t size) const;
  bool write(std::uint64_t address, const void* from, std::size_t size) const;
  [[nodiscard]] Buffer read(const TraceStop::Bytes& bytes) const;
  /// Returns a number of up to eight bytes, or nothing if it cannot be read.
  [[nodiscard]] std::optional<std::uint64_t> number_at(std::uint64_t address, std::size_t size = 8) const;
  /// Writes up to eight bytes, even into code or constants.
  void overwrite(std::uint64_t address, std::uint64_t value, std::size_t size) const;
  [[nodiscard]] std::vector<Mapping> mappings() const;

  /// Returns what the game has to say, if this halt is one of the Session's stops.
  [[nodiscard]] std::optional<TraceStop> stop_at(const Halt& halt) const;
  /// Returns the thread or the process that it has just started, at such an event.
  [[nodiscard]] Tracee new_child() const;

  /// With `next_instruction`, a system call is not made.
  void resume(Until until, int signal = 0) const;
  /// Returns nothing while it runs. If it has ended, it is reaped unless the caller `keeps_zombie`.
  [[nodiscard]] std::optional<Halt> poll(bool keeps_zombie = false) const;
  /// These wait for its next halt. The second returns nothing once `is_late` says so, which is asked about
  /// once a millisecond.
  [[nodiscard]] Halt wait() const {
    return *wait([] { return false; });
  }
  [[nodiscard]] std::optional<Halt> wait(const std::function<bool()>& is_late) const;

 private:
  int id_;
};

/// Lets other threads run, between two polls. The more `idle_polls` there were in a row, the longer it takes.
void rest_between_polls(std::uint64_t idle_polls);

/// How a traced process came to an end before its next stop.
enum class Fate { alive, crashed, quit, out_of_time, needs_threads, forbidden_call };

/// A stopped process that a Machine can hand single instructions to.
class Steppable {
 public:
  Steppable() = default;
  Steppable(const Steppable&) = delete;
  Steppable& operator=(const Steppable&) = delete;
  virtual ~Steppable() = default;

  [[nodiscard]] virtual const Tracee& thread() const = 0;
  /// Runs the next instruction, or enters the handler of a signal that it raises.
  virtual Fate run_instruction(bool is_system_call) = 0;
  /// Gives the process's other threads a moment, if it has any.
  virtual void let_others_run() {}
};

}  // namespace steplog::cli
