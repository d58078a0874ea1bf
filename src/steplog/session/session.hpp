#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "steplog/image/image.hpp"
#include "steplog/session/build_probe.hpp"
#include "steplog/session/erased.hpp"
#include "steplog/session/options.hpp"
#include "steplog/session/result.hpp"
#include "steplog/session/stage.hpp"

namespace steplog {
namespace detail {
class SessionCore;
}

/// What a step may ask of its Session. A game's `update` can take one as its third argument.
class Context {
 public:
  explicit Context(detail::SessionCore& core) : core_(&core) {}

  /// Lets a value into the simulation from outside: a clock, entropy, a file. When recording, it calls
  /// `read` and logs the result. On replay it returns the logged result, and does not call `read`.
  /// A capture that is missing or out of order there is a divergence.
  template <class Read>
  auto capture(std::string_view name, Read&& read) {
    using Captured = std::remove_cvref_t<std::invoke_result_t<Read>>;
    static_assert(std::is_default_constructible_v<Captured>,
                  "steplog: a replay loads a captured value into a default-constructed one");
    Captured value{};
    if (!load_capture(name, detail::InputRef::to(value))) value = std::forward<Read>(read)();
    log_capture(name, detail::InputRef::to(value));
    return value;
  }

  /// Names this moment in the log, such as "boss fight".
  void mark(std::string_view name);

 protected:
  [[nodiscard]] detail::SessionCore& core() const { return *core_; }

 private:
  bool load_capture(std::string_view name, const detail::InputRef& into);
  void log_capture(std::string_view name, const detail::InputRef& value);

  detail::SessionCore* core_;
};

struct WithLoading {};
/// Lets a Session write to the state, which a log that starts mid-game needs.
inline constexpr WithLoading with_loading{};

/// Records or replays a game that owns its loop. The calls are the same in every mode:
/// `start`, then `begin_step` and `end_step` while `running`, then `finish`.
///
/// A state is anything that Cereal can save: a checksum, a span of bytes, or the game's world.
/// Calls out of order throw `Errc::misuse`. One thread uses a Session at a time, beside its Stages.
class Session : public Context {
 public:
  /// Throws if a log cannot be opened or made, or is of another game. Leave `probe` alone: as a default
  /// argument it is compiled with the game's own flags, which is what it reports on.
  explicit Session(Options options, detail::BuildProbe probe = detail::probe_build);
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  /// Without `finish`, the log says that it was cut short.
  ~Session();

  /// What to seed the game with.
  [[nodiscard]] std::uint64_t seed() const;

  /// Stores or checks the state before the first step.
  template <class State>
  void start(State&& state) {
    start_erased(detail::StateRef::to(std::forward<State>(state)));
  }
  /// The same, but restores the state first if the log starts mid-game.
  template <class State>
  void start(State&& state, WithLoading /*tag*/) {
    start_erased(detail::StateRef::loadable(state));
  }

  /// False at the end of a replay or a script, and after a divergence.
  [[nodiscard]] bool running() const;

  /// Plans the steps that the time pays for, and logs any that are dropped. When the inputs are not the
  /// game's own it ignores the time, and plans one step while `running`.
  Plan offer_elapsed(std::uint64_t elapsed_ns);

  /// Takes a planned step, or else a command step. Logs `input`, or on replay replaces it.
  template <class Input>
  Step begin_step(Input& input) {
    detail::LastCall last_call = nullptr;
    const Step step = begin_step_erased(detail::InputRef::to(input), last_call);
    if (last_call != nullptr) last_call();
    return step;
  }

  /// Logs the hash of the state after the step, or checks it.
  template <class State>
  void end_step(State&& state) {
    end_step_erased(detail::StateRef::to(std::forward<State>(state)));
  }

  /// Ends the log and gives the verdict. A second call gives the same.
  Result finish();

  /// Writes the steps so far, or a flight recorder's last ones, as a complete log at another path, and goes
  /// on recording. It takes as long as closing would. Gives the error, if there is one.
  std::optional<Error> save_log(const std::filesystem::path& path);

