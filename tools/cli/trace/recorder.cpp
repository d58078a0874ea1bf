#include "cli/trace/recorder.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <cstring>

namespace steplog::cli {
namespace {

constexpr std::uint64_t max_machine_time = 300'000'000;
constexpr std::size_t max_trace_events = max_whole_events + 2'000'000;
// A stack pointer that moves further than this has changed to another stack, such as a coroutine's.
constexpr std::uint64_t stack_reach = 8U << 20U;
constexpr std::uint64_t red_zone = 128;

using OperandBytes = std::array<std::uint8_t, NativeCode::max_operand_bytes>;

std::uint32_t number_in(const OperandBytes& bytes, std::size_t at, std::size_t size) {
  std::uint32_t number = 0;
  std::memcpy(&number, &bytes[at], size);
  return number;
}

Lanes lanes_fed_by(const Instruction& instruction, std::size_t byte) {
  const std::size_t element = instruction.element_size;
  const auto whole_element = static_cast<Lanes>((element == 8 ? 3U : 1U) << (byte / element * element / 4));
  switch (instruction.flow) {
    case Flow::copies: return lane_of_byte(byte);
    case Flow::by_element: return whole_element;
    case Flow::first_element: return byte < element ? whole_element : lane_of_byte(byte);
    default: return all_lanes;
  }
}

class Recorder {
 public:
  Recorder(Machine& machine, Trace& trace) : machine_(machine), trace_(trace) {
    trace_.events.reserve(max_trace_events);
    trace_.inputs.reserve(2 * max_trace_events);
  }

  void take_stack(const std::vector<StackFrame>& stack) {
    for (std::size_t i = stack.size(); i-- > 1;) {
      enter({.call = stack[i].code, .top = stack[i - 1].top});
      if (opaque_frame_ == 0 && is_opaque(trace_.map().role_at(stack[i - 1].code))) opaque_frame_ = frame_;
    }
  }

  Fate run(const Instruction& instruction) {
    if (opaque_frame_ == 0 && frame_ != 0 && is_opaque(role_of(instruction))) begin_opaque_call(instruction);
    if (machine_.time() > max_machine_time)
      throw TraceProblem(
          fmt::format("the step runs more than {} million instructions, which is too many to trace",
                      max_machine_time / 1'000'000));
    const Fate fate = opaque_frame_ != 0          ? run_opaque(instruction)
                      : has_room_for(instruction) ? run_recorded(instruction)
                                                  : run_left_out(instruction);
    const std::uint64_t stack = machine_.cpu().at(location::rsp);
    if (instruction.action == Action::call)
      enter({.call = instruction.address,
             .function = machine_.cpu().next_instruction,
             .top = stack + 8,
             .first = trace_.end()});
    while (frame_ != 0 && stack - trace_.frames[frame_].top < stack_reach) leave();
    return fate;
  }

 private:
  Role role_of(const Instruction& instruction) {
    if (instruction.number >= roles_.size()) roles_.resize(2 * instruction.number + 1);
    std::optional<Role>& role = roles_[instruction.number];
    if (!role) role = trace_.map().role_at(instruction.address);
    return *role;
  }

  void enter(Frame frame) {
    if (opaque_frame_ != 0) return;
    frame.parent = frame_;
    frame.depth = trace_.frames[frame_].depth + 1;
    frame_ = static_cast<std::uint32_t>(trace_.frames.size());
    trace_.frames.push_back(frame);
  }

  void leave() {
    Frame& frame = trace_.frames[frame_];
    frame.last = trace_.end() - 1;
    frame.results[0] = machine_.cpu().at(location::rax);
    machine_.read(location::vectors, &frame.results[1], sizeof(std::uint64_t));
    if (frame_ == opaque_frame_) end_opaque_call();
    const bool is_needed =
        trace_.is_whole || frame.first != trace_.end() || frame_ + 1 != trace_.frames.size();
    frame_ = frame.parent;
    if (!is_needed) trace_.frames.pop_back();
  }

