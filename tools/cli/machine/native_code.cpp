#include "cli/machine/native_code.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "cli/machine/decoded.hpp"

// Loads the registers, calls `code`, and stores them again. The stack pointer stays the command's own, so a
// signal can come at any time. If `vectors` is not null, it is the XSAVE area to load and store too.
extern "C" void steplog_run_with_registers(steplog::cli::Cpu* cpu, const std::uint8_t* code,
                                           std::uint8_t* vectors);
static_assert(offsetof(steplog::cli::Cpu, general) == 0 && offsetof(steplog::cli::Cpu, flags) == 128);
asm(R"(
  .pushsection .text
  .intel_syntax noprefix
  .hidden steplog_run_with_registers
  .globl steplog_run_with_registers
steplog_run_with_registers:
  push rbx; push rbp; push r12; push r13; push r14; push r15
  push rax; push rdx; push rdi; push rsi
  mov rcx, rdx
  jrcxz 1f
  stmxcsr [rsp + 24]
  mov eax, 0xe6; xor edx, edx; xrstor [rcx]
1:
  mov rax, [rdi + 128]; and eax, 0x8d5; push rax; popfq
  mov rax, [rdi]; mov rcx, [rdi + 8]; mov rdx, [rdi + 16]; mov rbx, [rdi + 24]; mov rbp, [rdi + 40]
  mov rsi, [rdi + 48]; mov r8, [rdi + 64]; mov r9, [rdi + 72]; mov r10, [rdi + 80]; mov r11, [rdi + 88]
  mov r12, [rdi + 96]; mov r13, [rdi + 104]; mov r14, [rdi + 112]; mov r15, [rdi + 120]; mov rdi, [rdi + 56]
  call [rsp]
  mov [rsp], rdi; mov rdi, [rsp + 8]
  mov [rdi], rax; mov [rdi + 8], rcx; mov [rdi + 16], rdx; mov [rdi + 24], rbx; mov [rdi + 40], rbp
  mov [rdi + 48], rsi; mov [rdi + 64], r8; mov [rdi + 72], r9; mov [rdi + 80], r10; mov [rdi + 88], r11
  mov [rdi + 96], r12; mov [rdi + 104], r13; mov [rdi + 112], r14; mov [rdi + 120], r15
  pushfq; pop rax; and eax, 0x8d5; and qword ptr [rdi + 128], -0x8d6; or [rdi + 128], rax
  pop rax; mov [rdi + 56], rax
  pop rdi; pop rcx
  jrcxz 2f
  mov eax, 0xe6; xor edx, edx; xsave [rcx]
  ldmxcsr [rsp]
2:
  pop rax; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
  ret
  .att_syntax
  .popsection
)");

namespace steplog::cli {
namespace {

constexpr std::size_t code_block_bytes = 1U << 16U;

bool only_computes(const ZydisDecodedInstruction& raw) {
  switch (raw.meta.category) {
    case ZYDIS_CATEGORY_ADOX_ADCX:
    case ZYDIS_CATEGORY_AVX:
    case ZYDIS_CATEGORY_AVX2:
    case ZYDIS_CATEGORY_AVX512:
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_BLEND:
    case ZYDIS_CATEGORY_BMI1:
    case ZYDIS_CATEGORY_BMI2:
    case ZYDIS_CATEGORY_BROADCAST:
    case ZYDIS_CATEGORY_CMOV:
    case ZYDIS_CATEGORY_CONVERT:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_KMASK:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_LOGICAL_FP:
    case ZYDIS_CATEGORY_LZCNT:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_SEMAPHORE:
    case ZYDIS_CATEGORY_SETCC:
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_SSE:
    case ZYDIS_CATEGORY_STTNI:
    case ZYDIS_CATEGORY_VFMA: break;
    default: return false;
  }
  const std::string_view name = ZydisMnemonicGetString(raw.mnemonic);
  return raw.address_width == 64 && !name.ends_with("mxcsr") && !name.starts_with("fx") && name != "vzeroall";
}

// A bit test can reach far past its operand.
bool stays_in_bounds(const Decoded& decoded, const ZydisDecodedOperand& operand) {
  if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    const std::optional<std::uint16_t> place = location_of(operand.reg.value);
    return operand.reg.value == ZYDIS_REGISTER_MXCSR ||
           (place && *place != location::x87 &&
            (*place != location::rsp || operand.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT));
  }
  if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) return operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  const bool is_bit_test =
      std::string_view(ZydisMnemonicGetString(decoded.instruction.mnemonic)).starts_with("bt");
  return operand.mem.type == ZYDIS_MEMOP_TYPE_MEM &&
         operand.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
         operand.mem.segment != ZYDIS_REGISTER_GS && operand.size / 8 <= NativeCode::max_operand_bytes &&
         !is_bit_test;
}

