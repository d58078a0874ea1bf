#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "steplog/detail/session/build_facts.hpp"
#include "steplog/detail/session/erased.hpp"
#include "steplog/image.hpp"
#include "steplog/options.hpp"
#include "steplog/peer.hpp"
#include "steplog/result.hpp"
#include "steplog/stage.hpp"
#include "steplog/state.hpp"

namespace steplog {

namespace detail {
class SessionImpl;

enum class OnError { throw_it, keep_it };
}  // namespace detail

// This is a macro so that each file of a program gets the value that its own flags call for.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define STEPLOG_DETAIL_ON_ERROR ::steplog::detail::OnError::throw_it
#else
#define STEPLOG_DETAIL_ON_ERROR ::steplog::detail::OnError::keep_it
#endif

/// The calls that a step may make on its Session. Every Session is a Context. A game that hands its loop to
/// `run` gets one as the optional third argument of `update`, and may use it until `update` returns.
class Context {
 public:
  explicit Context(detail::SessionImpl& impl) : impl_(&impl) {}

  /// Lets a value from outside into the simulation, such as the time, entropy or the contents of a file.
  ///
  /// In live play this calls `read` with no arguments, logs its result under `name`, and returns that result.
  /// A replay returns the logged value instead, and calls `read` only if the log or the script has no such
  /// capture. If the game and the log disagree on which captures a step makes, or on their order, the replay
  /// has diverged. The value may be of any default-constructible type that Cereal can save and load. An
  /// exception from `read` passes through.
  template <class Read>
  auto capture(std::string_view name, Read&& read) {
    using Captured = std::remove_cvref_t<std::invoke_result_t<Read>>;
    static_assert(std::is_default_constructible_v<Captured>,
                  "steplog: a replay loads a captured value into a default-constructed one");
    Captured value{};
    const auto read_value = [&] { value = std::forward<Read>(read)(); };
    capture_erased(name, detail::InputRef::to(value), std::cref(read_value));
    return value;
  }

  /// Gives this moment a name in the log, such as "boss fight". It does nothing unless the Session is
  /// recording.
  void mark(std::string_view name);

  /// Says whether the game is in a state that it could save and load. Pass false as it enters a menu or a cut
  /// scene that it cannot restore, and true as it leaves. In between, every step is still hashed, but no
  /// state is saved; a keyframe that falls due is taken at the first step that allows it. Throws
  /// `Errc::misuse` with stages.
  void set_can_save(bool can_save);

 protected:
  [[nodiscard]] detail::SessionImpl& impl() const { return *impl_; }

 private:
  void capture_erased(std::string_view name, const detail::InputRef& value,
                      const std::function<void()>& read);

  detail::SessionImpl* impl_;
};

/// The type of `with_loading`.
struct WithLoading {};
/// Pass this to `Session::start` to let the Session write to the state.
inline constexpr WithLoading with_loading{};

/// Records or replays a game that owns its loop. The game makes the same calls in either case: `start`, then
/// `begin_step` and `end_step` for as long as `running` is true, and then `finish`.
///
/// A state is anything that docs/state.md describes: a checksum, a span of bytes, or the game's whole world.
/// Unless a call says otherwise, the Session uses its arguments only during that call. A call out of order
/// throws `Errc::misuse`. Trouble with recording during play never throws, be it with the disk, with memory
/// or with the game's own `serialize`: the recording stops, and `error` says why. Only one thread may use a
/// Session at a time, apart from the threads of its Stages.
///
/// In a game that is built without exceptions, the constructor, `start` and `seek` keep their error instead:
/// `running` becomes false, and `error` and `finish` say why. Any other exception ends such a program.
class Session : public Context {
 public:
  /// Opens the logs that `options` or the environment name. Leave the other arguments at their defaults,
  /// which are compiled with the game's own flags and report on them.
  ///
  /// Throws `Errc::invalid_argument` for a bad option, and what Clock throws for bad rates. For a log to
  /// record, throws `Errc::exists`, `Errc::busy` or `Errc::io`. For a log to replay, throws `Errc::io`,
  /// `Errc::damaged`, `Errc::incomplete`, `Errc::unsupported_format` or `Errc::wrong_game`. A full disk does
  /// not throw, and a flight recorder never throws `Errc::io`; the game then runs, and `error` says why it is
  /// not recorded.
  explicit Session(Options options, detail::InspectBuild inspect = detail::inspect_build,
                   detail::OnError on_error = STEPLOG_DETAIL_ON_ERROR);
  /// A Session that was moved from may only be assigned to or destroyed.
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  /// Closes the log. If `finish` was not called, the log says that it was cut short.
  ~Session();

