#pragma once

#include "steplog/base/finding.hpp"
#include "steplog/log/reader.hpp"
#include "steplog/session/sample.hpp"

namespace steplog::detail {

/// Compares a run with a log, moment by moment, and works out all that the log can tell about the first
/// difference. A failure is final: nothing after it is checked.
class Checker {
 public:
  explicit Checker(const LogReader& log) : log_(log), frontier_(log.start().index) {}

  void check_start(const Start& start, Sample& state);
  /// For a state that was just loaded from `saved`.
  void check_restored(const Start& saved, Sample& state);
  void check_step(const Entry& entry, Sample& state);
  /// Does nothing if there is a failure already.
  void fail(Verdict verdict, std::optional<std::uint64_t> step, std::string message);
  /// A capture is missing or out of order.
  void fail_capture(std::optional<std::uint64_t> step, std::string_view name, const std::string& message);
  /// The replay cannot go on, which outweighs any difference found so far.
  void overrule(Verdict verdict, std::string message);

  [[nodiscard]] bool failed() const { return finding_.verdict != Verdict::match; }
  [[nodiscard]] const Finding& finding() const { return finding_; }
  /// The finding, with warnings about what was not really checked.
  [[nodiscard]] Finding conclude() const;

 private:
  void explain(const Checkpoint& expected, Sample& state);
  void compare_unhashed(const Checkpoint& expected, Sample& state, std::optional<std::uint64_t> step);

  const LogReader& log_;
  Finding finding_;
  std::uint64_t frontier_;  // Steps before it are counted already, or were skipped.
  std::uint64_t skipped_steps_ = 0;
  std::uint64_t steps_without_hash_ = 0;
  std::optional<std::uint64_t> last_hash_;
  bool hash_changed_ = false;
};

}  // namespace steplog::detail
