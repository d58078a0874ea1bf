#include "cli/lines/reads.hpp"

#include <algorithm>

#include "cli/lines/setters.hpp"
#include "cli/search/guesses.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

// The values that were added up to give the address. It does not go on to how those were found in memory.
std::set<std::uint32_t> bases_of(const Trace& trace, EventId reader) {
  std::set<std::uint32_t> bases;
  std::vector<Input> waiting;
  for (const Input& input : trace.inputs_of(reader)) {
    if (input.use == Input::Use::address) waiting.push_back(input);
  }
  for (std::size_t i = 0; i < std::min<std::size_t>(waiting.size(), 200); ++i) {
    const Input taken = waiting[i];
    bases.insert(taken.value);
    for (const Input& input : trace.inputs_of(taken.source)) {
      if (input.use == Input::Use::data && input.byte == 0) waiting.push_back(input);
    }
  }
  return bases;
}

}  // namespace

// A read of eight bytes has two inputs, of which only one may have differed.
std::pair<Region, std::uint64_t> memory_read_by(const Trace& trace, EventId reader, const Input& input) {
  const std::uint64_t size = trace.instruction_of(reader).operands[input.operand].size;
  if (size == 8) return {{trace.events[reader].address, 8}, trace.operand_value(reader, input.operand)};
  return {{trace.events[reader].address + input.byte, input.size}, input.value};
}

// Where the steps cannot be run again, the variables are looked for as the steps begin.
DescribedRead::DescribedRead(TracedStep& step, EventId reader, const Input& input, const Region& memory,
                             bool is_float)
    : step_(step), reader_(reader), input_(input), memory_(memory), is_float_(is_float) {
  const Trace& trace = step.trace();
  Walker walker(step);
  const ProcessCopy* at_read = walker.before(reader);
  const Tracee& game = (at_read != nullptr ? *at_read : step.beginning()).thread();
  variable_ = variable_at(memory, bases_of(trace, reader), game, trace.map());
  if (variable_ && variable_->memory.size - 1 < 8)
    bits_ = game.number_at(variable_->memory.address, variable_->memory.size).value_or(0);
  if (input.source != 0)
    last_write_ = LastWrite{trace.stack_of(input.source), trace.events[input.source].role};
}

void DescribedRead::find_last_write(bool value_varies) {
  if (last_write_ || input_.is_unset) return;
  last_write_ = step_.last_write_to(memory_);
  const bool seems_unset = last_write_ && hands_out_blocks(last_write_->role);
  if (seems_unset && !value_varies && !(variable_ && variable_->past_size)) last_write_.reset();
}

std::uint64_t DescribedRead::reading_code() const {
  const Trace& trace = step_.trace();
  std::uint64_t code = trace.instruction_of(reader_).address;
  for (std::uint32_t at = trace.events[reader_].frame;
       at != 0 && game_lines({trace.map().locate(code)}).empty(); at = trace.frames[at].parent)
    code = trace.frames[at].call;
  return code;
}

Culprit DescribedRead::culprit() const {
  const Role writer = last_write_ ? last_write_->role : Role::game;
  if ((variable_ && variable_->past_size) || writer == Role::deallocator) return Culprit::invalid_memory;
  return input_.is_unset || leaves_unset(writer) ? Culprit::unset_memory : Culprit::outside_value;
}

std::string DescribedRead::name() const {
  if (variable_) return variable_->name;
  return input_.is_unset ? "a local" : fmt::format("the memory at {:#x}", memory_.address);
}

std::string DescribedRead::what_it_does() const {
  const std::string what = variable_ && variable_->past_size
                               ? fmt::format("lies past the end of a list of {}", *variable_->past_size)
                           : culprit() == Culprit::invalid_memory ? "was freed"
                           : culprit() == Culprit::unset_memory   ? "was never set"
                                                                  : "is not in the state";
  return fmt::format("reads {}, which {}", name(), what);
}

std::string DescribedRead::describe(std::uint64_t bits) const {
  const bool is_typed = variable_ && variable_->type && variable_->memory.size <= 8 &&
                        variable_->type->kind() < Type::Kind::array &&
                        variable_->memory.holds(memory_.address);
  if (!is_typed) return fmt::format("{}", RawNumber{bits, memory_.size, is_float_}.real());
  const std::uint64_t shift = 8 * (memory_.address - variable_->memory.address);
  const std::uint64_t read = lowest_bytes(~std::uint64_t{0}, memory_.size) << shift;
  return variable_->type->describe(lowest_bytes((bits_ & ~read) | bits << shift, variable_->memory.size));
}

// An optimizer that merges a few statements into vector instructions gives them all the line of the first.
BlamedLine DescribedRead::read_line(const std::string& more, bool is_confirmed) const {
  constexpr std::uint64_t most_merged_lines = 4;
  std::vector<SourceLine> stack = step_.trace().lines_of(reader_);
  const Instruction& reader = step_.trace().instruction_of(reader_);
  const bool is_scalar_float = reader.name.ends_with("ss") || reader.name.ends_with("sd");
  const bool may_be_merged =
      variable_ && !stack.empty() && reader.operands[0].place >= location::vectors && !is_scalar_float;
  for (std::uint64_t i = 0; may_be_merged && i <= most_merged_lines; ++i) {
    if (!names_variable({"", stack[0].file, stack[0].line + i}, *variable_)) continue;
    stack[0].line += i;
    break;
  }
  return {"read at", std::move(stack), what_it_does() + more, is_confirmed};
}

BlamedLine DescribedRead::declaration_line(bool is_confirmed) const {
  if (!variable_ || !variable_->declared) return {};
  // A member that lacks a value gets one in its class, and a constant has its own where the whole is defined.
  const SourceLine place = culprit() == Culprit::unset_memory
                               ? *variable_->declared
                               : variable_->whole_declared.value_or(*variable_->declared);
  return {"declared at", game_lines(std::vector{place}), "declares " + name(), is_confirmed,
          BlamedLine::When::never};
}

// What the Session has written was loaded from the log, which no line of the game's is to blame for.
BlamedLine DescribedRead::origin_line(bool is_confirmed) const {
  if (!last_write_ || last_write_->role == Role::session) return {};
  std::vector<SourceLine> stack = game_lines(last_write_->stack);
  const auto when = input_.source != 0 ? BlamedLine::When::in_step : BlamedLine::When::earlier;
  if (hands_out_blocks(last_write_->role))
    return {"allocated at", std::move(stack), "allocates that block", is_confirmed, when};
  if (last_write_->role == Role::deallocator)
    return {"freed at", std::move(stack), "frees that block", is_confirmed, when};
  return {"set at", std::move(stack), fmt::format("is the last to set {} before that", name()), is_confirmed,
          when};
}

}  // namespace steplog::cli
