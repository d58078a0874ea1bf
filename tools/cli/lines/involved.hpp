#pragma once

#include <set>

#include "cli/report/blamed_line.hpp"
#include "cli/trace/traced_step.hpp"

namespace steplog::cli {

/// The parts of a game's source that have had to do with some fields in the traced steps. A line is involved
/// if it went into the fields or is one of the `suspects`. A function is if it has such a line, or has read
/// the fields.
class Involved {
 public:
  Involved(const TracedStep& step, std::span<const Difference> fields,
           const std::vector<BlamedLine>& suspects);

  [[nodiscard]] bool has_event(EventId id) const { return slice_[id] != 0; }
  [[nodiscard]] bool has_line(const SourceLine& line) const {
    return lines_.contains({line.file, line.line});
  }
  [[nodiscard]] bool has_function_of(const SourceLine& line) const {
    return functions_.contains(line.function);
  }

 private:
  std::vector<Lanes> slice_;
  std::set<std::pair<std::string, std::uint64_t>> lines_;
  std::set<std::string> functions_;
};

}  // namespace steplog::cli
