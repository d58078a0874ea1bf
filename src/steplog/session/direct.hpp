#pragma once

#include "steplog/session/session.hpp"

// A Session for one job, which never looks at the environment. What Session says of a call holds here.
namespace steplog {

/// Writes a log of steps that come from a Clock of the game's own.
class Recorder : private Session {
 public:
  Recorder(const std::filesystem::path& path, Options options,
           detail::BuildProbe probe = detail::probe_build);

  /// Puts `input` safely in the file. Throws `Errc::misuse` unless `step` follows the one before.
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
  using Session::start;

 private:
  void require_next(const Step& step) const;
};

/// Feeds a log back through a fixed-step clock, and checks each hash.
class Replayer : private Session {
 public:
  /// `options` gives the game's name and clock.
  Replayer(const std::filesystem::path& path, Options options,
           detail::BuildProbe probe = detail::probe_build);

  using Session::begin_step;
  using Session::capture;
  using Session::divergence;
  using Session::end_step;
  using Session::finish;
  using Session::mark;
  using Session::running;
  using Session::seed;
  using Session::seek;
  using Session::start;
};

}  // namespace steplog
