#include "cli/diff/log_diff.hpp"

#include "cli/diff/input_diff.hpp"
#include "compare/checkpoints.hpp"
#include "layout/common_fields.hpp"

namespace steplog::cli {
namespace {

class Differ {
 public:
  Differ(LogReader& a, LogReader& b, const LayoutOptions& layout, LogDiff& result)
      : a_(a),
        b_(b),
        by_common_fields_(layout.common_fields),
        inputs_(layout),
        common_(a, layout.declared),
        result_(result),
        finding_(result.finding) {
    if (by_common_fields_) finding_.coverage.emplace();
  }

  void run(const OnProgress& on_progress) {
    compare_starts();
    Entry x;
    Entry y;
    bool more_a = true;
    bool more_b = true;
    for (std::uint64_t turn = 1; more_a && more_b; ++turn) {
      const std::optional<LogReader::SkippedBlock> skipped = LogReader::skip_equal_block(a_, b_);
      if (on_progress && (skipped || turn % max_block_steps == 0)) on_progress(a_.progress());
      if (skipped) {
        hash_changes_ = hash_changes_ || skipped->hash_changes;
        states_equal(skipped->head.first.index, skipped->head.steps, skipped->first_hash);
        continue;
      }
      more_a = a_.next(x);
      more_b = b_.next(y);
      if (more_a && more_b) compare_step(x, y);
    }
    // Damage anywhere outweighs the rest, so both are read to their ends.
    while (a_.next(x) || b_.next(y)) {
    }
    conclude();
    if (!by_common_fields_) return;
    read_layout_of_b();
    common_.conclude(finding_);
    inputs_.add_changes(finding_);
  }

 private:
  [[nodiscard]] bool failed() const { return finding_.verdict != Verdict::match; }

  // A log that starts later, as a trimmed one does, is compared from there.
  void compare_starts() {
    const std::uint64_t first = std::max(a_.start().index, b_.start().index);
    const auto moment_before = [first](LogReader& log) -> Checkpoint {
      if (log.start().index == first) return log.start();
      log.seek(first - 1);
      Entry entry;
      return log.next(entry) ? Checkpoint(entry) : Checkpoint();
    };
    const Checkpoint x = moment_before(a_);
    const Checkpoint y = moment_before(b_);
    if (!x.hash || !y.hash) return;
    last_hash_ = x.hash;
    const Judgment judgment = judge(x, y, first);
    if (judgment == Judgment::nothing_in_common) return;
    if (judgment != Judgment::differs) {
      if (a_.start().index == b_.start().index) inputs_.compare_captures(x, y, first == 0, finding_.fields);
      if (finding_.fields.empty()) return compare_unhashed(x, y, std::nullopt);
      finding_.verdict = Verdict::inputs_differ;
      finding_.message = "the runs captured different values before the first step";
      return;
    }
    finding_.verdict = Verdict::start_differs;
    explain(x, y, first);
    result_.state_step = first;
  }

  void compare_step(const Entry& x, const Entry& y) {
    const std::uint64_t index = x.step.index;
    if (!failed() && (x.input != y.input || !x.notes.empty() || !y.notes.empty())) {
      inputs_.compare(x.input, y.input, FieldPath("input"), finding_.fields);
      inputs_.compare_captures(x, y, x.finished && y.finished, finding_.fields);
      if (!finding_.fields.empty()) {
        finding_.verdict = Verdict::inputs_differ;
        finding_.step = index;
        finding_.steps_checked += std::exchange(steps_without_hash_, 0);
        finding_.message = fmt::format("the runs were given different inputs at step {}", index);
      }
    }
    if (x.finished != y.finished && !only_one_finished_) only_one_finished_ = index;
    const Judgment judgment = x.hash && y.hash ? judge(x, y, index + 1) : Judgment::unchecked;
    if (judgment == Judgment::unchecked) {
      steps_without_hash_ += x.finished && y.finished ? 1 : 0;
      if (x.hash && y.hash) ++uncomparable_steps_;
    } else if (judgment == Judgment::differs) {
      states_differ(x, y);
    } else if (judgment == Judgment::match) {
      states_equal(index, 1, *x.hash);
      if (!failed() && !x.notes.empty()) compare_unhashed(x, y, index);
    }
  }

  void read_layout_of_b() {
    if (!std::exchange(knows_layout_of_b_, true)) common_.look_at(b_);
  }

  Judgment compare_common_fields(const Checkpoint& x, const Checkpoint& y, std::uint64_t moment,
                                 Finding& finding) {
    read_layout_of_b();
    return common_.compare(CheckpointView::of(x, a_.paths()),
                           {*y.hash, y.state(), false, {b_.paths(), y.fingerprints}}, moment, finding);
  }

  Judgment judge(const Checkpoint& x, const Checkpoint& y, std::uint64_t moment) {
    if (x.hash == y.hash) return Judgment::match;
    if (!by_common_fields_) return Judgment::differs;
    if (failed()) return result_.state_step ? Judgment::differs : Judgment::unchecked;
    const Judgment judgment = compare_common_fields(x, y, moment, finding_);
    if (judgment == Judgment::nothing_in_common) finding_.verdict = Verdict::error;
    return judgment;
  }

  void states_equal(std::uint64_t index, std::uint64_t steps, std::uint64_t first_hash) {
    uncomparable_steps_ = 0;
    hash_changes_ = hash_changes_ || last_hash_.value_or(first_hash) != first_hash;
    last_hash_ = first_hash;
    if (!failed()) {
      finding_.steps_checked += std::exchange(steps_without_hash_, 0) + steps;
      finding_.hashes_checked += steps;
    } else if (result_.state_step) {
      if (!result_.first_rejoin) result_.first_rejoin = index;
      if (!result_.final_rejoin) result_.final_rejoin = index;
    }
  }

