#include "cli/diff/log_diff.hpp"

#include "compare/checkpoints.hpp"
#include "compare/values.hpp"

namespace steplog::cli {
namespace {

std::vector<const Note*> captures_of(const Checkpoint& moment) {
  std::vector<const Note*> captures;
  for (const Note& note : moment.notes) {
    if (note.kind == NoteKind::capture) captures.push_back(&note);
  }
  return captures;
}

// Adds how two inputs or captured values differ, under `root`. They are equal only bit for bit.
void compare_inputs(const Value& a, const Value& b, const FieldPath& root, std::vector<Difference>& into) {
  if (a == b) return;
  Comparison found = compare(Tree(a).root(), Tree(b).root(), Nans::keep);
  for (auto* list : {&found.hashed, &found.unhashed, &found.layout}) {
    for (Difference& difference : *list) {
      difference.path = root.followed_by(difference.path);
      into.push_back(std::move(difference));
    }
  }
}

// What came from outside is input too. An unfinished step may lack the captures that it never reached.
void compare_captures(const Checkpoint& a, const Checkpoint& b, bool both_whole,
                      std::vector<Difference>& into) {
  const std::vector<const Note*> x = captures_of(a);
  const std::vector<const Note*> y = captures_of(b);
  for (std::size_t i = 0; i < (both_whole ? std::max(x.size(), y.size()) : std::min(x.size(), y.size()));
       ++i) {
    if (i < x.size() && i < y.size() && x[i]->name == y[i]->name) {
      compare_inputs(x[i]->value, y[i]->value, FieldPath("capture").member(x[i]->name), into);
    } else {
      return into.push_back({Change::capture, FieldPath((i < x.size() ? x[i] : y[i])->name), {}, {}});
    }
  }
}

class Differ {
 public:
  Differ(LogReader& a, LogReader& b, LogDiff& result)
      : a_(a), b_(b), result_(result), finding_(result.finding) {}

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
    if (x.hash == y.hash) {
      if (a_.start().index == b_.start().index) compare_captures(x, y, first == 0, finding_.fields);
      if (finding_.fields.empty()) return compare_unhashed(x, y, std::nullopt);
      finding_.verdict = Verdict::inputs_differ;
      finding_.message = "the runs captured different values before the first step";
      return;
    }
    finding_.verdict = Verdict::start_differs;
    explain(x, y);
    result_.state_step = first;
  }

  void compare_step(const Entry& x, const Entry& y) {
    const std::uint64_t index = x.step.index;
    if (!failed() && (x.input != y.input || !x.notes.empty() || !y.notes.empty())) {
      compare_inputs(x.input, y.input, FieldPath("input"), finding_.fields);
      compare_captures(x, y, x.finished && y.finished, finding_.fields);
      if (!finding_.fields.empty()) {
        finding_.verdict = Verdict::inputs_differ;
        finding_.step = index;
        finding_.steps_checked += std::exchange(steps_without_hash_, 0);
        finding_.message = fmt::format("the runs were given different inputs at step {}", index);
      }
    }
    if (x.finished != y.finished && !only_one_finished_) only_one_finished_ = index;
    if (!x.hash || !y.hash) {
      steps_without_hash_ += x.finished && y.finished ? 1 : 0;
    } else if (x.hash != y.hash) {
      states_differ(x, y);
    } else {
      states_equal(index, 1, *x.hash);
      if (!failed() && !x.notes.empty()) compare_unhashed(x, y, index);
    }
  }

  void states_equal(std::uint64_t index, std::uint64_t steps, std::uint64_t first_hash) {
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
    if (steps_without_hash_ != 0) finding_.earliest_step = x.step.index - steps_without_hash_;
    explain(x, y);
  }

  void compare_unhashed(const Checkpoint& x, const Checkpoint& y, std::optional<std::uint64_t> step) {
    if (x.state() != nullptr && y.state() != nullptr)
      compare_unhashed_fields(*x.state(), *y.state(), step, finding_);
  }

  void explain(const Checkpoint& x, const Checkpoint& y) {
    compare_checkpoints(CheckpointView::of(x, a_.paths()), CheckpointView::of(y, b_.paths()), finding_);
    describe_mismatch(finding_, a_.start().find(NoteKind::stages) != nullptr);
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
  LogDiff& result_;
  Finding& finding_;
  std::uint64_t steps_without_hash_ = 0;
  std::optional<std::uint64_t> only_one_finished_;
  std::optional<std::uint64_t> last_hash_;
  bool hash_changes_ = false;
};

}  // namespace

LogDiff diff_logs(const Path& a, const Path& b, const ReadOptions& options, const OnProgress& on_progress) {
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
    Differ(first, second, result).run(on_progress);
  } catch (const Error& error) {
    result.finding.verdict = error.code() == Errc::limit ? Verdict::damaged : verdict_for(error.code());
    result.finding.message = names + error.what();
  }
  return result;
}

}  // namespace steplog::cli