  // The first runs of an instruction show which settings it reads, and a condition's rare outcome is always
  // among them.
  bool has_room_for(const Instruction& instruction) {
    constexpr std::uint8_t most_runs = 16;
    if (trace_.is_whole && trace_.events.size() < max_whole_events) return true;
    trace_.is_whole = false;
    const bool holds = instruction.condition && condition_holds(*instruction.condition, machine_.cpu().flags);
    if (instruction.number >= late_runs_.size()) late_runs_.resize(2 * instruction.number + 1);
    std::uint8_t& runs = late_runs_[instruction.number][holds ? 1 : 0];
    return runs != most_runs && ++runs != 0;
  }

  // Registers are left as they were, since marking them would take most of the time. So in this part of a
  // trace, the source of a register's value may be an earlier run of the same code.
  Fate run_left_out(const Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
      if (operand.is_memory && operand.writes)
        trace_.writers.set(machine_.region_of(instruction, operand), Writers::left_out);
    }
    return machine_.run(instruction);
  }

  EventId add_event(const Instruction& instruction) {
    if (trace_.events.size() == max_trace_events) throw TraceProblem("the step runs too much code to trace");
    trace_.events.push_back({.instruction = instruction.number,
                             .frame = frame_,
                             .first_input = static_cast<std::uint32_t>(trace_.inputs.size()),
                             .time = static_cast<std::uint32_t>(machine_.time()),
                             .role = role_of(instruction)});
    return trace_.end() - 1;
  }

  void begin_opaque_call(const Instruction& instruction) {
    opaque_frame_ = frame_;
    opaque_event_ = has_room_for(instruction) ? add_event(instruction) : Writers::left_out;
    size_asked_for_ = machine_.cpu().at(location::rdi);
  }

  // The call that the trace began in has no event, but must not pass for one that left things as they were.
  Fate run_opaque(const Instruction& instruction) {
    if (opaque_event_ == 0) {
      opaque_event_ = add_event(instruction);
      trace_.events[opaque_event_].role = Role::session;
    }
    for (const Operand& operand : instruction.operands) {
      if (!operand.is_memory || !operand.writes) continue;
      const Region region = machine_.region_of(instruction, operand);
      const bool is_own_local = trace_.frames[frame_].top - 1 - region.address < stack_reach;
      if (!is_own_local && region.address >= location::first_of_memory)
        trace_.writers.set(region, opaque_event_);
    }
    return machine_.run(instruction);
  }

  void end_opaque_call() {
    constexpr std::uint64_t most_fresh_bytes = 1U << 16U;
    const std::uint64_t block = machine_.cpu().at(location::rax);
    if (opaque_event_ != Writers::left_out && trace_.events[opaque_event_].role == Role::allocator &&
        block >= location::first_of_memory)
      trace_.writers.set({block, std::min(size_asked_for_, most_fresh_bytes)}, opaque_event_);
    for (const std::uint64_t result : {location::rax, location::rdx, location::vectors})
      trace_.writers.set({result, 8}, opaque_event_);
    opaque_frame_ = 0;
  }

  // Returns the first event of the call whose locals hold an address, or 0 if that is older than the trace.
  // The stack of a coroutine lies among the game's other memory, so no locals are known there.
  [[nodiscard]] EventId birth_of(std::uint64_t address) const {
    const std::uint64_t lowest = machine_.cpu().at(location::rsp) - red_zone;
    const bool is_on_first_stack = lowest - (first_stack_ - stack_reach) < 2 * stack_reach;
    if (address - lowest >= stack_reach || !is_on_first_stack) return 0;
    const Frame* owner = &trace_.frames[frame_];
    while (owner->first != 0 && address >= owner->top) owner = &trace_.frames[owner->parent];
    return owner->first;
  }

