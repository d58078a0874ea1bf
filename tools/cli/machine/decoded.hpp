#pragma once

#include <Zydis/Zydis.h>

#include <optional>
#include <span>

#include "cli/machine/cpu.hpp"

namespace steplog::cli {

/// An instruction as Zydis gives it.
struct Decoded {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  /// With those that its text does not show.
  [[nodiscard]] std::span<const ZydisDecodedOperand> all_operands() const {
    return {operands.data(), instruction.operand_count};
  }
};

/// Returns nothing if the bytes do not begin with a whole instruction.
std::optional<Decoded> decode(std::span<const std::uint8_t> bytes);
/// Returns the location of a register, or nothing for one that a trace does not follow.
std::optional<std::uint16_t> location_of(ZydisRegister name);
/// Whether it uses a vector register or a mask.
bool uses_vectors(const Decoded& decoded);

}  // namespace steplog::cli
