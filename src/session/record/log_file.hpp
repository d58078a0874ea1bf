#pragma once

#include "log/live_writer.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// The file that a recording goes to.
///
/// A flight recorder writes each step twice: to the file, and to a successor that began later. Once the
/// successor is long enough it is renamed over the file, and gets a successor of its own. So the one file
/// is at every instant an ordinary log of at least the steps wanted, and nothing is copied during play.
class LogFile {
 public:
  LogFile(const Options& options, Header header, FileSystem& files);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() {
    if (!closed_) drop_successor();
  }

  LiveWriter& writer() { return *writer_; }

  /// Makes one call on the writer, and on the successor if there is one.
  template <class Write, class... Arguments>
  void each(Write write, const Arguments&... arguments) {
    (*writer_.*write)(arguments...);
    if (successor_) (*successor_.*write)(arguments...);
  }

  /// Whether a new successor is due, to begin with step `index`.
  [[nodiscard]] bool turns_over_at(std::uint64_t index) const {
    return kept_steps_ != 0 && index - (successor_ ? successor_ : writer_)->first_index() >= kept_steps_;
  }
  /// Returns the new successor, which is still to be started.
  LiveWriter& turn_over();

  /// Renames the successor over the file, and writes to that from now on.
  void promote_successor();
  void drop_successor();
  void rewind(std::uint64_t index);

  /// Waits for the disk if `Options::sync_every` asks for that at all, or for it after this step.
  void sync_if_asked();
  void count_step() {
    if (sync_every_ != 0 && ++unsynced_steps_ == sync_every_) sync_if_asked();
  }

  void save_as(const Path& path);
  /// Ends the log and compacts it, as `LiveWriter::compact` does. If only the compacting fails, the log is
  /// whole but larger, and this returns the reason. Otherwise it returns an empty string.
  std::string close(bool finished, const Checkpoint& last);

 private:
  [[nodiscard]] std::uint64_t first_kept() const;
  [[nodiscard]] Path successor_path() const { return Path(writer_->path()).concat(".next"); }

  Header header_;
  FileSystem& files_;
  std::uint64_t max_snapshot_bytes_;
  std::uint64_t kept_steps_;
  std::uint32_t sync_every_;
  std::uint32_t unsynced_steps_ = 0;
  bool name_is_synced_ = false;
  /// From then on, the path may be another recorder's.
  bool closed_ = false;
  std::unique_ptr<LiveWriter> writer_;
  std::unique_ptr<LiveWriter> successor_;
};

}  // namespace steplog::detail
