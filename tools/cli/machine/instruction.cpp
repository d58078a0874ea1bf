#include "cli/machine/instruction.hpp"

#include <algorithm>

#include "cli/machine/decoded.hpp"

namespace steplog::cli {
namespace {

bool begins_with_any(std::string_view name, std::initializer_list<std::string_view> beginnings) {
  return std::any_of(beginnings.begin(), beginnings.end(),
                     [name](std::string_view beginning) { return name.starts_with(beginning); });
}

AddressForm form_of(const ZydisDecodedOperand& operand, const Instruction& instruction) {
  const auto place = [](ZydisRegister name) {
    const std::optional<std::uint16_t> found = location_of(name);
    return found < location::flags ? std::optional<std::uint8_t>(found) : std::nullopt;
  };
  AddressForm form{place(operand.mem.base), place(operand.mem.index), operand.mem.scale,
                   operand.mem.segment == ZYDIS_REGISTER_FS,
                   static_cast<std::uint64_t>(operand.mem.disp.value)};
  if (operand.mem.base == ZYDIS_REGISTER_RIP) form.displacement += instruction.end();
  return form;
}

Action action_of(const Decoded& decoded) {
  const ZydisDecodedInstruction& raw = decoded.instruction;
  const bool is_usual =
      raw.address_width == 64 && raw.operand_width == 64 && raw.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR;
  const bool is_run = raw.meta.category == ZYDIS_CATEGORY_STRINGOP && raw.address_width == 64;
  switch (raw.mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_ENDBR64: return Action::nothing;
    case ZYDIS_MNEMONIC_LEA:
      return raw.address_width == 64 && raw.operand_width >= 32 ? Action::load_address : Action::real;
    case ZYDIS_MNEMONIC_PUSH: return is_usual ? Action::push : Action::real;
    case ZYDIS_MNEMONIC_POP: return is_usual ? Action::pop : Action::real;
    case ZYDIS_MNEMONIC_LEAVE: return is_usual ? Action::leave : Action::real;
    case ZYDIS_MNEMONIC_CALL:
      return raw.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR ? Action::call : Action::real;
    case ZYDIS_MNEMONIC_RET: return is_usual && raw.operand_count_visible == 0 ? Action::back : Action::real;
    case ZYDIS_MNEMONIC_JMP: return is_usual ? Action::jump : Action::real;
    case ZYDIS_MNEMONIC_INT3: return Action::trap;
    case ZYDIS_MNEMONIC_SYSCALL: return Action::system_call;
    default: break;
  }
  if (raw.meta.category == ZYDIS_CATEGORY_PREFETCH) return Action::nothing;
  if (is_run && (raw.opcode & 0xfeU) == 0xa4) return Action::copy_run;
  if (is_run && (raw.opcode & 0xfeU) == 0xaa) return Action::fill_run;
  return Action::real;
}

void find_condition(const ZydisDecodedInstruction& raw, Instruction& instruction) {
  const bool is_jump =
      raw.meta.category == ZYDIS_CATEGORY_COND_BR && (raw.opcode >> 4U == 7 || raw.opcode >> 4U == 8);
  if (!is_jump && raw.meta.category != ZYDIS_CATEGORY_SETCC && raw.meta.category != ZYDIS_CATEGORY_CMOV)
    return;
  instruction.condition = static_cast<std::uint8_t>(raw.opcode & 15U);
  instruction.condition_offset =
      static_cast<std::uint8_t>((is_jump ? raw.raw.imm[0].offset : raw.raw.modrm.offset) - 1);
  if (is_jump) instruction.action = Action::jump_if;
}

bool has_same_sources(const Decoded& decoded) {
  const std::size_t count = decoded.instruction.operand_count_visible;
  if (count < 2) return false;
  const ZydisDecodedOperand& a = decoded.operands[count - 2];
  const ZydisDecodedOperand& b = decoded.operands[count - 1];
  return a.type == ZYDIS_OPERAND_TYPE_REGISTER && b.type == a.type && a.reg.value == b.reg.value;
}

void find_flow(const Decoded& decoded, Instruction& instruction) {
  const std::string_view name = instruction.name;
  const bool is_vector = uses_vectors(decoded);
  const bool is_scalar =
      is_vector && (name.ends_with("ss") || name.ends_with("sd")) && !name.starts_with('p');
  const bool is_packed = is_vector && (name.ends_with("ps") || name.ends_with("pd"));
  const bool is_shuffle =
      begins_with_any(name, {"shufp",       "pshufd",  "unpck",   "punpckldq", "punpckhdq", "punpcklqdq",
                             "punpckhqdq",  "insert",  "extract", "pinsrd",    "pinsrq",    "pextrd",
                             "pextrq",      "perm",    "blendp",  "pblendd",   "broadcast", "pbroadcastd",
                             "pbroadcastq", "palignr", "pslldq",  "psrldq",    "lddqu"});
  instruction.is_float = is_scalar || (is_packed && !name.starts_with("mov"));
  instruction.is_float_arithmetic =
      (is_scalar || is_packed) &&
      begins_with_any(name, {"add", "sub", "mul", "div", "sqrt", "fm", "fnm", "rcp", "rsqrt"});
  instruction.element_size =
      is_vector && (name.ends_with("sd") || name.ends_with("pd") || name.ends_with('q')) ? 8 : 4;

  if (has_same_sources(decoded) &&
      (name == "sub" || begins_with_any(name, {"xor", "pxor", "sbb", "psub", "pcmpeq"}))) {
    instruction.flow = Flow::constant;
  } else if (is_shuffle || name.ends_with("dup") || begins_with_any(name, {"xchg", "cmov", "stos"})) {
    instruction.flow = Flow::picks;
  } else if (begins_with_any(name, {"mov", "push", "pop", "leave", "cdqe", "kmov"}) &&
             !begins_with_any(name, {"movmsk", "movbe", "popcnt"})) {
    instruction.flow = Flow::copies;
  } else if (is_scalar && !name.starts_with("cvt") && !instruction.writes_flags) {
    instruction.flow = Flow::first_element;
  } else if ((is_packed && !begins_with_any(name, {"cvt", "hadd", "hsub", "dp", "movmsk", "test"})) ||
             begins_with_any(name, {"padd", "psub", "pmull", "pand", "por", "pxor", "pcmpeq", "pcmpgt",
                                    "pmin", "pmax"})) {
    instruction.flow = Flow::by_element;
  }
}

void add_register(const ZydisDecodedOperand& raw, Operand operand, Instruction& instruction) {
  const std::optional<std::uint16_t> place = location_of(raw.reg.value);
  if (!place || *place == location::flags || *place == location::rsp) return;
  const bool is_run = instruction.action == Action::copy_run || instruction.action == Action::fill_run;
  if ((is_run && *place != location::rax) || (instruction.flow == Flow::constant && !operand.writes)) return;
  operand.place = *place;
  if (*place == location::x87) operand.size = 4;
  if (instruction.flow == Flow::constant || instruction.action == Action::leave) operand.reads = false;
  // Such an operand need not be the lowest part of its register, and the rest may keep its value.
  if (instruction.moves_data() && *place >= location::vectors && operand.size < 16) {
    const bool is_lowest = begins_with_any(instruction.name, {"movss", "movsd", "movd", "movq", "movlp"}) &&
                           instruction.name != "movddup";
    operand.reads = operand.reads || !is_lowest;
    if (!is_lowest) operand.size = 16;
    if (!is_lowest) instruction.flow = Flow::picks;
  }
  instruction.operands.push_back(operand);
}

void add_operand(const ZydisDecodedOperand& raw, Instruction& instruction) {
  const bool is_stack =
      raw.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && raw.type == ZYDIS_OPERAND_TYPE_MEMORY;
  Operand operand{
      .reads = (raw.actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)) != 0,
      .writes = (raw.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0,
      .size = static_cast<std::uint16_t>(raw.size / 8)};
  if (raw.type == ZYDIS_OPERAND_TYPE_REGISTER) return add_register(raw, operand, instruction);
  if (raw.type != ZYDIS_OPERAND_TYPE_MEMORY) return;
  operand.form = form_of(raw, instruction);
  if (!is_stack) instruction.form = operand.form;
  if (raw.mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
    for (const std::optional<std::uint8_t> place : {operand.form.base, operand.form.index}) {
      if (place && *place != location::rsp)
        instruction.operands.push_back({.reads = true, .size = 8, .place = *place});
    }
    return;
  }
  if (raw.mem.type != ZYDIS_MEMOP_TYPE_MEM) return;
  if (is_stack && (instruction.action == Action::call || instruction.action == Action::back)) return;
  if (is_stack && instruction.action == Action::push) operand.form.displacement -= 8;
  // A repeated store counts as conditional, since it may be repeated no times.
  if (is_stack && operand.writes) operand.reads = false;
  operand.is_memory = true;
  instruction.operands.push_back(operand);
}

Instruction describe_instruction(const Decoded& decoded, std::uint64_t address) {
  const ZydisDecodedInstruction& raw = decoded.instruction;
  Instruction instruction;
  instruction.address = address;
  instruction.length = raw.length;
  instruction.name = ZydisMnemonicGetString(raw.mnemonic);
  if (raw.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY && instruction.name.starts_with('v'))
    instruction.name.remove_prefix(1);
  instruction.action = action_of(decoded);
  if (instruction.action == Action::nothing) return instruction;
  find_condition(raw, instruction);
  const ZydisAccessedFlags& flags = *raw.cpu_flags;
  instruction.reads_flags = (flags.tested & flag::status) != 0;
  instruction.writes_flags =
      ((flags.modified | flags.set_0 | flags.set_1 | flags.undefined) & flag::status) != 0;
  instruction.repeats =
      raw.meta.category == ZYDIS_CATEGORY_STRINGOP &&
      (raw.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  find_flow(decoded, instruction);
  if (const auto& constant = raw.raw.imm[0]; constant.size != 0) {
    instruction.constant = constant.value.u + (constant.is_relative != 0 ? instruction.end() : 0);
    instruction.constant_offset = constant.offset;
    instruction.constant_size = static_cast<std::uint8_t>(constant.size / 8);
  }
  for (const ZydisDecodedOperand& operand : decoded.all_operands()) add_operand(operand, instruction);
  const auto is_read = [](const Operand& operand) { return operand.reads; };
  if (instruction.flow == Flow::copies &&
      std::count_if(instruction.operands.begin(), instruction.operands.end(), is_read) > 1)
    instruction.flow = Flow::picks;
  // These need both of their operands, and neither is listed if it is the stack pointer.
  const std::size_t needed = instruction.constant ? 1 : 2;
  if ((instruction.action == Action::push || instruction.action == Action::pop) &&
      (instruction.operands.size() != needed ||
       (instruction.action == Action::pop && instruction.operands[0].is_memory)))
    instruction.action = Action::real;
  if (instruction.action == Action::load_address && decoded.operands[0].reg.value == ZYDIS_REGISTER_ESP)
    instruction.action = Action::real;
  return instruction;
}

}  // namespace

const Instruction* Instructions::look_up(std::uint64_t address, const Tracee& game) {
  if (const auto known = by_address_.find(address); known != by_address_.end()) return known->second;
  std::array<std::uint8_t, ZYDIS_MAX_INSTRUCTION_LENGTH> bytes{};
  std::size_t size = bytes.size();
  if (!game.read(address, bytes.data(), size)) size = std::min<std::size_t>(size, 4096 - address % 4096);
  const std::optional<Decoded> decoded =
      game.read(address, bytes.data(), size) ? decode({bytes.data(), size}) : std::nullopt;
  if (!decoded) return nullptr;
  Instruction& instruction = all_.emplace_back(describe_instruction(*decoded, address));
  instruction.number = static_cast<std::uint32_t>(all_.size() - 1);
  if (instruction.action == Action::real && (instruction.native = native_code_.add(*decoded)).code != nullptr)
    instruction.action = Action::native;
  return by_address_[address] = &instruction;
}

}  // namespace steplog::cli
