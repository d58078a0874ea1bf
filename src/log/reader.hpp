#pragma once

#include "base/verdict.hpp"
#include "log/header.hpp"
#include "log/v1/block.hpp"
#include "log/v1/live_entries.hpp"
#include "log/v1/rewinds.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

struct ReadOptions {
  std::uint64_t max_snapshot_bytes = default_max_snapshot_bytes;
  FileSystem* files = &FileSystem::real();
  /// Only the writer of a log can know that it has no rewinds, and so spare the scan for them.
  bool may_rewind = true;
};

/// Why a log has no more steps.
struct Ending {
  /// `match` for a complete log; else `incomplete`, `damaged`, or `error` if the disk failed.
  Verdict verdict = Verdict::incomplete;
  bool has_end_record = false;
  std::uint64_t offset = 0;
  /// Says what is wrong and at which offset, without the name of the file. It is empty for a complete log.
  std::string cause;
  /// The name of the file, and then the cause.
  std::string message;
};

/// Reads the steps of a log in order, in bounded memory. It hides whether the log is live or compact, and
/// leaves out the steps that a rewind took back. It never reads past damage. Games and the command both read
/// logs through it.
class LogReader {
 public:
  /// Opens the log and reads its start. Throws a FileError if the file has no readable header. Any later
  /// trouble shows in `ending()` instead.
  explicit LogReader(const Path& path, const ReadOptions& options = {})
      : LogReader(options.files->open(path), to_utf8(path), options) {}
  /// Does the same for a file that is open. Messages call it `name`.
  LogReader(std::shared_ptr<File> file, std::string name, const ReadOptions& options);

  /// Returns a second reader of the same file, at its start.
  [[nodiscard]] LogReader reopened() const { return {file_, name_, options_}; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Header& header() const { return header_; }
  /// The format version of the file, which need not be the one that this steplog writes.
  [[nodiscard]] std::uint32_t version() const { return records_->version(); }
  [[nodiscard]] Layout layout() const { return layout_; }
  /// The moment before the first step. It has no hash if the log ends before that.
  [[nodiscard]] const Start& start() const { return start_; }
  /// Covers at least the fingerprints of every entry given out so far.
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  /// The index of the entry that `next` gives.
  [[nodiscard]] std::uint64_t position() const { return clock_->index(); }
  /// How much of the file is read, from 0 to 1.
  [[nodiscard]] double progress() const;
  /// The index after the last step, if the end record can be found without reading up to it.
  std::optional<std::uint64_t> declared_end();

  /// Reads the next step into `into`. Returns false if there is none, and `ending()` then says why.
  bool next(Entry& into);
  /// These two are known once `next` has returned false.
  [[nodiscard]] const Ending& ending() const { return ending_; }
  [[nodiscard]] const std::vector<Note>& trailer() const { return trailer_; }

  /// Moves to step `target`, or as near as the log reaches.
  void seek(std::uint64_t target);
  /// Moves to the last position, up to `target`, whose preceding state is saved, and returns that moment.
  /// If there is no keyframe, it is the start.
  Start seek_keyframe(std::uint64_t target);

  /// What `skip_equal_block` has stepped over.
  struct SkippedBlock {
    BlockHead head;
    std::uint64_t first_hash;
    bool hash_changes;
  };
  /// If the next thing in both logs is one and the same sound block, and all its steps have a hash, steps
  /// over it. That unpacks it only once, and compares no steps.
  static std::optional<SkippedBlock> skip_equal_block(LogReader& a, LogReader& b);

 private:
  struct IndexRow {
    std::uint64_t first_index;
    std::uint64_t offset;
    std::uint64_t first_keyframe;
  };

  /// A place in a live log from which reading can go on.
  struct Bookmark {
    std::uint64_t index;
    std::uint64_t offset;
    std::size_t paths;
    LiveEntries entries;
  };

  void read_start();
  void restart();
  void resume(std::uint64_t index, std::uint64_t offset);
  void resume_live(std::size_t path_count, LiveEntries entries);
  void read_record();
  void take_compact(const Record& record);
  void take_end(const Record& record);
  Note loose_note(const Record& record);
  void stop(Verdict verdict, std::uint64_t offset, std::string_view cause);
  void stop(const Error& error);
  void set_cause(std::string cause);
  const std::vector<IndexRow>& index();
  void jump(const IndexRow& row);
  void add_bookmark();
  void go_back_towards(std::uint64_t target);

  std::string name_;
  ReadOptions options_;
  std::shared_ptr<File> file_;
  std::optional<RecordReader> records_;
  Header header_;
  Layout layout_ = Layout::live;
  Start start_;
  std::vector<std::string> paths_;
  std::size_t start_paths_ = 0;
  std::uint64_t body_offset_ = 0;  // After the start record; 0 if there is none.
  std::uint64_t loose_bytes_ = 0;
  NoteBudget loose_budget_;

  std::optional<Clock> clock_;
  std::uint64_t record_offset_ = 0;
  bool stopped_ = false;
  bool gave_unfinished_ = false;
  Ending ending_;
  std::vector<Note> trailer_;
  std::optional<LiveEntries> live_;
  std::optional<Rewinds> rewinds_;
  /// A live log has no index, so these are kept from the first time that the reader has to go back.
  std::optional<std::vector<Bookmark>> bookmarks_;
  BlockReader block_;
  std::optional<std::vector<IndexRow>> index_;
  std::optional<std::uint64_t> declared_end_;
};

}  // namespace steplog::detail
