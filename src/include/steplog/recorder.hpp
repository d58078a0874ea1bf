#pragma once

#include "steplog/session.hpp"

// Two kinds of Session that do one job each, and never read the environment. The calls that they share with
// Session are described there.
namespace steplog {

/// Writes a log for a game that takes its steps from a Clock of its own.
class Recorder : private Session {
 public:
  /// Creates the log at `path`. It ignores the `record`, `replay` and `use_environment` of `options`. Throws
  /// `Errc::invalid_argument` if `path` is empty, and whatever the constructor of Session throws. Leave
  /// the other arguments at their defaults.
  Recorder(const std::filesystem::path& path, Options options,
           detail::InspectBuild inspect = detail::inspect_build,
           detail::OnError on_error = STEPLOG_DETAIL_ON_ERROR);

  /// Begins `step`. `input` is safely in the log before this returns. Throws `Errc::misuse` unless `step` is
  /// the one that follows the last, on a clock with the rates in the options.
  template <class Input>
  void begin_step(const Step& step, const Input& input) {
    require_next(step);
    Session::begin_step(const_cast<Input&>(input));  // Only a replay writes to it.
  }

  using Session::capture;
  using Session::divergence;
  using Session::end_step;
  using Session::error;
  using Session::finish;
  using Session::mark;
  using Session::recording;
  using Session::rewind;
  using Session::save_log;
  using Session::set_can_save;
  using Session::start;

 private:
  void require_next(const Step& step) const;
};

/// Feeds a log back through a fixed-step clock, and checks each hash.
class Replayer : private Session {
 public:
  /// Opens the log at `path`. `options` must have the name and the clock that it was recorded with. Throws
  /// `Errc::invalid_argument` if `path` is empty, and whatever the constructor of Session throws. Leave
  /// the other arguments at their defaults.
  Replayer(const std::filesystem::path& path, Options options,
           detail::InspectBuild inspect = detail::inspect_build,
           detail::OnError on_error = STEPLOG_DETAIL_ON_ERROR);

  using Session::begin_step;
  using Session::capture;
  using Session::divergence;
  using Session::end_step;
  using Session::error;
  using Session::finish;
  using Session::mark;
  using Session::running;
  using Session::seed;
  using Session::seek;
  using Session::set_can_save;
  using Session::start;
  using Session::tags;
};

}  // namespace steplog
