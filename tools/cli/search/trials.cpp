#include "cli/search/trials.hpp"

#include <algorithm>
#include <utility>

#include "cli/system/interrupt.hpp"

namespace steplog::cli {

Alteration in_order(std::vector<Tweak> tweaks) {
  std::stable_sort(tweaks.begin(), tweaks.end(),
                   [](const Tweak& a, const Tweak& b) { return a.before < b.before; });
  return tweaks;
}

Alteration storing(EventId before, const Region& memory, std::uint64_t bits) {
  return {{before, [=](Machine& machine, const Tracee& /*thread*/) {
             machine.write(memory.address, &bits, memory.size);
           }}};
}

Trials::Trials(TracedStep& step, std::uint64_t last_end, double seconds, double usual_seconds)
    : step_(step),
      walker_(step),
      last_end_(last_end),
      effort_(std::clamp(seconds / usual_seconds, 1.0, 1e6)),
      deadline_(Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                   std::chrono::duration<double>(std::min(seconds, 1e6)))) {}

// Some trials are allowed however long they take, so that a busy machine does not change the answer for a
// small game.
void Trials::allow(std::size_t trials, double share) {
  assured_count_ = count_ + static_cast<std::size_t>(0.5 / (step_.seconds() + 0.001));
  allowed_count_ = count_ + static_cast<std::size_t>(static_cast<double>(trials) * effort_);
  allowed_until_ =
      Clock::now() + std::chrono::duration_cast<Clock::duration>((deadline_ - Clock::now()) * share);
}

bool Trials::may_go_on() const {
  throw_if_interrupted();
  const bool may = count_ < allowed_count_ && (count_ < assured_count_ || Clock::now() < allowed_until_);
  was_cut_short_ = was_cut_short_ || !may;
  return may;
}

// Once a changed run has left the path of the trace, the later tweaks have no place in it.
std::unique_ptr<ProcessCopy> Trials::altered_copy(const Alteration& alteration) {
  const EventId first = alteration.empty() ? 0 : alteration[0].before;
  ProcessCopy* parent = first != 0 ? walker_.before(first) : &step_.beginning();
  if (parent == nullptr) return nullptr;
  auto copy = std::make_unique<ProcessCopy>(*parent);
  Machine machine(*copy, trace().code());
  for (const Tweak& tweak : alteration) {
    if (tweak.before != first &&
        (!machine.run_until(trace().events[tweak.before].time - trace().events[first].time) ||
         machine.cpu().next_instruction != trace().instruction_of(tweak.before).address))
      break;
    tweak.apply(machine, copy->thread());
  }
  if (copy->fate() != Fate::alive) return nullptr;
  machine.sync();
  return copy;
}

StepResult Trials::run(const Alteration& alteration, const std::function<void(const Tracee&)>& look) {
  ++count_;
  const std::unique_ptr<ProcessCopy> copy = altered_copy(alteration);
  if (!copy) return {Fate::crashed};
  // A changed run may never end. The step's own time says how long is too long.
  copy->allow_seconds(0.01 + 4 * step_.seconds());
  const std::uint64_t end = step_.run().end;
  for (std::optional<TraceStop> stop;
       look && (!stop || stop->kind != TraceStop::Kind::work_ends || stop->index < end);) {
    if (!(stop = copy->run_to_stop())) return {copy->fate()};
  }
  if (look) look(copy->thread());
  return finish_steps(*copy, end);
}

bool Trials::bears_on_failure(const StepResult& result) const {
  const StepResult& own = step_.observed().result;
  return result.fate == Fate::alive && result.hash != own.hash &&
         std::includes(own.differing_fields.begin(), own.differing_fields.end(),
                       result.differing_fields.begin(), result.differing_fields.end());
}

std::pair<Hold, bool> Trials::play(const Alteration& alteration, const Region& memory,
                                   const std::map<std::uint64_t, std::uint64_t>& values_by_step) {
  constexpr double most_seconds = 2;
  ++count_;
  assured_count_ -= std::min<std::size_t>(assured_count_, 10);
  const std::uint64_t end = step_.run().end;
  const std::unique_ptr<ProcessCopy> copy = altered_copy(alteration);
  Hold hold;
  if (copy) copy->allow_seconds(most_seconds);
  while (const std::optional<TraceStop> stop = copy && !hold.is_to_end ? copy->run_to_stop() : std::nullopt) {
    const auto later = values_by_step.upper_bound(stop->index);
    if (stop->kind == TraceStop::Kind::step_begins && later != values_by_step.begin())
      copy->thread().write(memory.address, &std::prev(later)->second, memory.size);
    if (stop->kind != TraceStop::Kind::judged || stop->index < end) continue;
    if (stop->has_failed != 0) return {hold, true};
    hold.steps = stop->index - end;
    hold.is_to_end = stop->index >= last_end_;
  }
  // A slow game may use up its time before the end, and then so many matching steps have to do.
  constexpr std::uint64_t enough_steps = 100;
  hold.is_to_end =
      hold.is_to_end || (copy && copy->fate() == Fate::out_of_time && hold.steps >= enough_steps);
  return {hold, false};
}

// The game may set the variable itself before each step, so a value is stored again and again until the next
// change.
Hold Trials::play_on(const Alteration& alteration, const std::optional<Switch>& variable) {
  constexpr unsigned most_changes = 32;
  std::map<std::uint64_t, std::uint64_t> values_by_step;
  std::pair<Hold, bool> best = play(alteration, {}, values_by_step);
  std::uint64_t last = variable ? variable->values[0] : 0;
  for (bool has_gained = variable.has_value();
       has_gained && best.second && best.first.changes < most_changes && may_go_on();) {
    const std::uint64_t failing_step = step_.run().end + best.first.steps;
    has_gained = std::any_of(variable->values.begin(), variable->values.end(), [&](std::uint64_t value) {
      values_by_step[failing_step] = value;
      std::pair<Hold, bool> further = play(alteration, variable->memory, values_by_step);
      if (further.first.steps <= best.first.steps) return false;
      further.first.changes = best.first.changes + (std::exchange(last, value) != value ? 1 : 0);
      further.first.is_fleeting =
          best.first.is_fleeting || (best.first.steps == 0 && further.first.changes != 0);
      best = further;
      return true;
    });
  }
  return best.first;
}

Observed Trials::observe(const Alteration& alteration) {
  auto copy = std::make_unique<ProcessCopy>(step_.beginning());
  const Tracee thread = copy->thread();
  auto next = alteration.begin();
  return step_.observe(std::move(copy), [&](Machine& machine) {
    for (; next != alteration.end() && trace().events[next->before].time == machine.time(); ++next)
      next->apply(machine, thread);
  });
}

}  // namespace steplog::cli
