#include "steplog/recorder.hpp"

#include "base/text.hpp"

namespace steplog {
namespace {

Options with_path(Options options, std::filesystem::path Options::*role, const std::filesystem::path& path) {
  if (path.empty()) throw Error(Errc::invalid_argument, "the path of a log is empty");
  options.use_environment = false;
  if (role == &Options::record) options.replay.clear();
  options.*role = path;
  return options;
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& path, Options options, detail::InspectBuild inspect,
                   detail::OnError on_error)
    : Session(with_path(std::move(options), &Options::record, path), inspect, on_error) {}

void Recorder::require_next(const Step& step) const {
  const Step due = Clock(clock()).command_step();
  if (step == due) return;
  throw Error(Errc::misuse,
              step.index != due.index
                  ? detail::cat("begin_step: step ", step.index, " came where step ", due.index, " is due")
                  : detail::cat("begin_step: step ", step.index, " is not from a clock of the log's rates"));
}

Replayer::Replayer(const std::filesystem::path& path, Options options, detail::InspectBuild inspect,
                   detail::OnError on_error)
    : Session(with_path(std::move(options), &Options::replay, path), inspect, on_error) {}

}  // namespace steplog