  void add_inputs(const Instruction& instruction, std::size_t index) {
    const Operand& operand = instruction.operands[index];
    const Region region = machine_.region_of(instruction, operand);
    const std::size_t size = std::min<std::size_t>(region.size, NativeCode::max_operand_bytes);
    OperandBytes bytes;
    if ((operand.is_memory && region.address < location::first_of_memory) ||
        !machine_.read(region.address, bytes.data(), size))
      return;
    const EventId birth = operand.is_memory ? birth_of(region.address) : 0;
    for (std::size_t at = 0, end = 0; at < size; at = end) {
      const Writers::Writer writer = trace_.writers.at(region.address + at);
      for (end = at + 1;
           end < size && end % 4 != 0 && trace_.writers.at(region.address + end).event == writer.event;)
        ++end;
      const bool is_unset = writer.event < birth && !writer.is_left_out;
      trace_.inputs.push_back({.source = is_unset ? 0 : writer.event,
                               .value = number_in(bytes, at, end - at),
                               .feeds = lanes_fed_by(instruction, at),
                               .source_byte = writer.byte,
                               .operand = static_cast<std::uint8_t>(index),
                               .byte = static_cast<std::uint8_t>(at),
                               .size = static_cast<std::uint8_t>(end - at),
                               .is_memory = operand.is_memory,
                               .is_unset = is_unset});
    }
  }

  void add_register_input(std::uint64_t place, std::uint64_t value, std::size_t operand, Input::Use use) {
    const Writers::Writer writer = trace_.writers.at(place);
    trace_.inputs.push_back({.source = writer.event,
                             .value = static_cast<std::uint32_t>(value),
                             .source_byte = writer.byte,
                             .operand = static_cast<std::uint8_t>(operand),
                             .use = use});
  }

  // The stack pointer and the frame pointer say nothing about a value.
  void add_address_inputs(const AddressForm& form, std::size_t operand) {
    const Cpu& cpu = machine_.cpu();
    const bool is_frame =
        form.base == location::rbp && cpu.at(location::rbp) + 16 == trace_.frames[frame_].top;
    if (form.base && form.base != location::rsp && !is_frame)
      add_register_input(*form.base, cpu.at(*form.base), operand, Input::Use::address);
    if (form.index) add_register_input(*form.index, cpu.at(*form.index), operand + 1, Input::Use::address);
  }

  void add_all_inputs(const Instruction& instruction, Event& event) {
    const std::size_t count = instruction.operands.size();
    for (std::size_t i = 0; i < count; ++i) {
      const Operand& operand = instruction.operands[i];
      if (operand.reads) add_inputs(instruction, i);
      if (!operand.is_memory) continue;
      if (operand.reads || event.address == 0)
        event.address = machine_.region_of(instruction, operand).address;
      add_address_inputs(operand.form, count + 1 + 2 * i);
    }
    if (!instruction.reads_flags) return;
    const std::uint64_t flags = machine_.cpu().flags;
    const bool holds =
        instruction.condition ? condition_holds(*instruction.condition, flags) : (flags & flag::carry) != 0;
    add_register_input(location::flags, holds ? 1 : 0, count, Input::Use::condition);
  }

  // Which word went where shows in the values. Equal words are all taken to have gone there.
  void match_picked_inputs(const Event& event, const OperandBytes& result, std::size_t size, bool is_first) {
    for (Input& input : std::span(trace_.inputs).subspan(event.first_input)) {
      if (input.use != Input::Use::data) continue;
      if (is_first) input.feeds = 0;
      for (std::size_t at = input.byte % 4; at + input.size <= size; at += 4) {
        if (number_in(result, at, input.size) == input.value) input.feeds |= lane_of_byte(at);
      }
    }
  }

