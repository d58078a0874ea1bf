#include "session/record/rewind_auditor.hpp"

#include "compare/checkpoints.hpp"

namespace steplog::detail {
namespace {

// Chained, so that the order of two captures counts.
std::uint64_t chained(std::uint64_t before, const Value& value) {
  const std::array parts{before, value.shape.digest(), value.data.digest()};
  return xxh3(parts.data(), sizeof parts);
}

std::optional<Finding> mismatch(const Checkpoint& before, const Checkpoint& now,
                                std::span<const std::string> paths) {
  if (!before.hash || !now.hash || before.hash == now.hash) return std::nullopt;
  Finding finding;
  finding.verdict = Verdict::nondeterministic;
  compare_checkpoints(CheckpointView::of(before, paths), CheckpointView::of(now, paths), finding);
  return finding;
}

}  // namespace

void RewindAuditor::read(const LiveWriter& log, std::uint64_t index) {
  clear();
  first_ = std::max(log.first_index(), index - std::min<std::uint64_t>(index, max_steps / 2));
  if (first_ == log.first_index()) moments_.push_back({0, log.first_state()});
  log.read_back(first_ + moments_.size() - 1, [this](const Entry& entry) {
    std::uint64_t captured = 0;
    for (const Note& note : entry.notes) {
      if (note.kind == NoteKind::capture) captured = chained(captured, note.value);
    }
    moments_.push_back({captured + chained(0, entry.input), {entry.hash, entry.fingerprints, {}}});
    return moments_.size() <= max_steps;
  });
}

void RewindAuditor::forget_after(std::uint64_t index) {
  if (reaches(index)) moments_.resize(static_cast<std::size_t>(index - first_) + 1);
}

void RewindAuditor::add_input(std::uint64_t index, const Value& input) {
  if (active()) causes_[index].input = chained(0, input);
}

void RewindAuditor::add_capture(std::uint64_t index, const Value& value) {
  if (active()) causes_[index].captured = chained(causes_[index].captured, value);
}

std::optional<Finding> RewindAuditor::check_restored(std::uint64_t index, const Checkpoint& now,
                                                     std::span<const std::string> paths) const {
  std::optional<Finding> found =
      reaches(index) ? mismatch(moments_[static_cast<std::size_t>(index - first_)].state, now, paths)
                     : std::nullopt;
  if (found) {
    found->step = index;
    found->message =
        cat("rewound to step ", index, ", the state is not the one that the run had before that step");
  }
  return found;
}

std::optional<Finding> RewindAuditor::add_step(std::uint64_t index, Checkpoint now,
                                               std::span<const std::string> paths) {
  const Causes causes = causes_[index];
  causes_.erase(index);
  const std::uint64_t cause = causes.input + causes.captured;

  std::optional<Finding> found;
  if (reaches(index + 1)) {
    const Moment& before = moments_[static_cast<std::size_t>(index + 1 - first_)];
    if (before.cause == cause && !(found = mismatch(before.state, now, paths))) return std::nullopt;
    forget_after(index);
  }
  if (found) {
    found->step = index;
    found->message = cat("step ", index, " was run again with the same input, and came out differently");
  }
  moments_.push_back({cause, std::move(now)});
  if (moments_.size() > max_steps + 1) {
    moments_.pop_front();
    ++first_;
  }
  return found;
}

}  // namespace steplog::detail
