#include "cli/trace/traced_step.hpp"

#include <algorithm>
#include <cstring>

#include "cli/trace/recorder.hpp"

namespace steplog::cli {
namespace {

using StopKind = TraceStop::Kind;

std::string_view what_it_does(Fate fate, bool has_threads) {
  if (fate == Fate::needs_threads || (fate == Fate::out_of_time && has_threads))
    return "starts or waits for other threads";
  return fate == Fate::forbidden_call
             ? "starts another program"
             : "does not get to its end in a copy of the game, which cannot reach anything outside it";
}

Request request_to_trace(const StepRun& run) {
  Request request = run.request;
  request.trace_from = run.first.value_or(run.end);
  request.skip_files = true;
  return request;
}

// `at_end` is a copy that is stopped at the end of the steps' work.
void judge(std::unique_ptr<ProcessCopy> at_end, std::uint64_t end, Observed& observed) {
  observed.at_end = std::move(at_end);
  ProcessCopy judged(*observed.at_end);
  observed.result = finish_steps(judged, end);
  if (observed.result.fate == Fate::alive) observed.state = StatePlaces::of(judged);
}

/// The addresses of the stores that nothing has overwritten, by the first four bytes of their values.
using LastStores = std::unordered_multimap<std::uint32_t, std::uint64_t>;

LastStores last_stores_in(const Trace& trace) {
  LastStores stores;
  for (EventId id = trace.end() - 1; id != 0; --id) {
    const Event& event = trace.events[id];
    if (event.stores && trace.writers.at(event.address).event == id)
      stores.emplace(event.result, event.address);
  }
  return stores;
}

bool holds_number(ProcessCopy& at_end, const Region& memory, const StatePlaces& state,
                  const StatePlaces::Number& number) {
  ProcessCopy copy(at_end);
  copy.thread().overwrite(memory.address, number.field.bits() ^ 1U, memory.size);
  const std::optional<StatePlaces> changed =
      finish_steps(copy, 0).fate == Fate::alive ? StatePlaces::of(copy) : std::nullopt;
  const StatePlaces::Number* other = changed ? changed->number_at(state.path_of(number)) : nullptr;
  return other != nullptr && other->field.bits() != number.field.bits();
}

// The largest that a debug register can watch.
Region watchable_part(const Region& memory) {
  std::uint64_t size = 8;
  while (size > memory.size || memory.address % size != 0) size /= 2;
  return {memory.address, size};
}

// A watchpoint stops a thread after its write. When the Session has the game draw, the writes are the game's.
LastWrite describe_write(CodeMap& map, const Tracee& writer) {
  LastWrite write;
  bool is_drawing = false;
  for (const StackFrame& frame : map.unwind(writer)) {
    write.stack.push_back(map.locate(frame.code - (write.stack.empty() ? 1 : 0)));
    const DebugInfo::Symbol* function = map.symbol_at(frame.code);
    is_drawing = is_drawing || (function != nullptr &&
                                std::strstr(function->mangled_name, "6detail10CheckHooks") != nullptr);
    if (const Role role = map.role_at(frame.code); is_opaque(role) && !is_drawing) write.role = role;
  }
  return write;
}

}  // namespace

std::vector<Region> Observed::memory_of(std::span<const StatePlaces::Number* const> numbers) const {
  int tries_left = at_end ? 100 : 0;
  std::optional<LastStores> stores;
  std::vector<Region> found;
  for (const StatePlaces::Number* number : numbers) {
    if (number->region.address != 0) found.push_back(number->region);
    if (number->region.address != 0 || tries_left <= 0) continue;
    if (!stores) stores = last_stores_in(trace);
    const std::uint64_t bits = number->field.bits();
    const auto [first, last] = stores->equal_range(static_cast<std::uint32_t>(bits));
    for (auto store = first; store != last && tries_left > 0; ++store) {
      const Region memory{store->second, number->region.size};
      if (at_end->thread().number_at(memory.address, memory.size) != bits) continue;
      --tries_left;
      if (!holds_number(*at_end, memory, *state, *number)) continue;
      found.push_back(memory);
      break;
    }
  }
  return found;
}

std::vector<Written> Observed::writes_to(std::span<const Difference> fields) const {
  if (!state) return {};
  std::vector<Written> writes;
  for (const Region& memory : memory_of(state->numbers_within(fields))) {
    for (std::uint64_t at = memory.address; at < memory.end(); at += 4) {
      if (const Writers::Writer writer = trace.writers.at(at); writer.event != 0)
        writes.push_back({writer.event, lane_of_byte(writer.byte)});
    }
  }
  return writes;
}

StepResult finish_steps(ProcessCopy& copy, std::uint64_t end) {
  while (const std::optional<TraceStop> stop = copy.run_to_stop()) {
    if (stop->kind != StopKind::judged || (stop->index < end && stop->has_failed == 0)) continue;
    const Buffer bytes = copy.thread().read(stop->differing_fields);
    std::vector<std::uint64_t> fields;
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8)
      fields.push_back(load_bytes<std::uint64_t>(bytes.data() + at));
    std::sort(fields.begin(), fields.end());
    fields.erase(std::unique(fields.begin(), fields.end()), fields.end());
    return {Fate::alive, stop->hash, stop->has_failed == 0, std::move(fields)};
  }
  return {copy.fate()};
}

