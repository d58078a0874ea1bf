#include "session/peers/recent_steps.hpp"

#include "base/text.hpp"
#include "log/compact_writer.hpp"
#include "session/core.hpp"

namespace steplog::detail {
namespace {

// The game's own `serialize` may throw, and memory may run out.
template <class Work>
void without_harm(const Work& work) {
  try {
    work();
  } catch (...) {
    if (!std::current_exception()) throw;  // It is no C++ exception, but the thread being cancelled.
  }
}

std::uint64_t bytes_in(const RecentStep& step) {
  return step.state->size() + (step.keyframe ? step.keyframe->size() : 0);
}

bool holds_keyframe(const RecentStepMap::value_type& step) { return step.second.keyframe != nullptr; }

}  // namespace

std::shared_ptr<void> RecentSteps::keep_states(std::uint64_t max_bytes) {
  max_bytes_ = std::max(max_bytes_, max_bytes);
  std::shared_ptr<void> wish = wish_for_states_.lock();
  if (!wish) wish_for_states_ = wish = std::make_shared<bool>();
  return wish;
}

void RecentSteps::run_started(const SessionCore& core) {
  discard(0);
  without_harm([&] { remember_state(core, core.index()); });
}

void RecentSteps::step_began(const SessionCore& core, const InputRef& input, const Entry* /*replayed*/,
                             LastCall& /*last_call*/) {
  if (max_bytes_ == 0) return;
  without_harm([&] {
    Value copy;
    input.functions->encode(input.object, encoder_, copy, Encoder::Fields::all);
    steps_[core.index() + 1].input = std::move(copy);
  });
}

void RecentSteps::capture(const SessionCore& core, std::string_view name, const InputRef& value) {
  const bool is_in_set_up = core.phase() == SessionCore::Phase::made;
  if (max_bytes_ == 0 && !is_in_set_up) return;
  without_harm([&] {
    Note note{NoteKind::capture, std::string(name), {}};
    value.functions->encode(value.object, encoder_, note.value, Encoder::Fields::all);
    (is_in_set_up ? lasting_notes_ : steps_[core.index() + 1].captures).push_back(std::move(note));
  });
}

void RecentSteps::step_completed(const SessionCore& core, std::uint64_t index, const Entry* /*replayed*/) {
  if (max_bytes_ != 0 && wish_for_states_.expired()) {
    for (auto& step : steps_) release_state(step.second);
    spare_.reset();
    max_bytes_ = 0;
  }
  for (; !steps_.empty() && steps_.begin()->first + count_ <= index + 1; steps_.erase(steps_.begin()))
    release_state(steps_.begin()->second);
  if ((index + 1) % header_.hash_every == 0) without_harm([&] { remember_state(core, index + 1); });
}

// A recording makes the better log. Without one, some states are saved whole, which may cost the game more.
void RecentSteps::remember_state(const SessionCore& core, std::uint64_t next_index) {
  constexpr std::uint64_t steps_between_keyframes = 16;
  CurrentState& state = core.state();
  RecentStep& step = steps_[next_index];
  step.hash = state.hash();
  if (max_bytes_ == 0) return;
  release_state(step);
  std::shared_ptr<Value> copy = spare_ ? std::move(spare_) : std::make_shared<Value>();
  const bool is_recorded = core.recorder() != nullptr && core.recorder()->active();
  const bool is_due =
      !is_recorded &&
      std::none_of(steps_.lower_bound(next_index - std::min(next_index, steps_between_keyframes - 1)),
                   steps_.end(), holds_keyframe);
  state.ref().functions->encode(state.ref().object, encoder_, *copy, Encoder::Fields::hashed);
  if (const Note* whole = is_due ? state.snapshot() : nullptr)
    step.keyframe = std::make_shared<const Value>(whole->value);
  step.state = std::move(copy);
  bytes_ += bytes_in(step);
  oldest_state_ = std::min(oldest_state_, next_index);
  for (auto oldest = steps_.lower_bound(oldest_state_); bytes_ > max_bytes_; ++oldest) {
    release_state(oldest->second);
    oldest_state_ = oldest->first;
  }
}

void RecentSteps::release_state(RecentStep& step) {
  if (!step.state) return;
  bytes_ -= bytes_in(step);
  if (step.state.use_count() == 1) spare_ = step.state;
  step.state.reset();
  step.keyframe.reset();
}

void RecentSteps::rewound(const SessionCore& core) { discard(core.index()); }

void RecentSteps::discard(std::uint64_t index) {
  for (auto step = steps_.upper_bound(index); step != steps_.end(); step = steps_.erase(step))
    release_state(step->second);
}

const RecentStep* RecentSteps::find(std::uint64_t step) const {
  const auto found = steps_.find(step + 1);
  return found != steps_.end() ? &found->second : nullptr;
}

std::optional<StepHash> RecentSteps::last_hash(std::uint64_t end) const {
  const auto found = std::find_if(std::make_reverse_iterator(steps_.upper_bound(end)), steps_.rend(),
                                  [](const auto& step) { return step.first != 0 && step.second.hash; });
  return found != steps_.rend() ? std::optional(StepHash{found->first - 1, *found->second.hash})
                                : std::nullopt;
}

RecentStepMap RecentSteps::copy(std::uint64_t first, std::uint64_t last) const {
  auto begin = steps_.lower_bound(first);
  for (auto step = steps_.begin(); step != steps_.end() && step->first <= first; ++step) {
    if (holds_keyframe(*step)) begin = step;
  }
  return {begin, steps_.upper_bound(last + 1)};
}

void RecentSteps::write_log(const RecentStepMap& steps, const Path& path, const std::string& marker) const {
  auto step = std::find_if(steps.begin(), steps.end(), holds_keyframe);
  if (step == steps.end() || std::next(step) == steps.end())
    throw Error(
        Errc::limit,
        cat(to_utf8(path), ": nothing is being recorded, and no whole state from before the desync is kept"));
  Fingerprinter fingerprinter(Options().max_field_paths);
  const auto checkpoint_of = [&fingerprinter](const RecentStep& kept, std::vector<Note> notes) {
    const auto fingerprints = kept.state ? fingerprinter.take(*kept.state) : std::span<const std::uint16_t>();
    if (kept.keyframe) notes.push_back({NoteKind::state, {}, *kept.keyframe});
    return Checkpoint{kept.hash, {fingerprints.begin(), fingerprints.end()}, std::move(notes)};
  };
  Header header = header_;
  header.detail = Detail::fields;
  AtomicFile file(path);
  CompactWriter writer(file, header, {checkpoint_of(step->second, lasting_notes_), step->first},
                       fingerprinter.paths());
  Clock clock(header.clock);
  clock.set_index(step->first);
  while (++step != steps.end()) {
    if (step->first != clock.index() + 1 || step->second.input.empty())
      throw Error(Errc::io, cat(to_utf8(path), ": the input of step ", clock.index(), " could not be kept"));
    Entry entry{checkpoint_of(step->second, step->second.captures), clock.command_step(), step->second.input,
                true};
    if (std::next(step) == steps.end()) entry.notes.push_back({NoteKind::marker, marker, {}});
    writer.add(entry);
  }
  writer.close(true);
  file.commit(Existing::refuse);
}

}  // namespace steplog::detail