  /// In a replay, makes step `index` the next, or goes to the end if that comes first. It restores the
  /// nearest keyframe into `state`, and then calls `run_step`, which does one whole step, as often as needed.
  /// The result warns of steps that were skipped. Throws `Errc::misuse` if the Session also records.
  template <class State, class RunStep>
  void seek(std::uint64_t index, State& state, RunStep&& run_step) {
    seek_erased(index, detail::StateRef::loadable(state));
    while (running() && clock().index() < index) run_step();
  }

  /// Takes back step `index` and all after it, for a rollback or a savestate. The game has restored `state`
  /// to what it was before that step. While recording, a state that is not, and a step that then has the same
  /// input and another hash, are a `divergence`. Throws `Errc::misuse` for a step that this run has not
  /// reached.
  template <class State>
  void rewind(std::uint64_t index, State&& state) {
    rewind_erased(index, detail::StateRef::to(std::forward<State>(state)));
  }

  // A pipeline adds its stages, calls `start_stages` in place of `start`, and never `end_step`. Then
  // `begin_step` waits while `Options::max_lead` steps are in flight, and `finish` waits for them all. A wait
  // throws `Errc::stalled`, naming the stage, and `finish` gives `timed_out`. docs/time.md has an example.

  /// `state` must outlive the stage, and is loaded by a stop, a restore and a replay that starts mid-game.
  /// These two throw `Errc::misuse` while steps are in flight.
  template <class State>
  Stage add_stage(std::string_view name, State& state) {
    return add_stage_erased(name, detail::StateRef::loadable(state));
  }
  void remove_stage(std::string_view name);
  /// For a replay that starts mid-game, the stages that there must be at the start. Else empty.
  [[nodiscard]] std::vector<std::string> stages_to_load();
  void start_stages();
  /// Whether it is `running`, and `begin_step` would not wait. It is for a thread that is also a stage.
  [[nodiscard]] bool can_begin_step() const;
  /// Waits until the steps before `index` are complete, or all that have begun.
  void wait_for_stages(std::uint64_t index = ~std::uint64_t{0});
  /// Discards the steps in flight. It makes every `Stage::begin_step` give nothing, calls `join_threads`, and
  /// then takes each stage and the clock back to the last complete step.
  void stop_stages(const std::function<void()>& join_threads);
  /// Of the last complete step. Any thread may call it, while the stages run.
  [[nodiscard]] Snapshot snapshot() const;
  /// Loads the stages, before their threads start or after `stop_stages`. Before the start, the run begins
  /// there, unless it replays a log; after it, this is a `rewind`. Throws `Errc::layout_changed` unless the
  /// stages are the snapshot's.
  void restore(const Snapshot& snapshot);

  /// Lets the command line have the game drawn, between steps and with no window.
  void on_draw(std::function<void(Image&, const View&)> draw);

  [[nodiscard]] const Clock& clock() const;
  /// Whether a log, a script or the command line supplies the inputs, so that the game need not wait or draw.
  [[nodiscard]] bool replaying() const;
  [[nodiscard]] bool recording() const;
  /// Why the recording stopped, if it has. Disk trouble never throws into the game.
  [[nodiscard]] std::optional<Error> error() const;
  /// The first failure so far: of a replay, or of a rewind while recording. The second kind is also printed
  /// on standard error, is marked in the log, and does not stop the game.
  [[nodiscard]] std::optional<Result> divergence() const;

 private:
  explicit Session(std::unique_ptr<detail::SessionCore> core);

  void start_erased(const detail::StateRef& state);
  void seek_erased(std::uint64_t index, const detail::StateRef& state);
  void rewind_erased(std::uint64_t index, const detail::StateRef& state);
  Stage add_stage_erased(std::string_view name, const detail::StateRef& state);
  Step begin_step_erased(const detail::InputRef& input, detail::LastCall& last_call);
  void end_step_erased(const detail::StateRef& state);

  std::unique_ptr<detail::SessionCore> owned_;
};

}  // namespace steplog