// The last ones need no prefix, which `ah` and its like could not be used with.
std::vector<std::uint8_t> unused_registers(const Decoded& decoded) {
  std::vector<std::uint8_t> numbers{11, 10, 9, 8, 3, 6, 7};
  for (const ZydisDecodedOperand& operand : decoded.all_operands()) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER)
      std::erase(numbers, location_of(operand.reg.value).value_or(location::flags) / 8);
  }
  return numbers;
}

}  // namespace

NativeCode::~NativeCode() {
  for (std::uint8_t* block : blocks_) ::munmap(block, code_block_bytes);
}

// Where memory cannot be made executable, every instruction runs in the game, which is only slower.
const std::uint8_t* NativeCode::keep(const std::uint8_t* code, std::size_t size) {
  if (blocks_.empty() || used_ + size > code_block_bytes) {
    void* block = ::mmap(nullptr, code_block_bytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return nullptr;
    blocks_.push_back(static_cast<std::uint8_t*>(block));
    used_ = 0;
  }
  return static_cast<const std::uint8_t*>(
      std::memcpy(blocks_.back() + std::exchange(used_, used_ + size), code, size));
}

NativeCode::Piece NativeCode::add(const Decoded& decoded) {
  const ZydisDecodedInstruction& raw = decoded.instruction;
  const std::span<const ZydisDecodedOperand> operands = decoded.all_operands();
  const auto is_safe = [&decoded](const ZydisDecodedOperand& operand) {
    return stays_in_bounds(decoded, operand);
  };
  ZydisEncoderRequest request;
  if (!only_computes(raw) || !std::all_of(operands.begin(), operands.end(), is_safe) ||
      ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(&raw, operands.data(),
                                                                 raw.operand_count_visible, &request)))
    return {};

  Piece piece{.uses_vectors = uses_vectors(decoded),
              .family = (static_cast<std::uint32_t>(raw.mnemonic) * 31 +
                         static_cast<std::uint32_t>(raw.meta.isa_set) * 2053) %
                        (1U << 16U)};
  const std::vector<std::uint8_t> unused = unused_registers(decoded);
  const std::uint8_t for_address = unused.back();
  const std::uint8_t for_stack = unused.front();
  request.prefixes &= ~ZYDIS_ATTRIB_HAS_SEGMENT;
  request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
  for (ZydisEncoderOperand& operand : std::span(request.operands, request.operand_count)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      operand.mem = {ZydisRegisterEncode(ZYDIS_REGCLASS_GPR64, for_address), ZYDIS_REGISTER_NONE, 0, 0,
                     operand.mem.size};
      piece.address_register = static_cast<std::uint8_t>(8 * for_address);
    } else if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
               location_of(operand.reg.value) == location::rsp) {
      if (operand.reg.value != ZYDIS_REGISTER_RSP) return {};
      operand.reg.value = ZydisRegisterEncode(ZYDIS_REGCLASS_GPR64, for_stack);
      piece.stack_register = static_cast<std::uint8_t>(8 * for_stack);
    }
  }
  constexpr std::uint8_t ret = 0xc3;
  std::array<std::uint8_t, ZYDIS_MAX_INSTRUCTION_LENGTH + 1> code{};
  ZyanUSize size = ZYDIS_MAX_INSTRUCTION_LENGTH;
  if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, code.data(), &size))) return {};
  code[size] = ret;
  piece.code = keep(code.data(), size + 1);
  return piece;
}

void NativeCode::run(const Piece& piece, Cpu& cpu, std::uint8_t* memory) {
  std::uint64_t borrowed = 0;
  if (piece.address_register)
    borrowed = std::exchange(cpu.at(*piece.address_register), reinterpret_cast<std::uintptr_t>(memory));
  if (piece.stack_register) std::swap(cpu.at(*piece.stack_register), cpu.at(location::rsp));
  steplog_run_with_registers(&cpu, piece.code, piece.uses_vectors ? cpu.vector_area.data() : nullptr);
  if (piece.stack_register) std::swap(cpu.at(*piece.stack_register), cpu.at(location::rsp));
  if (piece.address_register) cpu.at(*piece.address_register) = borrowed;
}

}  // namespace steplog::cli