  /// Returns the number to seed the game with. In a replay it is the log's seed.
  [[nodiscard]] std::uint64_t seed() const;

  /// Returns the tags to set the game up by. They are those of `Options::tags`, overridden by a replayed
  /// log's or by those of `steplog record --tag`. A log may come from anyone, so check a tag before using it
  /// as a path.
  [[nodiscard]] Tags tags() const;

  /// Logs the state before the first step, or in a replay checks it. Call it once, when the game is set up.
  /// Throws `Errc::limit` if the state is too large or too deeply nested to record.
  template <class State>
  void start(State&& state) {
    start_erased(detail::StateRef::to(std::forward<State>(state)));
  }

  /// Does the same, but first loads the log's saved state into `state` if the replay starts in the middle of
  /// a game. Logs from `trim` and from a flight recorder need this.
  template <class State>
  void start(State&& state, WithLoading /*tag*/) {
    start_erased(detail::StateRef::loadable(state));
  }

  /// Returns whether the game should run another step. It is false after `finish`, at the end of a replay or
  /// a script, and after a replay has diverged. A replay goes on past a divergence if it also records, if
  /// `seek` was called, or if the `steplog` command asks for that. In live play it stays true until `finish`.
  [[nodiscard]] bool running() const;

  /// Takes the nanoseconds that have passed since the last call, and returns how many steps to run now. Call
  /// it once a frame, between steps, and run every step that it plans. Steps that are dropped are noted in
  /// the log. While `replaying`, it ignores the time and plans one step for as long as the Session is
  /// `running`; `steplog check` may have it plan more, or none.
  Plan offer_elapsed(std::uint64_t elapsed_ns);

  /// Begins the next step, and returns it. In live play, `input` is safely in the log before this returns.
  /// While `replaying`, `input` is overwritten with the input to use. It takes a planned step if one is left,
  /// and otherwise takes the next step at once.
  template <class Input>
  Step begin_step(Input& input) {
    detail::LastCall last_call = nullptr;
    const Step step = begin_step_erased(detail::InputRef::to(input), nullptr, last_call);
    if (last_call != nullptr) last_call();
    return step;
  }

  /// Does the same, and gives the log evidence that no replay could. It notes the fields if `state` is not as
  /// the last step left it, and the input if that has changed by `end_step`. So `state` must be of the type
  /// that `end_step` gets, and both must last until then. Throws `Errc::misuse` with stages, which have
  /// `Stage::note_changes`.
  template <class Input, class State>
  Step begin_step(Input& input, State&& state) {
    detail::LastCall last_call = nullptr;
    const detail::StateRef before = detail::StateRef::to(std::forward<State>(state));
    const Step step = begin_step_erased(detail::InputRef::to(input), &before, last_call);
    if (last_call != nullptr) last_call();
    return step;
  }

  /// Ends the step. It logs the hash of `state`, or in a replay checks it. A difference does not throw: it
  /// usually makes `running` false, and shows in `divergence` and `finish`.
  ///
  /// If the game passes the same object to every step, `steplog check` and `steplog debug` also read that
  /// object during the next `begin_step`, so it must still exist then.
  template <class State>
  void end_step(State&& state) {
    end_step_erased(detail::StateRef::to(std::forward<State>(state)));
  }

