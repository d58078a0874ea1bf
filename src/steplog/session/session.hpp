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
/// Calls out of order throw `Errc::misuse`. One thread uses a Session at a time.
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
  std::optional<Error> save(const std::filesystem::path& path);

  /// In a replay, makes step `index` the next, or goes to the end if that comes first. It restores the
  /// nearest keyframe into `state`, and then calls `run_step`, which does one whole step, as often as needed.
  /// The result warns of steps that were skipped. Throws `Errc::misuse` if the Session also records.
  template <class State, class RunStep>
  void seek(std::uint64_t index, State& state, RunStep&& run_step) {
    seek_erased(index, detail::StateRef::loadable(state));
    while (running() && clock().index() < index) run_step();
  }

  /// Lets the command line have the game drawn, between steps and with no window.
  void on_draw(std::function<void(Image&, const View&)> draw);

  [[nodiscard]] const Clock& clock() const;
  /// Whether a log, a script or the command line supplies the inputs, so that the game need not wait or draw.
  [[nodiscard]] bool replaying() const;
  [[nodiscard]] bool recording() const;
  /// Why the recording stopped, if it has. Disk trouble never throws into the game.
  [[nodiscard]] const std::optional<Error>& error() const;

 private:
  explicit Session(std::unique_ptr<detail::SessionCore> core);

  void start_erased(const detail::StateRef& state);
  void seek_erased(std::uint64_t index, const detail::StateRef& state);
  Step begin_step_erased(const detail::InputRef& input, detail::LastCall& last_call);
  void end_step_erased(const detail::StateRef& state);

  std::unique_ptr<detail::SessionCore> owned_;
};

}  // namespace steplog
