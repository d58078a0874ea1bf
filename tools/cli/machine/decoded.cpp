#include "cli/machine/decoded.hpp"

#include <algorithm>

namespace steplog::cli {

std::optional<Decoded> decode(std::span<const std::uint8_t> bytes) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  Decoded decoded{};
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded.instruction,
                                         decoded.operands.data())))
    return std::nullopt;
  return decoded;
}

std::optional<std::uint16_t> location_of(ZydisRegister name) {
  const auto number = static_cast<std::uint64_t>(ZydisRegisterGetId(name));
  switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64: {
      const int whole =
          ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) - ZYDIS_REGISTER_RAX;
      return 8 * whole + (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? 1 : 0);
    }
    case ZYDIS_REGCLASS_FLAGS: return location::flags;
    case ZYDIS_REGCLASS_MASK: return location::masks + 8 * number;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: return location::vectors + 64 * number;
    case ZYDIS_REGCLASS_X87: return location::x87;
    default: return std::nullopt;
  }
}

bool uses_vectors(const Decoded& decoded) {
  const auto is_vector = [](const ZydisDecodedOperand& operand) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
    const std::optional<std::uint16_t> place = location_of(operand.reg.value);
    return place >= location::masks && place < location::x87;
  };
  // A conversion from memory to an integer names no vector register, but goes by the rounding mode.
  const std::span<const ZydisDecodedOperand> operands = decoded.all_operands();
  return decoded.instruction.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER ||
         (decoded.instruction.meta.category == ZYDIS_CATEGORY_CONVERT &&
          decoded.instruction.operand_count_visible != 0) ||
         std::any_of(operands.begin(), operands.end(), is_vector);
}

}  // namespace steplog::cli
