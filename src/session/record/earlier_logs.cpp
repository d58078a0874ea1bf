#include "session/record/earlier_logs.hpp"

#include "log/reader.hpp"

namespace steplog::detail {
namespace {

struct EarlierLog {
  /// Its finished steps, counted only as far as the flight recorder keeps them.
  std::uint64_t steps = 0;
  bool was_cut_short = false;
};

EarlierLog look_at(const Path& path, std::uint64_t kept_steps, const ReadOptions& options) {
  EarlierLog found;
  try {
    LogReader log(path, options);
    for (Entry entry; log.next(entry);) found.steps += entry.finished && found.steps < kept_steps ? 1 : 0;
    found.was_cut_short = log.ending().verdict != Verdict::match;
  } catch (const Error&) {  // A file that is missing or unreadable holds no steps.
  }
  return found;
}

}  // namespace

Path set_aside_earlier_log(const Options& options, FileSystem& files) {
  const std::uint64_t kept_steps = std::uint64_t{options.keep_last_seconds} * options.clock.steps_per_second;
  const auto look = [&](const Path& path) {
    return look_at(path, kept_steps, {options.max_snapshot_bytes, &files});
  };
  // A symbolic link stays, so that the new log goes where the old one was.
  std::error_code ignored;
  const Path log =
      std::filesystem::is_symlink(options.record, ignored) ? without_links(options.record) : options.record;
  Path previous = with_infix(log, "previous");
  const Path crashed = with_infix(log, "crashed");
  if (const EarlierLog pushed_out = look(previous); pushed_out.was_cut_short &&
                                                    look(log).steps < pushed_out.steps &&
                                                    look(crashed).steps <= pushed_out.steps) {
    files.rename(previous, crashed);
  }
  files.rename(log, previous);
  return previous;
}

}  // namespace steplog::detail
