#pragma once

#include "cli/lines/tracing.hpp"
#include "cli/trace/traced_step.hpp"
#include "cli/trace/variables.hpp"

namespace steplog::cli {

/// Returns the memory that an input has come from, and its bits.
std::pair<Region, std::uint64_t> memory_read_by(const Trace& trace, EventId reader, const Input& input);

/// What can be told about a read of memory that the traced steps had not written: what lies there, and where
/// that got its value.
class DescribedRead {
 public:
  /// `step` must outlive it. `is_float` says how the value is used, in case it has no known type.
  DescribedRead(TracedStep& step, EventId reader, const Input& input, const Region& memory,
                bool is_float = false);

  /// Looks for the last write before the steps, which takes another run of the game. A block that seems never
  /// to have been set may have had the same bytes read into it from a file. So that counts only if the
  /// `value_varies` between runs.
  void find_last_write(bool value_varies = false);
  [[nodiscard]] const std::optional<LastWrite>& last_write() const { return last_write_; }
  [[nodiscard]] const Region& memory() const { return memory_; }
  [[nodiscard]] const std::optional<Variable>& variable() const { return variable_; }

  /// The address of the innermost instruction around the read that is in the game's own code.
  [[nodiscard]] std::uint64_t reading_code() const;

  /// It is never `unknown` or `build`.
  [[nodiscard]] Culprit culprit() const;
  /// "Dig::menu_open", or words that stand in for a name.
  [[nodiscard]] std::string name() const;
  /// "reads Dig::menu_open, which is not in the state".
  [[nodiscard]] std::string what_it_does() const;
  /// Returns the value that the variable would have with these bits in the memory that was read.
  [[nodiscard]] std::string describe(std::uint64_t bits) const;

  /// The line of the read. `more` goes at the end of its evidence.
  [[nodiscard]] BlamedLine read_line(const std::string& more, bool is_confirmed) const;
  /// These two may have an empty stack. The second is the line that set the variable, or allocated or freed
  /// its block.
  [[nodiscard]] BlamedLine declaration_line(bool is_confirmed) const;
  [[nodiscard]] BlamedLine origin_line(bool is_confirmed) const;

 private:
  TracedStep& step_;
  EventId reader_;
  Input input_;
  Region memory_;
  bool is_float_;
  std::optional<Variable> variable_;
  /// The bits of the whole variable at the read.
  std::uint64_t bits_ = 0;
  std::optional<LastWrite> last_write_;
};

}  // namespace steplog::cli