  void note_system_call(std::uint64_t number, EventId id) {
    const Cpu& cpu = machine_.cpu();
    trace_.writers.set({location::rax, 8}, id);
    // The kernel may have filled in a local that an argument points to, which must not pass for unset.
    constexpr std::uint64_t largest_struct = 512;
    for (const std::uint64_t argument :
         {cpu.at(location::rdi), cpu.at(location::rsi), cpu.at(location::rdx)}) {
      for (std::uint64_t at = argument;
           at != argument + largest_struct && trace_.writers.at(at).event < birth_of(at); ++at)
        trace_.writers.set({at, 1}, id);
    }
    if (static_cast<std::int64_t>(cpu.at(location::rax)) <= 0) return;
    if (number == SYS_getrandom) trace_.writers.set({cpu.at(location::rdi), cpu.at(location::rax)}, id);
    if (number == SYS_read || number == SYS_pread64 || number == SYS_getdents64)
      trace_.writers.set({cpu.at(location::rsi), cpu.at(location::rax)}, id);
  }

  Fate run_recorded(const Instruction& instruction) {
    const EventId id = add_event(instruction);
    Event& event = trace_.events[id];
    add_all_inputs(instruction, event);
    written_.clear();
    for (const Operand& operand : instruction.operands) {
      if (operand.writes) written_.push_back(machine_.region_of(instruction, operand));
    }
    const std::uint64_t call_number = machine_.cpu().at(location::rax);
    if (const Fate fate = machine_.run(instruction); fate != Fate::alive) return fate;

    for (const Region& region : written_) {
      const bool is_first = &region == written_.data();
      OperandBytes bytes{};
      const std::size_t size =
          std::min<std::size_t>(region.size, instruction.flow == Flow::picks ? bytes.size() : 4);
      machine_.read(region.address, bytes.data(), size);
      if (is_first) event.result = number_in(bytes, 0, 4);
      if (instruction.flow == Flow::picks) match_picked_inputs(event, bytes, size, is_first);
      // Writing the lower half of a general register clears the upper.
      const bool clears = region.address < location::flags && region.size == 4;
      trace_.writers.set({region.address, clears ? 8 : region.size}, id);
      event.stores =
          event.stores || (region.address >= location::first_of_memory && birth_of(region.address) == 0);
    }
    if (instruction.writes_flags) trace_.writers.set({location::flags, 1}, id);
    event.overflows = instruction.writes_flags && (machine_.cpu().flags & flag::overflow) != 0;
    if (instruction.action == Action::system_call) note_system_call(call_number, id);
    return Fate::alive;
  }

  Machine& machine_;
  Trace& trace_;
  const std::uint64_t first_stack_ = machine_.cpu().at(location::rsp);
  /// By the numbers of the instructions.
  std::vector<std::optional<Role>> roles_;
  /// Since the trace stopped being whole, how often each has run with its condition false and with it true.
  std::vector<std::array<std::uint8_t, 2>> late_runs_;
  std::vector<Region> written_;
  std::uint32_t frame_ = 0;
  /// The call that is running unrecorded, or 0, with its event and its first argument.
  std::uint32_t opaque_frame_ = 0;
  EventId opaque_event_ = 0;
  std::uint64_t size_asked_for_ = 0;
};

}  // namespace

Fate record(Machine& machine, const Tracee& thread, std::uint64_t end, Trace& trace,
            const std::function<void(Machine&)>& before_each) {
  Recorder recorder(machine, trace);
  recorder.take_stack(trace.map().unwind(thread));
  EventId last_work_end = 1;
  while (const Instruction* instruction = machine.next()) {
    if (before_each) before_each(machine);
    const std::optional<TraceStop> stop = machine.stop_at(*instruction);
    if (const Fate fate = recorder.run(*instruction); fate != Fate::alive) return fate;
    if (stop && stop->kind == TraceStop::Kind::step_begins)
      trace.gaps.emplace_back(last_work_end, trace.end());
    if (!stop || stop->kind != TraceStop::Kind::work_ends) continue;
    last_work_end = trace.end();
    if (stop->index < end) continue;
    machine.sync();
    return Fate::alive;
  }
  return Fate::crashed;
}

}  // namespace steplog::cli
