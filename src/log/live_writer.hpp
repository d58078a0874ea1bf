#pragma once

#include "log/entry.hpp"
#include "log/header.hpp"
#include "log/v1/record.hpp"
#include "os/file.hpp"

namespace steplog::detail {

class LogReader;

/// Appends records to a shared mapping of the file. Each is in the file when its call returns, with no
/// system call, so killing the process at any instant loses nothing.
///
/// Calls out of order throw `Errc::misuse`. After any other Error the file holds a readable prefix, and
/// the writer must not be used again.
class LiveWriter {
 public:
  LiveWriter(const Path& path, const Header& header, Existing existing,
             std::uint64_t max_snapshot_bytes = default_max_snapshot_bytes,
             FileSystem& files = FileSystem::real());
  LiveWriter(const LiveWriter&) = delete;
  LiveWriter& operator=(const LiveWriter&) = delete;
  ~LiveWriter();

  /// Logs the paths that the table has gained.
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
  /// Replaces the ended log by a compact one, which starts at the last saved state up to step `from`.
  /// If that fails, the log stays as it is.
  void compact(std::uint64_t from = 0) { copy(resolved_path_, from, false); }
  /// Writes the steps that are finished so far in the same way, as a complete log of their own.
  void save_as(const Path& path, std::uint64_t from) { copy(path, from, true); }
  /// Renames this writer's file over that of `other`, atomically.
  void replace(const LiveWriter& other);

  /// Reads what is written so far.
  [[nodiscard]] std::unique_ptr<LogReader> reader() const;
  [[nodiscard]] const Path& path() const { return resolved_path_; }
  [[nodiscard]] std::uint64_t first_index() const { return first_index_; }
  [[nodiscard]] std::uint64_t next_done() const { return next_done_; }
  [[nodiscard]] bool opened_by_this_process() const { return file_->opened_by_this_process(); }

 private:
  std::uint8_t* reserve(std::size_t payload_bytes) {
    if (record_head_bytes + payload_bytes > room_) map_more(record_head_bytes + payload_bytes);
    return cursor_ + record_head_bytes;
  }
  void commit(RecordKind kind, std::size_t payload_bytes);
  void put(RecordKind kind, ByteSpan payload);
  void map_more(std::size_t needed);
  void copy(const Path& to, std::uint64_t from, bool is_running);
  void choose_shape(const Buffer& shape);
  [[noreturn]] void misuse(std::string_view what, std::uint64_t index, std::uint64_t due) const;
  [[noreturn]] void too_large(std::string_view what, std::uint64_t bytes, std::uint64_t limit) const;

  FileSystem& files_;
  std::unique_ptr<File> file_;
  std::string name_;
  Path resolved_path_;
  std::uint64_t max_snapshot_bytes_;
  std::uint64_t size_ = 0;
  std::uint8_t* cursor_ = nullptr;
  std::size_t room_ = 0;

  bool started_ = false;
  bool rewound_ = false;
  std::uint64_t first_index_ = 0;
  std::uint64_t next_input_ = 0;
  std::uint64_t next_done_ = 0;
  std::size_t paths_written_ = 0;
  std::size_t step_notes_ = 0;
  std::uint64_t step_note_bytes_ = 0;
  std::array<Buffer, shape_slots> shapes_;
  std::size_t slot_ = 0;
  std::size_t shapes_written_ = 0;
  Buffer last_input_;
  std::vector<std::uint16_t> previous_fingerprints_;
  Buffer scratch_;
};

}  // namespace steplog::detail