  /// Ends the log, and returns the verdict. Closing compresses the log, which takes a moment if it is long.
  /// Calling it again returns the same result.
  Result finish();

  /// Does the same, and logs the hash of `state` for the last step if `Options::hash_every` left that step
  /// without one. Otherwise a replay could not check the steps after the last hash. `state` must be as the
  /// last `end_step` saw it. Throws `Errc::misuse` with stages, for which plain `finish` does this.
  template <class State>
  Result finish(State&& state) {
    return finish_erased(detail::StateRef::to(std::forward<State>(state)));
  }

  /// Writes the steps so far as a complete log at `path`, and goes on recording. A flight recorder writes
  /// only the steps that it keeps. This takes as long as closing the log would. Returns nothing on success,
  /// and otherwise the error; for example, `Errc::exists` if a file with contents is already at `path`, or
  /// `Errc::misuse` if the Session is not recording.
  std::optional<Error> save_log(const std::filesystem::path& path);

  /// Moves a replay so that step `index` comes next, or to its end if that comes first. It loads the nearest
  /// saved state into `state`, and then calls `run_step` as often as needed. `run_step` takes no arguments
  /// and must do one whole step, from `begin_step` to `end_step`. The final result warns of any steps that
  /// were skipped.
  ///
  /// Throws `Errc::misuse` unless the Session replays a log, records none and has no stages. Throws
  /// `Errc::not_loadable` or `Errc::layout_changed` if it needs a saved state and cannot load one.
  template <class State, class RunStep>
  void seek(std::uint64_t index, State& state, RunStep&& run_step) {
    seek_erased(index, detail::StateRef::loadable(state));
    while (running() && clock().index() < index) run_step();
  }

  /// Takes back step `index` and all that came after it, for a rollback or a savestate. The game must already
  /// have restored `state` to what it was before that step. Throws `Errc::misuse` for a step that this run
  /// has not reached.
  ///
  /// While recording, the Session checks that the restored state is right, and that a step that is run again
  /// with the same input gives the same hash. If not, `divergence` says so.
  template <class State>
  void rewind(std::uint64_t index, State&& state) {
    rewind_erased(index, detail::StateRef::to(std::forward<State>(state)));
  }

  /// Lets the `steplog` command draw the game with no window. The Session keeps `draw`, and calls it from
  /// inside `begin_step` with the image to draw on. Whatever it refers to must last until the last step has
  /// begun. With stages it must not call the Session, whose lock is held.
  void on_draw(std::function<void(Image&, const View&)> draw);

  /// Returns the Session's clock, for its `index` and `blend`. The reference lasts as long as the Session.
  [[nodiscard]] const Clock& clock() const;
  /// Returns whether the inputs come from a log, a script or the `steplog` command. The game then need not
  /// wait, draw or open a window.
  [[nodiscard]] bool replaying() const;
  /// Returns whether a log is being written. It becomes false if the recording stops.
  [[nodiscard]] bool recording() const;
  /// Returns why the recording stopped, or nothing if it has not.
  [[nodiscard]] std::optional<Error> error() const;
  /// Returns the first failure so far, or nothing. It is either that of a replay, or that of a rewind while
  /// recording. The second kind does not stop the game; it is also printed on standard error and marked in
  /// the log.
  [[nodiscard]] std::optional<Result> divergence() const;

  /// Returns the hash of the state after a step, to send to a Peer. It is the one that the log has, so asking
  /// costs nothing more. Returns nothing for a step that is not among the last `Options::recent_steps`, that
  /// was taken back, or that `Options::hash_every` leaves out. Throws `Errc::misuse` if `recent_steps` is 0.
  [[nodiscard]] std::optional<std::uint64_t> hash_of(std::uint64_t step) const;
  /// Returns the latest step before `first_unconfirmed` that has such a hash, if there is one.
  [[nodiscard]] std::optional<StepHash> last_hash(std::uint64_t first_unconfirmed = ~std::uint64_t{0}) const;

