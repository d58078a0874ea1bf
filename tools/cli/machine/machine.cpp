#include "cli/machine/machine.hpp"

#include <cpuid.h>

#include <cstring>

#include "cli/system/interrupt.hpp"

namespace steplog::cli {
namespace {

constexpr std::array<unsigned long long user_regs_struct::*, 16> general_registers{
    &user_regs_struct::rax, &user_regs_struct::rcx, &user_regs_struct::rdx, &user_regs_struct::rbx,
    &user_regs_struct::rsp, &user_regs_struct::rbp, &user_regs_struct::rsi, &user_regs_struct::rdi,
    &user_regs_struct::r8,  &user_regs_struct::r9,  &user_regs_struct::r10, &user_regs_struct::r11,
    &user_regs_struct::r12, &user_regs_struct::r13, &user_regs_struct::r14, &user_regs_struct::r15};

// Offsets in an XSAVE area.
constexpr std::size_t float_mode_offset = 24;
constexpr std::size_t low_vectors_offset = 160;
constexpr std::size_t parts_in_use_offset = 512;

// The other parts of the area lie where the CPU says.
std::size_t offset_of_part(unsigned part) {
  static const std::array<unsigned, 8> offsets = [] {
    std::array<unsigned, 8> found{};
    for (unsigned i = 2, unused = 0; i < found.size(); ++i)
      __get_cpuid_count(13, i, &unused, &found[i], &unused, &unused);
    return found;
  }();
  return offsets[part];
}

std::size_t offset_in_vector_area(std::uint64_t place) {
  if (place < location::vectors) return offset_of_part(5) + place - location::masks;
  const std::uint64_t number = (place - location::vectors) / 64;
  const std::uint64_t byte = place % 64;
  if (number >= 16) return offset_of_part(7) + 64 * (number - 16) + byte;
  if (byte < 16) return low_vectors_offset + 16 * number + byte;
  return byte < 32 ? offset_of_part(2) + 16 * number + byte - 16
                   : offset_of_part(6) + 32 * number + byte - 32;
}

}  // namespace

Machine::Machine(Steppable& process, Instructions& code)
    : process_(process), code_(code), memory_(process.thread()) {
  load();
}

void Machine::load() {
  const user_regs_struct registers = process_.thread().registers();
  for (std::size_t i = 0; i < general_registers.size(); ++i)
    cpu_->general[i] = registers.*general_registers[i];
  cpu_->flags = registers.eflags;
  cpu_->next_instruction = registers.rip;
  cpu_->thread_base = registers.fs_base;
  vector_bytes_ = process_.thread().read_vectors(cpu_->vector_area);
  memory_.forget();
}

void Machine::sync() {
  user_regs_struct registers = process_.thread().registers();
  for (std::size_t i = 0; i < general_registers.size(); ++i)
    registers.*general_registers[i] = cpu_->general[i];
  registers.eflags = cpu_->flags;
  registers.rip = cpu_->next_instruction;
  process_.thread().set_registers(registers);
  process_.thread().write_vectors({cpu_->vector_area.data(), vector_bytes_});
  memory_.flush();
}

std::uint8_t* Machine::register_byte(std::uint64_t place) {
  if (place < location::masks) return reinterpret_cast<std::uint8_t*>(cpu_.get()) + place;
  return &cpu_->vector_area[offset_in_vector_area(place)];
}

bool Machine::read(std::uint64_t place, void* into, std::size_t size) {
  if (place >= location::first_of_memory) return memory_.read(place, into, size);
  if (place >= location::x87) return std::memset(into, 0, size) != nullptr;
  constexpr std::size_t piece = 16;
  for (std::size_t at = 0; at < size; at += piece)
    std::memcpy(static_cast<std::uint8_t*>(into) + at, register_byte(place + at), std::min(piece, size - at));
  return true;
}

// Of a vector register, only the lowest 16 bytes can be written.
bool Machine::write(std::uint64_t place, const void* from, std::size_t size) {
  if (place >= location::first_of_memory) return memory_.write(place, from, size);
  if (place >= location::x87 || (place >= location::masks && place % 64 + size > 16)) return false;
  std::memcpy(register_byte(place), from, size);
  if (place >= location::vectors) cpu_->vector_area[parts_in_use_offset] |= 2U;
  return true;
}

std::uint64_t Machine::address_by(const AddressForm& form) const {
  return form.displacement + (form.base ? cpu_->at(*form.base) : 0) +
         (form.index ? cpu_->at(*form.index) * form.scale : 0) + (form.is_in_thread ? cpu_->thread_base : 0);
}

// A long copy or fill goes in pieces of many elements, unless it would read what it has just written.
std::uint64_t Machine::run_length(const Instruction& instruction) const {
  const std::uint64_t element = instruction.operands[0].size;
  const std::uint64_t count = instruction.repeats ? cpu_->at(location::rcx) : 1;
  const std::uint64_t gap = cpu_->at(location::rdi) - cpu_->at(location::rsi);
  const bool is_piecewise =
      (cpu_->flags & flag::direction) == 0 &&
      (instruction.action == Action::fill_run ||
       (instruction.action == Action::copy_run && gap >= NativeCode::max_operand_bytes));
  return element * std::min(count, is_piecewise ? NativeCode::max_operand_bytes / element : 1);
}

Region Machine::region_of(const Instruction& instruction, const Operand& operand) const {
  if (!operand.is_memory) return {operand.place, operand.size};
  return {address_by(operand.form), instruction.repeats ? run_length(instruction) : operand.size};
}

bool Machine::push(std::uint64_t value) {
  if (!memory_.write(cpu_->at(location::rsp) - 8, &value, 8)) return false;
  cpu_->at(location::rsp) -= 8;
  return true;
}

// The target of a jump or a call, or what is pushed.
std::optional<std::uint64_t> Machine::source_of(const Instruction& instruction) {
  if (instruction.constant || instruction.operands.empty()) return instruction.constant;
  const Operand& operand = instruction.operands[0];
  if (!operand.is_memory) return cpu_->at(operand.place);
  std::uint64_t value = 0;
  return memory_.read(address_by(operand.form), &value, 8) ? std::optional(value) : std::nullopt;
}

bool Machine::run_string(const Instruction& instruction) {
  if ((cpu_->flags & flag::direction) != 0) return false;
  const std::uint64_t element = instruction.operands[0].size;
  const std::uint64_t length = run_length(instruction);
  std::array<std::uint8_t, NativeCode::max_operand_bytes> bytes{};
  for (std::uint64_t at = 0; at < length; at += element)
    std::memcpy(&bytes[at], &cpu_->at(location::rax), element);
  const bool copies = instruction.action == Action::copy_run;
  if (length != 0 &&
      ((copies && !memory_.read(address_by(instruction.operands[1].form), bytes.data(), length)) ||
       !memory_.write(cpu_->at(location::rdi), bytes.data(), length)))
    return false;
  cpu_->at(location::rdi) += length;
  if (copies) cpu_->at(location::rsi) += length;
  if (!instruction.repeats || (cpu_->at(location::rcx) -= length / element) == 0)
    cpu_->next_instruction = instruction.end();
  return true;
}

// A division is safe if its upper half is only the sign of the lower, and the divisor is neither 0 nor -1.
bool Machine::may_fault(const Instruction& instruction, const std::uint8_t* memory) {
  if (instruction.native.uses_vectors) {
    constexpr std::uint32_t all_masked = 0x1f80;
    return (load_bytes<std::uint32_t>(&cpu_->vector_area[float_mode_offset]) & all_masked) != all_masked;
  }
  if (instruction.name != "div" && instruction.name != "idiv") return false;
  const Operand& operand = instruction.operands[0];
  if (operand.size < 4 || instruction.native.stack_register) return true;
  const std::uint64_t all = operand.size == 8 ? ~std::uint64_t{0} : 0xffffffffU;
  const std::uint64_t divisor =
      (operand.is_memory ? load_bytes<std::uint64_t>(memory) : cpu_->at(operand.place)) & all;
  const bool is_negative = instruction.name == "idiv" && (cpu_->at(location::rax) & all) > all / 2;
  return divisor == 0 || divisor == all || (cpu_->at(location::rdx) & all) != (is_negative ? all : 0);
}

bool Machine::run_native(const Instruction& instruction) {
  if (!code_.native_code().is_proven(instruction.native)) return false;
  alignas(NativeCode::max_operand_bytes) std::array<std::uint8_t, NativeCode::max_operand_bytes> bytes{};
  const Operand* memory = nullptr;
  for (const Operand& operand : instruction.operands) memory = operand.is_memory ? &operand : memory;
  const std::uint64_t address = memory != nullptr ? address_by(memory->form) : 0;
  if (memory != nullptr && (!memory_.read(address, bytes.data(), memory->size) ||
                            (memory->writes && !memory_.is_writable(address, memory->size))))
    return false;
  if (may_fault(instruction, bytes.data())) return false;
  NativeCode::run(instruction.native, *cpu_, bytes.data());
  if (memory != nullptr && memory->writes) memory_.write(address, bytes.data(), memory->size);
  return true;
}

bool Machine::emulate(const Instruction& instruction) {
  Cpu& cpu = *cpu_;
  std::uint64_t next = instruction.end();
  std::uint64_t popped = 0;
  switch (instruction.action) {
    case Action::nothing: break;
    case Action::native:
      if (!run_native(instruction)) return false;
      break;
    case Action::load_address: {
      // The stack pointer is not listed, so the first operand may be one that is read.
      const bool is_listed = !instruction.operands.empty() && instruction.operands[0].writes;
      AddressForm form = instruction.form;
      form.is_in_thread = false;
      const std::uint64_t address = address_by(form);
      cpu.at(is_listed ? instruction.operands[0].place : location::rsp) =
          is_listed && instruction.operands[0].size == 4 ? address & 0xffffffffU : address;
      break;
    }
    case Action::push:
    case Action::call:
    case Action::jump: {
      const std::optional<std::uint64_t> source = source_of(instruction);
      if (!source ||
          (instruction.action != Action::jump && !push(instruction.action == Action::push ? *source : next)))
        return false;
      if (instruction.action != Action::push) next = *source;
      break;
    }
    case Action::pop:
    case Action::back:
    case Action::leave: {
      const std::uint64_t top = cpu.at(instruction.action == Action::leave ? location::rbp : location::rsp);
      if (!memory_.read(top, &popped, 8)) return false;
      cpu.at(location::rsp) = top + 8;
      if (instruction.action == Action::back) next = popped;
      if (instruction.action == Action::leave) cpu.at(location::rbp) = popped;
      if (instruction.action == Action::pop) cpu.at(instruction.operands[0].place) = popped;
      break;
    }
    case Action::jump_if:
      if (condition_holds(*instruction.condition, cpu.flags)) next = *instruction.constant;
      break;
    case Action::copy_run:
    case Action::fill_run: return run_string(instruction);
    case Action::trap:
      if (cpu.at(location::rax) != trace_stop_mark) return false;
      break;
    default: return false;
  }
  cpu.next_instruction = next;
  return true;
}

// A piece of a repeated instruction counts as one step of time, so the process must run all of that piece.
Fate Machine::run_in_process(const Instruction& instruction) {
  if (instruction.action == Action::trap) return Fate::crashed;
  throw_if_interrupted();
  const std::uint64_t elements =
      instruction.repeats ? std::max<std::uint64_t>(run_length(instruction) / instruction.operands[0].size, 1)
                          : 1;
  sync();
  for (std::uint64_t i = 0; i < elements; ++i) {
    if (const Fate fate = process_.run_instruction(instruction.action == Action::system_call);
        fate != Fate::alive)
      return fate;
  }
  load();
  if (instruction.action == Action::native && cpu_->next_instruction == instruction.end())
    code_.native_code().note_proven(instruction.native);
  return Fate::alive;
}

Fate Machine::run(const Instruction& instruction) {
  // The game may be spinning until another thread has done something.
  constexpr std::uint64_t turn = 1U << 17U;
  const Fate fate = emulate(instruction) ? Fate::alive : run_in_process(instruction);
  if (++time_ % turn != 0 || fate != Fate::alive) return fate;
  throw_if_interrupted();
  memory_.flush();
  process_.let_others_run();
  memory_.forget();
  return fate;
}

std::optional<TraceStop> Machine::stop_at(const Instruction& instruction) {
  TraceStop stop;
  if (instruction.action != Action::trap || cpu_->at(location::rax) != trace_stop_mark ||
      !memory_.read(cpu_->at(location::rdi), &stop, sizeof stop))
    return std::nullopt;
  return stop;
}

bool Machine::run_until(std::uint64_t time) {
  while (time_ < time) {
    const Instruction* instruction = next();
    if (instruction == nullptr || run(*instruction) != Fate::alive) return false;
  }
  return true;
}

}  // namespace steplog::cli
