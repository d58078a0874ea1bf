#pragma once

#include "log/entry.hpp"
#include "log/header.hpp"
#include "log/live_index.hpp"
#include "log/note_budget.hpp"
#include "log/v1/record.hpp"
#include "os/file.hpp"

namespace steplog::detail {

/// Appends records to a log. A step's input, its notes and its end are each in the file when their call
/// returns, so killing the process at any instant loses nothing. They are written with system calls, and not
/// through a mapping, because a store to a mapping kills the process if the disk is full or the file has been
/// cut.
///
/// Calls out of order throw `Errc::misuse`. After any other Error the file holds a readable prefix, and
/// the writer must not be used again.
class LiveWriter {
 public:
  LiveWriter(const Path& path, const Header& header, Existing existing,
             std::uint64_t max_snapshot_bytes = default_max_snapshot_bytes,
             FileSystem& files = FileSystem::real());

  /// Logs the paths that the table has gained. They reach the file with the next record.
  void paths(std::span<const std::string> table);
  /// Adds a note. Before `start` it belongs to the start. After that it belongs to step `index`, which must
  /// not be done yet.
  void note(std::uint64_t index, const Note& note);
  void start(std::uint64_t index, std::optional<std::uint64_t> hash,
             std::span<const std::uint16_t> fingerprints);
  /// Inputs may run ahead of `done`.
  void input(std::uint64_t index, const Value& input);
  void done(std::uint64_t index, const std::optional<std::uint64_t>& hash,
            std::span<const std::uint16_t> fingerprints);
  /// Discards step `index` and all after it.
  void rewind(std::uint64_t index);
  void sync() { file_->sync(); }

  /// Writes the end record. From then on the log is valid even if the process dies.
  void end(bool finished);
  /// Replaces the ended log by a compact one, which starts at the last saved state up to step `from`. If the
  /// last step has no hash, it is given that of `last`. If the log has been moved, the compact one is written
  /// where it was. If this fails, the log stays as it is.
  void compact(std::uint64_t from = 0, const Checkpoint& last = {});
  /// Writes the steps that are finished so far in the same way, as a complete log of their own. It replaces
  /// no file.
  void save_as(const Path& path, std::uint64_t from);
  /// Renames this writer's file over that of `other`, atomically.
  void replace(const LiveWriter& other);
  [[nodiscard]] std::optional<Permissions> permissions() const { return file_->permissions(); }
  void set_permissions(const std::optional<Permissions>& permissions) { file_->set_permissions(permissions); }

  /// Passes the finished steps from `first` on to `visit`, until that returns false. Their `step` is not
  /// filled in.
  void read_back(std::uint64_t first, const std::function<bool(const Entry&)>& visit) const;
  /// The hash and the fingerprints of the state before the first step.
  [[nodiscard]] const Checkpoint& first_state() const { return first_state_; }
  /// False if the file has been moved or deleted.
  [[nodiscard]] bool is_in_place() const { return file_->is_at(resolved_path_); }
  [[nodiscard]] const Path& path() const { return resolved_path_; }
  [[nodiscard]] std::uint64_t first_index() const { return first_index_; }
  [[nodiscard]] std::uint64_t next_done() const { return next_done_; }
  [[nodiscard]] bool opened_by_this_process() const { return file_->opened_by_this_process(); }

 private:
  /// A record is begun, its payload is appended to `unwritten_`, and then it is sealed.
  void begin_record();
  void seal(RecordKind kind);
  void flush();
  void begin_stretch();
  void put_state(RecordKind kind, std::uint64_t index, const std::optional<std::uint64_t>& hash,
                 std::span<const std::uint16_t> fingerprints);
  void copy(AtomicFile& to, std::uint64_t from, bool is_running, const Checkpoint& last);
  void choose_shape(const Buffer& shape);
  [[noreturn]] void misuse(std::string_view what, std::uint64_t index, std::uint64_t due) const;

  FileSystem& files_;
  std::shared_ptr<File> file_;
  std::string name_;
  Path resolved_path_;
  std::uint64_t max_snapshot_bytes_;
  std::uint64_t size_ = 0;
  Buffer unwritten_;
  std::size_t record_at_ = 0;
  LiveIndex index_;
  std::size_t stretch_inputs_ = 0;
  Checkpoint first_state_;

  bool started_ = false;
  bool rewound_ = false;
  std::uint64_t first_index_ = 0;
  std::uint64_t next_input_ = 0;
  std::uint64_t next_done_ = 0;
  std::vector<std::string> paths_;
  NoteBudget note_budget_;
  std::array<Buffer, shape_slots> shapes_;
  std::size_t slot_ = 0;
  std::size_t shapes_written_ = 0;
  Buffer last_input_;
  std::vector<std::uint16_t> previous_fingerprints_;
  /// Whether the next fingerprints are all written, changed or not.
  bool repeats_fingerprints_ = false;
};

}  // namespace steplog::detail
