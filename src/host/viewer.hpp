#pragma once

#include "host/background_verifier.hpp"
#include "host/host.hpp"
#include "host/timeline.hpp"
#include "run/runner.hpp"

namespace steplog::detail {

/// Shows a replay in a window or a terminal, and lets a person pause it, move about in it or take over. It
/// drives a Runner, and learns from a BackgroundVerifier where the log goes wrong.
class Viewer {
 public:
  /// `takeover` is the log to record if the person takes over. If it is empty, a free name beside the
  /// replayed log is used.
  Viewer(Runner& runner, BackgroundVerifier& verifier, Host& host, HostOptions options, Path takeover,
         Overlay& overlay);

  /// Returns true if the person took over, and the runner now records.
  bool run();
  /// Prints what is known of the log, and returns the exit code.
  int report();

 private:
  void obey(const Input& input);
  void obey(Key key);
  void take_over();
  void advance(std::uint64_t elapsed_ns);
  void go_to(std::uint64_t position);
  void note_state();
  void show();
  [[nodiscard]] std::uint64_t last_position();
  [[nodiscard]] std::optional<std::uint64_t> divergence();
  [[nodiscard]] std::string check_line();

  Runner& runner_;
  BackgroundVerifier& verifier_;
  Host& host_;
  HostOptions options_;
  Path takeover_;
  Overlay& overlay_;
  Timeline timeline_;
  std::uint32_t rate_;
  double owed_steps_ = 0;
  int speed_doublings_ = 0;
  bool paused_ = false;
  bool taken_over_ = false;
  std::string input_text_;
  std::string notice_;
  /// The fields that differ, once the viewer has been at the divergence.
  std::optional<std::vector<std::string>> differences_;
};

}  // namespace steplog::detail
