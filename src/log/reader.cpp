#include "log/reader.hpp"

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "log/v1/payloads.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void out_of_place(const Record& record) {
  throw Error(Errc::damaged, cat("a record of kind ", static_cast<int>(record.kind), " is out of place"));
}

}  // namespace

LogReader::LogReader(std::shared_ptr<File> file, std::string name, const ReadOptions& options)
    : name_(std::move(name)),
      options_(options),
      file_(std::move(file)),
      loose_budget_(options.max_snapshot_bytes),
      block_(options.max_snapshot_bytes) {
  try {
    records_.emplace(*file_, options.max_snapshot_bytes);
    record_offset_ = records_->offset();
    const std::optional<Record> record = records_->next();
    if (!record && records_->at_zero()) throw Error(Errc::damaged, "there is no header");
    if (!record) throw Error(Errc::incomplete, "the file ends inside its header");
    if (record->kind != RecordKind::header) out_of_place(*record);
    layout_ = decode_header(record->payload, header_);
  } catch (const Error& error) {
    if (error.code() == Errc::io) throw;
    if (error.code() == Errc::unsupported_format) throw FileError(error.code(), name_, error.what());
    const bool cut = error.code() == Errc::incomplete;
    stop(cut ? Verdict::incomplete : Verdict::damaged, record_offset_, error.what());
    throw FileError(cut ? Errc::incomplete : Errc::damaged, name_, ending_.cause);
  }
  clock_.emplace(header_.clock);
  try {
    read_start();
  } catch (const Error& error) {
    stop(error);
  }
  if (body_offset_ == 0) start_ = {};
}

void LogReader::read_start() {
  while (!stopped_ && body_offset_ == 0) read_record();
  if (stopped_) return;
  start_paths_ = paths_.size();
  if (layout_ == Layout::live && options_.may_rewind) rewinds_.emplace(*records_);
  restart();
}

void LogReader::restart() {
  if (body_offset_ == 0) return;
  resume(start_.index, body_offset_);
  if (bookmarks_) bookmarks_->clear();
  if (layout_ == Layout::live) resume_live(start_paths_, {start_.index, options_.max_snapshot_bytes});
}

void LogReader::resume(std::uint64_t index, std::uint64_t offset) {
  records_->set_offset(offset);
  clock_->set_index(index);
  stopped_ = gave_unfinished_ = false;
  ending_ = {};
  trailer_.clear();
  block_.clear();
}

void LogReader::resume_live(std::size_t path_count, LiveEntries entries) {
  paths_.resize(path_count);
  live_ = std::move(entries);
  if (rewinds_) rewinds_->go_back_to(records_->offset() - 1);
}

double LogReader::progress() const {
  return static_cast<double>(records_->offset()) / static_cast<double>(records_->file_size());
}

void LogReader::stop(Verdict verdict, std::uint64_t offset, std::string_view cause) {
  stopped_ = true;
  block_.clear();
  ending_.verdict = verdict;
  ending_.offset = offset;
  const std::string_view state = verdict == Verdict::damaged ? "damaged" : "incomplete";
  if (verdict != Verdict::match) set_cause(cat(state, " at byte offset ", offset, ": ", cause));
}

void LogReader::set_cause(std::string cause) {
  ending_.message = cat(name_, ": ", cause);
  ending_.cause = std::move(cause);
}

void LogReader::stop(const Error& error) {
  stop(error.code() == Errc::io ? Verdict::error : Verdict::damaged, record_offset_, error.what());
  if (error.code() != Errc::io) return;
  const auto* of_file = dynamic_cast<const FileError*>(&error);
  set_cause(of_file != nullptr ? std::string(of_file->cause()) : error.what());
}

bool LogReader::next(Entry& into) {
  try {
    while (true) {
      const bool is_whole_tail = stopped_ && ending_.verdict == Verdict::incomplete;
      if (live_ && live_->pop(into, is_whole_tail)) break;
      if (!block_.empty()) {
        block_.next(into);
        break;
      }
      if (stopped_) return false;
      read_record();
    }
    gave_unfinished_ = !into.finished;
    into.step = clock_->command_step();
    if (bookmarks_) add_bookmark();
    return true;
  } catch (const Error& error) {
    stop(error);
    live_.reset();
    return false;
  }
}

