#pragma once

#include "steplog/hosts/host.hpp"
#include "steplog/hosts/scout.hpp"
#include "steplog/hosts/timeline.hpp"
#include "steplog/session/runner.hpp"
#include "steplog/session/stamp.hpp"

namespace steplog::detail {

/// Shows a replay, and lets a person move about in it.
class Viewer {
 public:
  /// With no `takeover`, a free name beside the log is used.
  Viewer(Runner& runner, Scout& scout, Host& host, HostOptions options, Path takeover,
         std::vector<Stamp> stamps);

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
  void show();
  [[nodiscard]] std::uint64_t last_position();
  [[nodiscard]] std::optional<std::uint64_t> divergence();
  [[nodiscard]] std::string check_line();

  Runner& runner_;
  Scout& scout_;
  Host& host_;
  HostOptions options_;
  Path takeover_;
  std::vector<Stamp> stamps_;
  Timeline timeline_;
  std::uint32_t rate_;
  double owed_steps_ = 0;
  int speed_doublings_ = 0;
  bool paused_ = false;
  bool taken_over_ = false;
  std::string input_text_;
  std::string notice_;
};

}  // namespace steplog::detail
