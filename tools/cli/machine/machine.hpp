#pragma once

#include "cli/machine/instruction.hpp"
#include "cli/machine/page_cache.hpp"

namespace steplog::cli {

/// Runs a stopped game one instruction at a time, so that the caller can look at each. Stepping with ptrace
/// would cost two switches between processes for every instruction. So a Machine keeps the registers and the
/// memory here, and has the game's process run only what is rare: system calls, faults, and x87 code.
///
/// The process is up to date only after `sync`.
class Machine {
 public:
  /// Both must outlive it. Throws TraceProblem.
  Machine(Steppable& process, Instructions& code);

  /// Returns the instruction that runs next, or null if there is none that is valid.
  const Instruction* next() { return code_.at(cpu_->next_instruction, process_.thread()); }
  /// Runs the instruction that `next` has returned. A stop of the Session's is passed over.
  Fate run(const Instruction& instruction);
  /// Returns what the game has to say, if `instruction` is next and is one of the Session's stops.
  std::optional<TraceStop> stop_at(const Instruction& instruction);
  /// Runs until `time` is reached, and returns false if the game has ended before.
  bool run_until(std::uint64_t time);
  /// How many instructions have run.
  [[nodiscard]] std::uint64_t time() const { return time_; }

  /// Returns where an operand of the next instruction lies. It is empty if a repeated one does nothing.
  [[nodiscard]] Region region_of(const Instruction& instruction, const Operand& operand) const;
  /// These take a location: an address, or a register as cpu.hpp numbers them. They return false if the game
  /// could not make that access.
  bool read(std::uint64_t place, void* into, std::size_t size);
  bool write(std::uint64_t place, const void* from, std::size_t size);
  [[nodiscard]] const Cpu& cpu() const { return *cpu_; }

  /// Brings the process up to date, so that it can be looked at, copied, or run at full speed.
  void sync();

 private:
  void load();
  [[nodiscard]] std::uint64_t address_by(const AddressForm& form) const;
  [[nodiscard]] std::uint64_t run_length(const Instruction& instruction) const;
  /// These return false, and change nothing, if the process has to run the instruction.
  bool emulate(const Instruction& instruction);
  bool run_native(const Instruction& instruction);
  bool run_string(const Instruction& instruction);
  bool may_fault(const Instruction& instruction, const std::uint8_t* memory);
  bool push(std::uint64_t value);
  std::optional<std::uint64_t> source_of(const Instruction& instruction);
  Fate run_in_process(const Instruction& instruction);
  std::uint8_t* register_byte(std::uint64_t place);

  Steppable& process_;
  Instructions& code_;
  PageCache memory_;
  std::unique_ptr<Cpu> cpu_ = std::make_unique<Cpu>();
  std::size_t vector_bytes_ = 0;
  std::uint64_t time_ = 0;
};

}  // namespace steplog::cli