  void states_differ(const Entry& x, const Entry& y) {
    result_.final_rejoin.reset();
    if (!result_.state_step) result_.state_step = x.step.index;
    if (failed()) return;
    finding_.verdict = Verdict::diverged;
    finding_.step = x.step.index;
    if (steps_without_hash_ != 0 && !finding_.earliest_step)
      finding_.earliest_step = x.step.index - steps_without_hash_;
    explain(x, y, x.step.index + 1);
  }

  void compare_unhashed(const Checkpoint& x, const Checkpoint& y, std::optional<std::uint64_t> step) {
    if (x.state() != nullptr && y.state() != nullptr)
      compare_unhashed_fields(*x.state(), *y.state(), step, finding_);
  }

  void explain(const Checkpoint& x, const Checkpoint& y, std::uint64_t moment) {
    finding_.expected_hash = x.hash;
    finding_.actual_hash = y.hash;
    if (!by_common_fields_) compare_all_fields(x, y, moment);
    describe_mismatch(finding_, a_.start().find(NoteKind::stages) != nullptr);
  }

  void compare_all_fields(const Checkpoint& x, const Checkpoint& y, std::uint64_t moment) {
    read_layout_of_b();
    explain_difference(
        finding_, [&] { return common_.suspects_changes(x, y.state(), moment); },
        [&] {
          compare_checkpoints(CheckpointView::of(x, a_.paths()), CheckpointView::of(y, b_.paths()), finding_);
        },
        [&](Finding& shared) {
          compare_common_fields(x, y, moment, shared);
          return common_.changes();
        });
  }

  static std::string extent_of(const LogReader& log) {
    if (log.position() == log.start().index) return "no steps";
    return fmt::format("steps {} to {}{}", log.start().index, log.position() - 1,
                       log.ending().verdict == Verdict::match ? "" : " and is cut short");
  }

  void conclude() {
    const bool a_is_worse = is_worse(a_.ending().verdict, b_.ending().verdict);
    const Ending& ending = a_is_worse ? a_.ending() : b_.ending();
    const bool same_extent = a_.start().index == b_.start().index && a_.position() == b_.position();
    if (is_unjudged(ending.verdict)) {
      finding_.message =
          failed() ? fmt::format("{}; before that, {}", ending.message, finding_.message) : ending.message;
      finding_.verdict = ending.verdict;
      result_.a_is_at_fault = a_is_worse;
    } else if (failed()) {
      return;
    } else if (uncomparable_steps_ != 0) {
      finding_.verdict = Verdict::error;
      finding_.message = uncomparable_tail_message(uncomparable_steps_);
    } else if (finding_.hashes_checked == 0 && (same_extent || a_.start().index != b_.start().index)) {
      finding_.verdict = ending.verdict == Verdict::match ? Verdict::error : ending.verdict;
      finding_.message = fmt::format(
          "no step has a hash in both logs, so there is nothing to compare: A has {}, and B has {}",
          extent_of(a_), extent_of(b_));
    } else if (!same_extent) {
      finding_.verdict = Verdict::length_differs;
      finding_.step = a_.position() == b_.position()
                          ? std::min(a_.start().index, b_.start().index)
                          : only_one_finished_.value_or(std::min(a_.position(), b_.position()));
      finding_.message =
          fmt::format("the steps in common match, but A has {}, and B has {}", extent_of(a_), extent_of(b_));
    } else {
      finding_.verdict = ending.verdict;
      finding_.message = ending.message;
      result_.a_is_at_fault = a_is_worse;
      if (steps_without_hash_ != 0) finding_.warn(unchecked_tail_warning(steps_without_hash_));
      if (!hash_changes_ && finding_.hashes_checked > 1) finding_.warn(std::string(constant_hash_warning));
    }
  }

  LogReader& a_;
  LogReader& b_;
  const bool by_common_fields_;
  InputDiff inputs_;
  CommonFields common_;
  bool knows_layout_of_b_ = false;
  LogDiff& result_;
  Finding& finding_;
  std::uint64_t steps_without_hash_ = 0;
  /// Those among them that do have hashes, but none that the common fields could be held to.
  std::uint64_t uncomparable_steps_ = 0;
  std::optional<std::uint64_t> only_one_finished_;
  std::optional<std::uint64_t> last_hash_;
  bool hash_changes_ = false;
};

}  // namespace

LogDiff diff_logs(const Path& a, const Path& b, const ReadOptions& options, const OnProgress& on_progress,
                  const LayoutOptions& layout) {
  LogDiff result;
  std::string names;
  try {
    result.a_is_at_fault = true;  // It stays so if the next line throws.
    LogReader first(a, options);
    result.a_is_at_fault = false;
    LogReader second(b, options);
    result.a = first.header();
    result.b = second.header();
    names = fmt::format("{} or {}: ", first.name(), second.name());
    if (result.a.game != result.b.game || !same_steps(result.a.clock, result.b.clock)) {
      const auto game = [](const Header& h) {
        return fmt::format("'{}' at {}", printable(h.game), describe_clock(h.clock));
      };
      result.finding.verdict = Verdict::wrong_game;
      result.finding.message = fmt::format("A is of {}, and B is of {}", game(result.a), game(result.b));
      return result;
    }
    Differ(first, second, layout, result).run(on_progress);
  } catch (const Error& error) {
    result.finding.verdict = error.code() == Errc::limit ? Verdict::damaged : verdict_for(error.code());
    result.finding.message = names + error.what();
  }
  return result;
}

}  // namespace steplog::cli