  // The calls below are for a game whose steps pass through several stages, each of which may have a thread
  // of its own. Such a game adds its stages, calls `start_stages` instead of `start`, and never calls
  // `end_step`. A step is in flight from `begin_step` until every stage has ended it, and is then complete.
  // docs/time.md has an example.
  //
  // `begin_step` waits while `Options::max_lead` steps are in flight, and `finish` waits for all of them. If
  // no stage moves for `Options::stall_ms`, a wait throws `Errc::stalled` and names the stage; `finish`
  // returns `timed_out` instead. A call that needs stages throws `Errc::misuse` if none was added.

  /// Adds a stage, and returns the handle for its thread. `state` must last until the stage is removed or the
  /// Session is destroyed, and also for as long as any thread may call `Stage::end_step`. The Session writes
  /// to it in `stop_stages`, in `restore`, and when a replay starts in the middle of a game.
  ///
  /// The first stage must be added before the start. Throws `Errc::misuse` while steps are in flight. Throws
  /// `Errc::invalid_argument` if `name` is empty, is taken, or contains `.`, `[` or `#`.
  template <class State>
  Stage add_stage(std::string_view name, State& state) {
    return add_stage_erased(name, detail::StateRef::loadable(state));
  }

  /// Removes a stage. Throws `Errc::misuse` while steps are in flight or if it is the only stage, and
  /// `Errc::invalid_argument` if there is no stage of that name.
  void remove_stage(std::string_view name);

  /// Returns the names of the stages that must be added before `start_stages`, if a replay starts in the
  /// middle of a game. Otherwise the list is empty. Call it before the start.
  [[nodiscard]] std::vector<std::string> stages_to_load();

  /// Does what `start` with `with_loading` does, for the states of all stages.
  void start_stages();

  /// Returns whether the Session is `running` and `begin_step` would not wait. A thread that also runs a
  /// stage must ask this first, or it could wait for itself.
  [[nodiscard]] bool can_begin_step() const;

  /// Waits until all steps before `index` are complete. By default it waits for every step that has begun.
  void wait_for_stages(std::uint64_t index = ~std::uint64_t{0});

  /// Discards the steps in flight. First it makes every `Stage::begin_step` return nothing. Then it calls
  /// `join_threads`, which must wait until no thread uses a stage. Last, it takes the stages and the clock
  /// back to the last complete step. The game can then start its threads again.
  void stop_stages(const std::function<void()>& join_threads);

  /// Returns the states of all stages after the last complete step. Any thread may call it once the stages
  /// have started.
  [[nodiscard]] Snapshot snapshot() const;

  /// Loads a snapshot into the stages. Call it before their threads start, or after `stop_stages`. Before the
  /// start it makes the run begin at the snapshot's step, unless the Session replays a log. After the start
  /// it acts as a `rewind`. Throws `Errc::misuse` while steps are in flight, and `Errc::layout_changed`
  /// unless the stages are those of the snapshot.
  void restore(const Snapshot& snapshot);

 private:
  friend class Peer;
  explicit Session(std::unique_ptr<detail::SessionImpl> impl);

  void start_erased(const detail::StateRef& state);
  Result finish_erased(const detail::StateRef& state);
  void seek_erased(std::uint64_t index, const detail::StateRef& state);
  void rewind_erased(std::uint64_t index, const detail::StateRef& state);
  Stage add_stage_erased(std::string_view name, const detail::StateRef& state);
  Step begin_step_erased(const detail::InputRef& input, const detail::StateRef* state,
                         detail::LastCall& last_call);
  void end_step_erased(const detail::StateRef& state);

  std::unique_ptr<detail::SessionImpl> owned_;
};

}  // namespace steplog
