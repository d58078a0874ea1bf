#include "steplog/session/pipeline.hpp"

#include "steplog/base/system.hpp"
#include "steplog/base/text.hpp"
#include "steplog/session/own_heap.hpp"

namespace steplog::detail {
namespace {

std::string stage_called(std::string_view name) { return cat("stage '", printable(name), '\''); }

}  // namespace

std::shared_ptr<const Part> Worker::copy_state() {
  auto part = std::make_shared<Part>(Part{name, {}, {}, detail::float_mode()});
  state.encode(state.object, encoder, part->value, Encoder::Fields::all);
  state.hash(state.object, &part->hashed);
  return part;
}

Pipeline::Pipeline(const Options& options, OnComplete on_complete)
    : max_lead_(options.max_lead),
      stall_ms_(options.stall_ms),
      max_snapshot_bytes_(options.max_snapshot_bytes),
      on_complete_(std::move(on_complete)) {}

void Pipeline::require_idle(std::string_view call) const {
  if (flights_.empty()) return;
  throw Error(Errc::misuse, cat(call, ": step ", next_complete_,
                                " is in flight; call wait_for_stages or stop_stages first"));
}

std::shared_ptr<Worker> Pipeline::add(std::string_view name, const StateRef& state) {
  require_idle("add_stage");
  const std::vector<std::string> taken = names();
  if (name.empty() || name.size() > max_path_bytes || name.find_first_of(".[#") != std::string_view::npos ||
      std::find(taken.begin(), taken.end(), name) != taken.end()) {
    throw Error(Errc::invalid_argument,
                cat(stage_called(name), ": a name must be new, not empty, and have none of . [ #"));
  }
  auto worker = std::make_shared<Worker>();
  worker->name = name;
  worker->state = state;
  worker->next = next_complete_;
  worker->settled = worker->copy_state();
  return workers_.emplace_back(std::move(worker));
}

void Pipeline::remove(std::string_view name) {
  require_idle("remove_stage");
  if (workers_.size() == 1) throw Error(Errc::misuse, "remove_stage: one stage must stay");
  if (std::erase_if(workers_, [name](const auto& worker) { return worker->name == name; }) == 0) {
    throw Error(Errc::invalid_argument, cat("remove_stage: there is no ", stage_called(name)));
  }
}

std::vector<std::string> Pipeline::names() const {
  std::vector<std::string> all;
  for (const auto& worker : workers_) all.push_back(worker->name);  // NOLINT(performance-*)
  return all;
}

void Pipeline::settle(std::uint64_t index) {
  next_complete_ = index;
  complete_.clear();
  for (const auto& worker : workers_) {
    worker->next = index;
    complete_.push_back(worker->settled = worker->copy_state());
  }
}

StateRef Pipeline::state() {
  const auto hash = [](const void* self, Buffer* /*sink*/) {
    HashState stream;
    kernels().hash_begin(stream);
    for (const auto& part : static_cast<const Pipeline*>(self)->complete_) {
      kernels().hash_more(stream, part->hashed.data(), part->hashed.size());
    }
    return kernels().hash_end(stream);
  };
  const auto encode = [](const void* self, Encoder& encoder, Value& into, Encoder::Fields /*fields*/) {
    encoder.build(into, [&] {
      encoder.on_structure([&] {
        for (const auto& part : static_cast<const Pipeline*>(self)->complete_) {
          encoder.on_name(part->stage.c_str());
          encoder.on_value(part->value);
        }
      });
    });
  };
  const auto load = [](void* self, Loader& /*loader*/, const Field& from, Fit fit,
                       std::uint64_t budget_bytes) {
    static_cast<Pipeline*>(self)->load(from, fit, budget_bytes);
  };
  return {this, hash, encode, load, &typeid(Pipeline), false};
}

// The stages take the order that they were saved in, since the hash depends on it.
void Pipeline::load(const Field& saved, Fit fit, std::uint64_t budget_bytes) {
  for (const auto& worker : workers_) {
    if (!saved.member(worker->name))
      throw Error(Errc::layout_changed, cat(stage_called(worker->name), " is not in the saved state"));
  }
  std::vector<std::shared_ptr<Worker>> ordered;
  for (const Field& member : saved.children()) {
    const auto found = std::find_if(workers_.begin(), workers_.end(),
                                    [&](const auto& w) { return w->name == member.node().name; });
    if (found == workers_.end()) {
      throw Error(Errc::layout_changed,
                  cat(stage_called(member.node().name), " is in the saved state, and was not added"));
    }
    ordered.push_back(*found);
  }
  workers_ = std::move(ordered);
  for (const auto& worker : workers_) {
    Loader loader;
    worker->state.load(const_cast<void*>(worker->state.object), loader, *saved.member(worker->name), fit,
                       budget_bytes);
  }
  settle(next_complete_);
}

std::uint32_t Pipeline::float_mode() const {
  std::uint32_t mode = 0;
  for (const auto& part : complete_) mode |= part->float_mode;
  return mode;
}

void Pipeline::begin(Flight flight) {
  flight.parts.resize(workers_.size());
  flights_.push_back(std::move(flight));
  changed_.notify_all();
}

void Pipeline::fail(const Error& error) {
  if (!failure_) failure_ = error;
  changed_.notify_all();
  throw Error(error);
}

void Pipeline::wait_for_room() { wait_for_fewer_than(max_lead_); }

void Pipeline::wait_until(std::uint64_t index) {
  const std::uint64_t end = next_complete_ + flights_.size();
  wait_for_fewer_than(static_cast<std::size_t>(end - std::clamp(index, next_complete_, end)) + 1);
}

// Time is counted in slices that run out, so that a pause in a debugger or a suspend counts as one.
void Pipeline::wait_for_fewer_than(std::size_t flights) {
  constexpr std::uint32_t slice_ms = 50;
  for (std::uint64_t idle_ms = 0; !failure_ && flights_.size() >= flights;) {
    if (stall_ms_ != 0 && idle_ms >= stall_ms_) {
      std::string late;
      for (const auto& worker : workers_) {
        if (worker->next == next_complete_)
          late += late.empty() ? stage_called(worker->name) : cat(", like '", worker->name, "' after it,");
      }
      fail({Errc::stalled, cat(late, " has not ended step ", next_complete_, ", and no stage has moved for ",
                               stall_ms_, " ms")});
    }
    const std::uint64_t before = hand_ins_;
    const bool ran_out =
        changed_.wait_for(mutex, std::chrono::milliseconds(slice_ms)) == std::cv_status::timeout;
    idle_ms = hand_ins_ != before ? 0 : idle_ms + (ran_out ? slice_ms : 0);
  }
  if (failure_) throw Error(*failure_);
}

void Pipeline::halt() {
  halted_ = true;
  changed_.notify_all();
}

std::deque<Flight> Pipeline::discard() {
  for (const auto& worker : workers_) {
    // A stage that was never ahead is left alone, so a drained pipeline need not be able to load.
    if (!flights_.empty()) restore_state(worker->settled->value, worker->state, max_snapshot_bytes_);
    worker->next = next_complete_;
  }
  halted_ = false;
  failure_.reset();
  return std::exchange(flights_, {});
}

std::optional<Step> Pipeline::fetch(Worker& worker, std::uint64_t index, const InputRef& input) {
  const std::lock_guard lock(mutex);
  changed_.wait(mutex, [&] { return halted_ || failure_ || index < next_complete_ + flights_.size(); });
  if (halted_ || failure_) return std::nullopt;
  if (index < worker.next)
    fail({Errc::misuse, cat(stage_called(worker.name), " begins step ", index, ", which it has ended")});
  const Flight& flight = flights_[static_cast<std::size_t>(index - next_complete_)];
  worker.input_loader.load(flight.input, input, false);
  return flight.step;
}

void Pipeline::hand_in(Worker& worker, std::uint64_t index) {
  const OwnHeap heap;
  std::shared_ptr<const Part> part = worker.copy_state();
  const std::lock_guard lock(mutex);
  if (halted_ || failure_) return;
  const auto place =
      std::find_if(workers_.begin(), workers_.end(), [&](const auto& w) { return w.get() == &worker; });
  const auto misuse = [&](std::string_view problem) {
    fail({Errc::misuse, cat(stage_called(worker.name), " ends step ", index, problem)});
  };
  if (place == workers_.end()) misuse(", and was removed");
  if (index != worker.next)
    misuse(index > worker.next ? cat(", and has skipped step ", worker.next) : " again");
  if (index - next_complete_ >= flights_.size()) misuse(", which the Session has not begun");

  flights_[static_cast<std::size_t>(index - next_complete_)]
      .parts[static_cast<std::size_t>(place - workers_.begin())] = std::move(part);
  ++worker.next;
  ++hand_ins_;
  if (std::any_of(workers_.begin(), workers_.end(), [&](const auto& w) { return w->next == next_complete_; }))
    return;

  Flight flight = std::move(flights_.front());
  flights_.pop_front();
  ++next_complete_;
  complete_ = std::move(flight.parts);
  for (std::size_t i = 0; i < workers_.size(); ++i) workers_[i]->settled = complete_[i];
  changed_.notify_all();
  on_complete_(flight);
}

}  // namespace steplog::detail
