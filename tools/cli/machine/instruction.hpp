#pragma once

#include <deque>
#include <unordered_map>

#include "cli/machine/native_code.hpp"
#include "cli/machine/tracee.hpp"

namespace steplog::cli {

/// How an instruction works out an address. The registers are given by their locations.
struct AddressForm {
  std::optional<std::uint8_t> base;
  std::optional<std::uint8_t> index;
  std::uint8_t scale = 0;
  bool is_in_thread = false;
  std::uint64_t displacement = 0;
};

/// A register or some memory that an instruction reads or writes. The stack pointer and the flags are left
/// out.
struct Operand {
  bool is_memory = false;
  bool reads = false;
  bool writes = false;
  std::uint16_t size = 0;
  /// The location of a register.
  std::uint16_t place = 0;
  AddressForm form{};
};

/// How a Machine runs an instruction. It leaves `real` ones to the game's own process.
enum class Action : std::uint8_t {
  real,
  native,
  nothing,
  load_address,
  push,
  pop,
  leave,
  call,
  back,
  jump,
  jump_if,
  copy_run,
  fill_run,
  system_call,
  trap
};

/// How the results of an instruction depend on what it reads.
enum class Flow : std::uint8_t {
  /// Each result depends on all of it.
  mixes,
  /// The result is the one operand that it reads.
  copies,
  /// Each word of the result is some word that it reads.
  picks,
  /// Each element depends on the same element of the operands.
  by_element,
  /// The first element is computed, and the rest are copied.
  first_element,
  /// The result is the same whatever the operands hold, as for `xor eax, eax`.
  constant
};

/// One decoded x86-64 instruction, with what a Machine needs to run it and a trace needs to follow its data.
struct Instruction {
  std::uint64_t address = 0;
  /// Its number among the decoded ones.
  std::uint32_t number = 0;
  std::uint8_t length = 0;
  /// The mnemonic, without the "v" of the AVX forms.
  std::string_view name;
  Action action = Action::real;
  Flow flow = Flow::mixes;
  std::uint8_t element_size = 4;
  std::vector<Operand> operands;
  /// For `load_address`, and for an instruction that reads or writes one place in memory.
  AddressForm form{};
  bool reads_flags = false;
  bool writes_flags = false;
  bool repeats = false;
  /// Whether its operands are floating-point numbers, and whether IEEE 754 fixes its result.
  bool is_float = false;
  bool is_float_arithmetic = false;

  /// The condition of a conditional jump, move or set, and the byte that has it.
  std::optional<std::uint8_t> condition;
  std::uint8_t condition_offset = 0;
  /// Its constant, with its sign extended. For a direct jump or call, that is the address of the target.
  std::optional<std::uint64_t> constant;
  std::uint8_t constant_offset = 0;
  std::uint8_t constant_size = 0;
  NativeCode::Piece native{};

  [[nodiscard]] std::uint64_t end() const { return address + length; }
  /// Whether it only moves values about, and computes nothing.
  [[nodiscard]] bool moves_data() const { return flow == Flow::copies || flow == Flow::picks; }
};

/// Decodes the instructions of one game, each of them once. The game's copies can share it.
class Instructions {
 public:
  /// Returns null if there is no valid instruction at the address.
  const Instruction* at(std::uint64_t address, const Tracee& game) {
    const Instruction*& recent = recent_[address % recent_.size()];
    return recent != nullptr && recent->address == address ? recent : recent = look_up(address, game);
  }
  [[nodiscard]] const Instruction& operator[](std::uint32_t number) const { return all_[number]; }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  NativeCode& native_code() { return native_code_; }

 private:
  const Instruction* look_up(std::uint64_t address, const Tracee& game);

  std::deque<Instruction> all_;
  std::unordered_map<std::uint64_t, const Instruction*> by_address_;
  std::vector<const Instruction*> recent_ = std::vector<const Instruction*>(1U << 16U);
  NativeCode native_code_;
};

}  // namespace steplog::cli
