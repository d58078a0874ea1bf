#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "steplog/log/entry.hpp"
#include "steplog/session/input_loader.hpp"
#include "steplog/session/options.hpp"

namespace steplog::detail {

/// One stage's state after one step, copied out so that the stage can go on.
struct Part {
  std::string stage;
  Value value;
  /// What the hash takes in for it.
  Buffer hashed;
  std::uint32_t float_mode = 0;
};
using Parts = std::vector<std::shared_ptr<const Part>>;

/// A stage. Only `next` and `settled` are shared between threads.
struct Worker {
  std::string name;
  StateRef state;
  std::uint64_t next = 0;
  /// Its state after the last complete step, or as it was added.
  std::shared_ptr<const Part> settled;
  Encoder encoder;
  InputLoader input_loader;

  std::shared_ptr<const Part> copy_state();
};

/// A step that has begun, and that not every stage has ended.
struct Flight {
  Step step;
  Value input;
  /// What a replayed log has for it.
  std::optional<Entry> logged;
  /// It came after the end of the run, and counts for nothing.
  bool is_extra = false;
  Parts parts{};
};

/// Gathers the states of the stages step by step, and shows those of one step as one state: a structure with
/// a member for each stage, which hashes as a C++ structure of them would.
///
/// `fetch` and `hand_in` take the mutex. The caller of anything else holds it.
class Pipeline : public std::enable_shared_from_this<Pipeline> {
 public:
  /// Called with the mutex held, in the order of the steps, when `state` has become that of the step.
  using OnComplete = std::function<void(Flight& flight)>;

  Pipeline(const Options& options, OnComplete on_complete);

  std::shared_ptr<Worker> add(std::string_view name, const StateRef& state);
  void remove(std::string_view name);
  [[nodiscard]] std::vector<std::string> names() const;

  /// Takes every stage's state as it is now for that before step `index`.
  void settle(std::uint64_t index);
  /// That of the last complete step. Loading it loads the stages.
  [[nodiscard]] StateRef state();
  [[nodiscard]] std::uint32_t float_mode() const;
  /// The first step that is not complete.
  [[nodiscard]] std::uint64_t next_complete() const { return next_complete_; }
  [[nodiscard]] bool has_room() const { return flights_.size() < max_lead_; }
  void require_idle(std::string_view call) const;

  void begin(Flight flight);
  /// These let go of the mutex meanwhile. They throw if a stage has stalled or failed.
  void wait_for_room();
  void wait_until(std::uint64_t index);

  /// From now on stages are given no input, and what they hand in is ignored.
  void halt();
  /// Takes the stages back to the last complete step, and ends the halt. Gives the steps that were in flight.
  std::deque<Flight> discard();

  std::optional<Step> fetch(Worker& worker, std::uint64_t index, const InputRef& input);
  void hand_in(Worker& worker, std::uint64_t index);

  std::mutex mutex;

 private:
  void wait_for_fewer_than(std::size_t flights);
  [[noreturn]] void fail(const Error& error);
  void load(const Field& saved, Fit fit, std::uint64_t budget_bytes);

  std::size_t max_lead_;
  std::uint32_t stall_ms_;
  std::uint64_t max_snapshot_bytes_;
  OnComplete on_complete_;
  std::condition_variable_any changed_;
  std::vector<std::shared_ptr<Worker>> workers_;
  std::deque<Flight> flights_;
  std::uint64_t next_complete_ = 0;
  Parts complete_;
  std::uint64_t hand_ins_ = 0;
  bool halted_ = false;
  std::optional<Error> failure_;
};

}  // namespace steplog::detail