void run_to_beginning(TracedGame& game, const StepRun& run,
                      const std::function<void(const TraceStop&)>& on_judged) {
  unsigned set_ups_left = run.runs_twice ? 2 : 1;
  bool has_stopped = false;
  for (std::optional<TraceStop> stop; (stop = game.run_to_stop()); has_stopped = true) {
    if (stop->kind == StopKind::set_up_begins && set_ups_left != 0) --set_ups_left;
    if (set_ups_left != 0 || (run.first && stop->index != run.first)) continue;
    if (stop->kind == StopKind::judged && on_judged) on_judged(*stop);
    if (stop->kind == (!run.first         ? StopKind::set_up_begins
                       : run.begins_early ? StopKind::judged
                                          : StopKind::step_begins))
      return game.hold_other_threads();
  }
  throw TraceProblem(has_stopped
                         ? fmt::format("the game does not get as far as {} when it is traced", run.subject())
                         : "the game does not stop for a tracer; it may have been built with steplog 1, or "
                           "may run in an emulator");
}

TracedStep::TracedStep(StepRun run)
    : run_(std::move(run)), game_(run_.game, request_to_trace(run_), run_.prepare) {
  run_to_beginning(game_, run_, [this](const TraceStop& stop) {
    has_matched_so_far_ = stop.has_failed == 0;
    game_.hold_other_threads();
    ProcessCopy copy(game_.thread());
    before_ = StatePlaces::of(copy);
  });
  map_.emplace(game_.thread());
  beginning_.emplace(game_.thread());

  const auto began = std::chrono::steady_clock::now();
  std::optional<ProcessCopy> untraced(std::in_place, *beginning_);
  // A step that spins until another thread is done would use up all the time that it is given.
  if (game_.has_other_threads()) untraced->allow_seconds(2);
  const StepResult plain = finish_steps(*untraced, run_.end);
  untraced.reset();
  seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  if (plain.fate != Fate::alive) {
    why_not_repeatable_ =
        fmt::format("{} {}", run_.subject(), what_it_does(plain.fate, game_.has_other_threads()));
    observe_in_place();
    return;
  }
  observed_.emplace(observe(std::make_unique<ProcessCopy>(*beginning_)));
  if (observed_->result.fate != plain.fate || observed_->result.hash != plain.hash)
    why_not_repeatable_ = fmt::format("{} gives another result each time that it is run", run_.subject());
}

Observed TracedStep::observe(std::unique_ptr<ProcessCopy> copy,
                             const std::function<void(Machine&)>& before_each) {
  Observed observed{Trace(code_, *map_)};
  Machine machine(*copy, code_);
  observed.result.fate = record(machine, copy->thread(), run_.end, observed.trace, before_each);
  if (observed.result.fate == Fate::alive) judge(std::move(copy), run_.end, observed);
  return observed;
}

void TracedStep::observe_in_place() {
  Observed& observed = observed_.emplace(Observed{Trace(code_, *map_)});
  Machine machine(game_, code_);
  observed.result.fate = record(machine, game_.thread(), run_.end, observed.trace, {});
  if (observed.result.fate == Fate::alive)
    judge(std::make_unique<ProcessCopy>(game_.thread()), run_.end, observed);
}

// Unwinding takes far longer than a write, so it is done once for each place and depth that writes.
std::optional<LastWrite> TracedStep::last_write_to(const Region& memory) {
  constexpr unsigned most_writes = 100'000;
  if (run_.is_far) return std::nullopt;
  const Region watched = watchable_part(memory);
  std::map<std::pair<std::uint64_t, std::uint64_t>, LastWrite> known;
  const LastWrite* last = nullptr;
  std::optional<std::uint64_t> last_value;
  unsigned count = 0;
  const auto on_write = [&](const Tracee& writer) {
    const user_regs_struct registers = writer.registers();
    const auto [write, is_new] = known.try_emplace({registers.rip, registers.rsp});
    if (is_new) write->second = describe_write(*map_, writer);
    last = &write->second;
    last_value = writer.number_at(watched.address, watched.size);
    return ++count < most_writes;
  };
  const auto on_new_program = [&last] { last = nullptr; };
  TracedGame again(run_.game, request_to_trace(run_), run_.prepare,
                   TracedGame::Watch{watched, on_write, on_new_program});
  try {
    run_to_beginning(again, run_);
  } catch (const TraceProblem&) {  // The rest of the answer stands without this.
    return std::nullopt;
  }
  // A watchpoint does not see what the kernel writes, as when a file is read.
  const bool is_same_run = again.thread().registers().rsp == beginning_->thread().registers().rsp &&
                           last_value == beginning_->thread().number_at(watched.address, watched.size);
  if (!is_same_run || last == nullptr || count >= most_writes) return std::nullopt;
  return LastWrite{last->stack, last->role, count};
}

ProcessCopy* Walker::before(EventId event) {
  const Trace& trace = step_.trace();
  const std::uint64_t time = trace.events[event].time;
  if (!machine_ || machine_->time() > time || copy_->fate() != Fate::alive) {
    machine_.reset();
    machine_.emplace(copy_.emplace(step_.beginning()), trace.code());
  }
  if (!machine_->run_until(time) || machine_->cpu().next_instruction != trace.instruction_of(event).address)
    return nullptr;
  machine_->sync();
  return &*copy_;
}

}  // namespace steplog::cli
