#pragma once

#include <vector>

#include "log/entry.hpp"
#include "session/current_state.hpp"

namespace steplog::detail {

class LogInput;
class SessionCore;

/// What a source says about the input that it has supplied.
struct SuppliedInput {
  /// The entry of a log or a script that the input came from, or null. It lasts until the next step begins.
  Entry* entry = nullptr;
  /// Whether the input could not be loaded. The Verifier then has the reason, and the run is over.
  bool failed = false;
};

/// Where the inputs of a run come from. A SessionCore has exactly one source: LiveInput, LogInput,
/// ScriptInput, GeneratedInput or DriveServer. A source decides what each step is given, and when there is
/// nothing more to give.
class InputSource {
 public:
  InputSource() = default;
  InputSource(const InputSource&) = delete;
  InputSource& operator=(const InputSource&) = delete;
  virtual ~InputSource() = default;

  /// Prepares for a run that would begin with step `index`, and returns the step that it does begin with. A
  /// source that begins in the middle of a game loads `state`.
  virtual std::uint64_t start(std::uint64_t index, CurrentState& /*state*/) { return index; }
  /// Whether there is an input for another step.
  [[nodiscard]] virtual bool has_next() const { return true; }
  /// Waits until it is known whether there is another step. It may use `input` as scratch space.
  virtual void await_step(SessionCore& /*core*/, const InputRef& /*input*/) {}
  /// Puts the input of `step` in the game's own object.
  virtual SuppliedInput supply(const Step& step, const InputRef& input) = 0;
  /// Does the same for a step that comes after the end of the run.
  virtual void supply_past_end(const InputRef& input) { input.functions->reset(input.object); }
  /// Loads the next captured value of the running step, or else of the next step. Returns false if there is
  /// none by that name.
  virtual bool load_capture(std::string_view /*name*/, const InputRef& /*into*/, bool /*in_step*/) {
    return false;
  }

  /// The steps from `index` on were discarded before they were complete, and will begin again. They had
  /// `inputs`.
  virtual void take_back(std::uint64_t /*index*/, std::vector<Value>&& /*inputs*/) {}
  /// The game has gone back to step `target`. Step `from` would otherwise have come next.
  virtual void rewind(std::uint64_t /*target*/, std::uint64_t /*from*/) {}

  /// Returns the log that the inputs come from, or null.
  [[nodiscard]] virtual LogInput* log() { return nullptr; }
};

/// Leaves every input as the game gave it.
class LiveInput final : public InputSource {
 public:
  SuppliedInput supply(const Step& /*step*/, const InputRef& /*input*/) override { return {}; }
};

}  // namespace steplog::detail
