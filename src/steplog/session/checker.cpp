#include "steplog/session/checker.hpp"

#include "steplog/base/text.hpp"
#include "steplog/state/compare.hpp"
#include "steplog/state/fingerprint.hpp"

namespace steplog::detail {

void Checker::fail(Verdict verdict, std::optional<std::uint64_t> step, std::string message) {
  if (failed()) return;
  finding_.verdict = verdict;
  finding_.step = step;
  finding_.message = std::move(message);
}

void Checker::fail_capture(std::optional<std::uint64_t> step, std::string_view name,
                           const std::string& message) {
  if (failed()) return;
  fail(step ? Verdict::diverged : Verdict::start_differs, step,
       cat(step ? cat("at step ", *step) : "before the first step", ' ', message));
  finding_.fields.push_back({Change::capture, std::string(name), {}, {}});
}

void Checker::overrule(Verdict verdict, std::string message) {
  if (exit_code(finding_.verdict) == exit_code(verdict)) return;
  finding_.verdict = verdict;
  finding_.message = std::move(message);
}

void Checker::check_restored(const Start& saved, Sample& state) {
  if (failed()) return;
  skipped_steps_ += saved.index - std::min(saved.index, frontier_);
  frontier_ = std::max(frontier_, saved.index);
  steps_without_hash_ = 0;
  check_start(saved, state);
  if (failed() && finding_.layout.empty()) {
    finding_.message =
        cat("the state that was saved before step ", saved.index, " is another once it is loaded");
  }
}

void Checker::check_start(const Start& start, Sample& state) {
  if (failed() || !start.hash) return;
  last_hash_ = start.hash;
  if (state.hash() == *start.hash) return compare_unhashed(start, state, std::nullopt);
  fail(Verdict::start_differs, std::nullopt, "");
  explain(start, state);
}

void Checker::check_step(const Entry& entry, Sample& state) {
  if (failed() || !entry.finished) return;
  const bool is_new = entry.step.index >= frontier_;
  if (is_new) frontier_ = entry.step.index + 1;
  if (!entry.hash) {
    steps_without_hash_ += is_new ? 1 : 0;
    return;
  }
  if (state.hash() == *entry.hash) {
    if (!is_new) return;
    finding_.steps_checked += std::exchange(steps_without_hash_, 0) + 1;
    ++finding_.hashes_checked;
    hash_changed_ = hash_changed_ || (last_hash_ && last_hash_ != entry.hash);
    last_hash_ = *entry.hash;
    if (!entry.notes.empty()) compare_unhashed(entry, state, entry.step.index);
    return;
  }
  fail(Verdict::diverged, entry.step.index, "");
  if (steps_without_hash_ != 0) finding_.earliest_step = entry.step.index - steps_without_hash_;
  explain(entry, state);
}

void Checker::compare_unhashed(const Checkpoint& expected, Sample& state, std::optional<std::uint64_t> step) {
  const Value* saved = expected.state();
  // The token may also be a byte of a name, which only costs a needless comparison.
  if (saved == nullptr ||
      std::memchr(saved->shape.data(), static_cast<int>(Tag::unhashed), saved->shape.size()) == nullptr) {
    return;
  }
  if (*saved == state.snapshot().value) return;
  note_unhashed(compare(Tree(*saved).root(), Tree(state.snapshot().value).root()), step, finding_);
}

void Checker::explain(const Checkpoint& expected, Sample& state) {
  finding_.expected_hash = expected.hash;
  finding_.actual_hash = state.hash();
  if (const Value* saved = expected.state()) {
    take_comparison(compare(Tree(*saved).root(), Tree(state.snapshot().value).root()), finding_);
  } else if (!expected.prints.empty()) {
    Fingerprinter fingerprinter(0);
    const auto paths = std::span(log_.paths()).first(expected.prints.size());
    fingerprinter.follow(paths);
    take_changed_paths(changed_paths({paths, expected.prints}, {paths, state.prints(fingerprinter)}),
                       finding_);
  }
  finding_.message = describe_mismatch(finding_);
  if (log_.start().find(NoteKind::stages) != nullptr) name_stages(finding_);
}

Finding Checker::conclude() const {
  Finding finding = finding_;
  const bool steps_matched = finding.verdict == Verdict::match || finding.verdict == Verdict::incomplete;
  if (skipped_steps_ != 0)
    finding.warnings.push_back(cat(skipped_steps_warning, counted(skipped_steps_, "step"), " unchecked"));
  if (steps_matched && steps_without_hash_ != 0) {
    finding.warnings.push_back(unchecked_tail_warning(steps_without_hash_));
  }
  if (steps_matched && !hash_changed_ && finding.hashes_checked > 1)
    finding.warnings.emplace_back(constant_hash_warning);
  return finding;
}

}  // namespace steplog::detail
