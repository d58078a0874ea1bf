#pragma once

#include "cli/machine/instruction.hpp"
#include "cli/trace/code_map.hpp"

namespace steplog::cli {

/// The index of an Event. 0 stands for none.
using EventId = std::uint32_t;
/// A set of the 4-byte words in the result of an instruction, with a bit for each.
using Lanes = std::uint16_t;
inline constexpr Lanes all_lanes = 0xffff;

constexpr Lanes lane_of_byte(std::uint64_t byte) { return static_cast<Lanes>(1U << (byte / 4)); }

/// Up to four bytes that an instruction has read, and where they came from.
struct Input {
  enum class Use : std::uint8_t { data, address, condition };

  /// The event that last wrote them. It is 0 if they are older than the trace, or if they are unset.
  EventId source = 0;
  /// For a condition, it is 1 if that held.
  std::uint32_t value = 0;
  /// The parts of the reader's result that depend on them.
  Lanes feeds = all_lanes;
  /// Where they begin in the result of their source.
  std::uint8_t source_byte = 0;
  /// Which of the reader's operands they are in, and where. The flags and the two registers of an address
  /// come after the operands.
  std::uint8_t operand = 0;
  std::uint8_t byte = 0;
  std::uint8_t size = 4;
  Use use = Use::data;
  /// Whether they are in memory, and whether they lie in a local that has had no value since its call began.
  bool is_memory : 1 = false;
  bool is_unset : 1 = false;
};

/// One run of one instruction, or one whole call of a function that the trace does not look into.
struct Event {
  /// The memory that it has read, or else the memory that it has written.
  std::uint64_t address = 0;
  std::uint32_t instruction = 0;
  std::uint32_t frame = 0;
  std::uint32_t first_input = 0;
  /// The Machine's time just before it.
  std::uint32_t time = 0;
  /// The first four bytes that it has written.
  std::uint32_t result = 0;
  Role role = Role::game;
  /// Whether it has written to memory outside the calls that began within the trace.
  bool stores = false;
  /// Whether it has set the flag for signed overflow.
  bool overflows = false;
};

/// One call of a function.
struct Frame {
  std::uint32_t parent = 0;
  std::uint32_t depth = 0;
  /// An address within the instruction that made the call, and the address that was called.
  std::uint64_t call = 0;
  std::uint64_t function = 0;
  /// As in a StackFrame.
  std::uint64_t top = ~std::uint64_t{0};
  /// The first event within it, and the last. The first is 0 for a call that is older than the trace, and the
  /// last for one that did not end.
  EventId first = 0;
  EventId last = 0;
  /// What it left in `rax` and in `xmm0`.
  std::array<std::uint64_t, 2> results{};
};

/// Remembers which event last wrote each byte of the registers and of memory.
class Writers {
 public:
  struct Writer {
    EventId event = 0;
    /// Which byte of the event's result it is.
    std::uint8_t byte = 0;
    /// Whether the real writer has no event. It then counts as the first, which is the Session's.
    bool is_left_out = false;
  };
  /// Stands for an instruction that has no event.
  static constexpr EventId left_out = (1U << 26U) - 1;

  [[nodiscard]] Writer at(std::uint64_t place) const {
    const Page* page = find(place / page_bytes);
    const std::uint32_t packed = page != nullptr ? (*page)[place % page_bytes] : 0;
    return packed / 64 == left_out ? Writer{1, 0, true}
                                   : Writer{packed / 64, static_cast<std::uint8_t>(packed % 64)};
  }
  void set(const Region& region, EventId event);

 private:
  static constexpr std::uint64_t page_bytes = 4096;
  using Page = std::array<std::uint32_t, page_bytes>;

  [[nodiscard]] Page* find(std::uint64_t number) const;

  std::unordered_map<std::uint64_t, std::unique_ptr<Page>> pages_;
  mutable std::array<std::pair<std::uint64_t, Page*>, 61> recent_{};
};

/// Some bytes as one event has left them, or as they were before the trace if there is no event.
struct Written {
  EventId event = 0;
  Lanes lanes = all_lanes;
};

/// All that one thread of a game did for a while: each instruction, the values that it read, and where those
/// came from. `record` makes it, and the rest of the command only reads it.
class Trace {
 public:
  /// Both must outlive it.
  Trace(Instructions& code, CodeMap& map) : code_(&code), map_(&map) {}

  /// The first of each is a placeholder.
  std::vector<Event> events{1};
  std::vector<Frame> frames{1};
  std::vector<Input> inputs;
  Writers writers;
  /// If this is false, the steps were so long that their later part has only the first runs of each
  /// instruction.
  bool is_whole = true;
  /// For each stretch between two steps, its first event and the one after its last.
  std::vector<std::pair<EventId, EventId>> gaps;

  [[nodiscard]] Instructions& code() const { return *code_; }
  [[nodiscard]] CodeMap& map() const { return *map_; }
  [[nodiscard]] EventId end() const { return static_cast<EventId>(events.size()); }
  [[nodiscard]] const Instruction& instruction_of(EventId id) const {
    return (*code_)[events[id].instruction];
  }
  /// Returns the file that has an event's instruction, and where that lies in it.
  [[nodiscard]] CodeAddress place_of(EventId id) const { return map_->locate(instruction_of(id).address); }
  [[nodiscard]] std::span<const Input> inputs_of(EventId id) const {
    const std::size_t last = id + 1 < events.size() ? events[id + 1].first_input : inputs.size();
    return std::span(inputs).subspan(events[id].first_input, last - events[id].first_input);
  }
  [[nodiscard]] bool is_between_steps(EventId id) const;
  /// Whether no event has set an input. It is then older than the trace, or lies in an unset local or block.
  [[nodiscard]] bool is_unwritten(const Input& input) const {
    return input.source == 0 || (input.is_memory && leaves_unset(events[input.source].role));
  }
  /// An instruction, and the address from which its function was called.
  using Site = std::pair<std::uint32_t, std::uint64_t>;
  [[nodiscard]] Site site_of(EventId id) const {
    return {events[id].instruction, frames[events[id].frame].call};
  }
  /// Returns the value of an operand that an event has read, or of its first eight bytes from `byte` on.
  [[nodiscard]] std::uint64_t operand_value(EventId id, std::size_t operand, std::size_t byte = 0) const;
  /// Returns the input that tells whether the condition of a jump, a move or a set held, or null.
  [[nodiscard]] const Input* condition_of(EventId id) const;

  /// Returns the event's instruction, and then those of the calls around it.
  [[nodiscard]] std::vector<CodeAddress> stack_of(EventId id) const;
  /// Returns the lines of that stack that are the game's own.
  [[nodiscard]] std::vector<SourceLine> lines_of(EventId id) const;
  /// Returns the first of those, or null. It is much faster.
  [[nodiscard]] const SourceLine* line_of(EventId id) const;

  /// Follows an input back through instructions that only moved it. Returns the last of those with its own
  /// input, whose source has computed the value or is 0. That may be the reader itself.
  [[nodiscard]] std::pair<EventId, Input> first_reader(EventId reader, Input input) const;
  /// Returns, for each event, the parts of its result that went into the `roots`, as values or as addresses.
  /// It does not follow the conditions of jumps.
  [[nodiscard]] std::vector<Lanes> slice(std::span<const Written> roots) const;

 private:
  [[nodiscard]] const std::vector<SourceLine>& lines_at(std::uint64_t address) const;

  Instructions* code_;
  CodeMap* map_;
  mutable std::unordered_map<std::uint64_t, std::vector<SourceLine>> known_lines_;
};

}  // namespace steplog::cli
