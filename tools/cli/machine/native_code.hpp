#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "cli/machine/cpu.hpp"

namespace steplog::cli {

struct Decoded;

/// Runs single instructions of a game on the command's own CPU, so that a Machine needs to know nothing of
/// what they compute. It takes only those that compute and do nothing else. Each is rewritten so that its
/// memory operand is a buffer of the caller's, and so it can touch nothing but that and a Cpu.
class NativeCode {
 public:
  static constexpr std::size_t max_operand_bytes = 64;

  struct Piece {
    const std::uint8_t* code = nullptr;
    /// The locations of the unused registers that stand in for the operand's address and for the stack
    /// pointer.
    std::optional<std::uint8_t> address_register{};
    std::optional<std::uint8_t> stack_register{};
    bool uses_vectors = false;
    /// The same for all instructions that a CPU either has or lacks together.
    std::uint32_t family = 0;
  };

  NativeCode() = default;
  NativeCode(const NativeCode&) = delete;
  NativeCode& operator=(const NativeCode&) = delete;
  ~NativeCode();

  /// The result has no code if the instruction cannot be run here.
  Piece add(const Decoded& decoded);

  /// A piece may run only once an instruction of its family has run in the game, which shows that the CPU has
  /// it.
  [[nodiscard]] bool is_proven(const Piece& piece) const { return proven_[piece.family]; }
  void note_proven(const Piece& piece) { proven_[piece.family] = true; }

  /// `memory` has `max_operand_bytes`, and is aligned to that. The caller must see to it that a division does
  /// not fault, and that no floating-point exception is unmasked.
  static void run(const Piece& piece, Cpu& cpu, std::uint8_t* memory);

 private:
  const std::uint8_t* keep(const std::uint8_t* code, std::size_t size);

  std::vector<std::uint8_t*> blocks_;
  std::size_t used_ = 0;
  std::bitset<1U << 16U> proven_;
};

}  // namespace steplog::cli