void LogReader::read_record() {
  record_offset_ = records_->offset();
  std::optional<Record> record = records_->next();
  if (rewinds_ && record_offset_ >= rewinds_->end_offset()) record.reset();
  if (!record) {
    if (layout_ == Layout::compact && records_->at_zero()) throw Error(Errc::damaged, "a record has no kind");
    if (live_) trailer_ = std::move(live_->early_notes());
    stop(Verdict::incomplete, record_offset_, "the log has no end record; the game or a copy was cut short");
    return;
  }
  ByteReader in(record->payload);
  const bool started = body_offset_ != 0;
  if (record->kind == RecordKind::end) {
    take_end(*record);
  } else if (record->kind == RecordKind::paths && (!started || live_)) {
    get_paths(in, paths_);
  } else if (record->kind == RecordKind::start && !started) {
    start_.index = in.get<std::uint64_t>();
    std::vector<std::uint16_t> previous;
    get_checkpoint(in, paths_.size(), previous, start_);
    body_offset_ = records_->offset();
  } else if (!started) {
    start_.notes.push_back(loose_note(*record));
  } else if (live_) {
    live_->take(*record, rewinds_ ? rewinds_->lowest_after(record->offset) : ~std::uint64_t{0},
                paths_.size());
  } else {
    take_compact(*record);
  }
}

// A note that belongs to the start, or that follows the last block.
Note LogReader::loose_note(const Record& record) {
  if (record.kind != RecordKind::note && record.kind != RecordKind::packed_note) out_of_place(record);
  const std::vector<Note>& earlier = body_offset_ == 0 ? start_.notes : trailer_;
  if (earlier.empty()) {
    loose_bytes_ = 0;
    loose_budget_.reset();
  }
  Buffer unpacked;
  if (record.kind == RecordKind::packed_note) {
    const std::uint64_t limit = max_block_bytes(options_.max_snapshot_bytes);
    Unpacker().unpack(record.payload, limit - std::min(limit, loose_bytes_), unpacked,
                      [this](ByteSpan so_far) {
                        NoteBudget budget = loose_budget_;
                        ByteReader in(so_far.subspan(sizeof(std::uint64_t)));
                        skip_note(in, budget);
                        if (!in.empty()) throw Error(Errc::limit, "a packed note goes on past its end");
                      });
    loose_bytes_ += unpacked.size();
  }
  ByteReader in(record.kind == RecordKind::note ? record.payload : unpacked.span());
  in.get<std::uint64_t>();
  return get_note(in, loose_budget_);
}

void LogReader::take_compact(const Record& record) {
  if (record.kind == RecordKind::index) return;
  if (record.kind != RecordKind::block) return trailer_.push_back(loose_note(record));
  ByteReader in(record.payload);
  const BlockHead head = BlockHead::decode(in);
  if (head.first != Clock(*clock_).command_step() || (gave_unfinished_ && head.finished != 0)) {
    throw Error(Errc::damaged,
                cat("a block starts at step ", head.first.index, " where step ", position(), " is due"));
  }
  block_.open(record.payload, paths_);
}

void LogReader::take_end(const Record& record) {
  const EndRecord end = EndRecord::decode(record.payload);
  const std::uint64_t next_index = live_ ? live_->next_input() : position();
  if (body_offset_ != 0 && end.next_index != next_index) {
    throw Error(Errc::damaged,
                cat("the log says that it ends before step ", end.next_index, ", not ", next_index));
  }
  if (end.finished && (body_offset_ == 0 || gave_unfinished_ || (live_ && live_->has_unfinished()))) {
    throw Error(Errc::damaged, "the log says that it is finished, and its last step is not");
  }
  // A live log may still have the zeros that were reserved for it, or have lost them since it was opened.
  record_offset_ = records_->offset();
  if (record_offset_ < records_->file_size() &&
      (layout_ == Layout::compact || records_->next() || records_->at_fragment())) {
    throw Error(Errc::damaged, "there is more after the end record");
  }
  if (live_) trailer_ = std::move(live_->early_notes());
  stop(end.finished ? Verdict::match : Verdict::incomplete, record.offset, "the recording was cut short");
  ending_.has_end_record = true;
}

}  // namespace steplog::detail
