#include "log/live_writer.hpp"

#include <algorithm>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "log/compact_writer.hpp"
#include "log/reader.hpp"
#include "log/v1/payloads.hpp"

namespace steplog::detail {

LiveWriter::LiveWriter(const Path& path, const Header& header, Existing existing,
                       std::uint64_t max_snapshot_bytes, FileSystem& files)
    : files_(files),
      name_(to_utf8(path)),
      max_snapshot_bytes_(max_snapshot_bytes),
      note_budget_(max_snapshot_bytes) {
  unwritten_ = encode_preamble();
  append_record(unwritten_, RecordKind::header, encode_header(header, Layout::live));
  file_ = files.create(path, existing);
  resolved_path_ = without_links(path);  // The game may change its working folder before the log is closed.
  try {
    flush();
  } catch (const Error&) {
    std::error_code ignored;
    std::filesystem::remove(resolved_path_, ignored);  // With no header it is no log.
    throw;
  }
}

void LiveWriter::begin_record() {
  record_at_ = unwritten_.size();
  unwritten_.extend(record_head_bytes);
}

void LiveWriter::seal(RecordKind kind) {
  seal_record(unwritten_.data() + record_at_, kind, unwritten_.size() - record_at_ - record_head_bytes);
}

[[gnu::hot]] void LiveWriter::flush() {
  if (!file_->opened_by_this_process())
    throw FileError(Errc::io, name_, "this process is a fork, and the log belongs to its parent");
  file_->require_untouched(size_);
  file_->write(size_, unwritten_);
  size_ += unwritten_.size();
  unwritten_.clear();
}

// Forgets all that later records could leave out because an earlier one has said it.
void LiveWriter::begin_stretch() {
  index_.begin_stretch(next_done_, size_);
  for (Buffer& shape : shapes_) shape.clear();
  last_input_.clear();
  stretch_inputs_ = 0;
  repeats_fingerprints_ = !previous_fingerprints_.empty();
}

void LiveWriter::misuse(std::string_view what, std::uint64_t index, std::uint64_t due) const {
  throw Error(Errc::misuse,
              cat(name_, ": ", what, " step ", index,
                  started_ ? cat(" came where step ", due, " is due") : " came before the start"));
}

void LiveWriter::paths(std::span<const std::string> table) {
  if (table.size() == paths_.size()) return;
  begin_record();
  put_paths(unwritten_, table.subspan(paths_.size()));
  seal(RecordKind::paths);
  paths_.assign(table.begin(), table.end());
}

void LiveWriter::note(std::uint64_t index, const Note& note) {
  if (started_ && (index < next_done_ || index > next_input_)) misuse("a note on", index, next_done_);
  note_budget_.add(note.kind, note.name.size() + note.value.size());
  begin_record();
  unwritten_.put(index);
  put_note(unwritten_, note);
  seal(RecordKind::note);
  flush();
}

[[gnu::hot]] void LiveWriter::put_state(RecordKind kind, std::uint64_t index,
                                        const std::optional<std::uint64_t>& hash,
                                        std::span<const std::uint16_t> fingerprints) {
  if (hash && !fingerprints.empty() && std::exchange(repeats_fingerprints_, false)) {
    previous_fingerprints_.assign(fingerprints.begin(), fingerprints.end());
    for (std::uint16_t& fingerprint : previous_fingerprints_) ++fingerprint;
  }
  begin_record();
  put_checkpoint(unwritten_, index, hash, fingerprints, previous_fingerprints_);
  seal(kind);
  flush();
  note_budget_.reset();
}

void LiveWriter::start(std::uint64_t index, std::optional<std::uint64_t> hash,
                       std::span<const std::uint16_t> fingerprints) {
  if (started_) misuse("a second start at", index, next_input_);
  put_state(RecordKind::start, index, hash, fingerprints);
  previous_fingerprints_.clear();
  first_state_ = {hash, {fingerprints.begin(), fingerprints.end()}, {}};
  started_ = true;
  first_index_ = next_input_ = next_done_ = index;
  begin_stretch();
}

void LiveWriter::choose_shape(const Buffer& shape) {
  last_input_.clear();
  slot_ = static_cast<std::size_t>(std::find(shapes_.begin(), shapes_.end(), shape) - shapes_.begin());
  if (slot_ < shape_slots) return;
  slot_ = shapes_written_++ % shape_slots;
  shapes_[slot_] = shape;
  begin_record();
  unwritten_.put(static_cast<std::uint8_t>(slot_));
  unwritten_.append(shape);
  seal(RecordKind::shape);
}

[[gnu::hot]] void LiveWriter::input(std::uint64_t index, const Value& input) {
  if (!started_ || index != next_input_) misuse("the input of", index, next_input_);
  if (index - next_done_ >= max_leading_inputs) misuse("the input of", index, next_done_);
  if (input.size() > max_input_bytes) {
    throw FileError(Errc::limit, name_,
                    cat("the input takes ", input.size(), " bytes, and the limit is ", max_input_bytes));
  }
  if (shapes_[slot_] != input.shape) choose_shape(input.shape);

  const bool same = last_input_ == input.data;
  begin_record();
  unwritten_.put(index);
  if (!same) {
    unwritten_.put(static_cast<std::uint8_t>(slot_));
    unwritten_.append(input.data);
    last_input_ = input.data;
  }
  seal(same ? RecordKind::same_input : RecordKind::input);
  flush();
  ++next_input_;
  ++stretch_inputs_;
}

[[gnu::hot]] void LiveWriter::done(std::uint64_t index, const std::optional<std::uint64_t>& hash,
                                   std::span<const std::uint16_t> fingerprints) {
  constexpr std::size_t inputs_per_stretch = 1024;
  if (index != next_done_ || index == next_input_) misuse("the end of", index, next_done_);
  put_state(RecordKind::done, index, hash, fingerprints);
  ++next_done_;
  if (stretch_inputs_ >= inputs_per_stretch && next_done_ == next_input_) begin_stretch();
}

void LiveWriter::rewind(std::uint64_t index) {
  if (!started_ || index < first_index_ || index > next_input_) misuse("a rewind to", index, next_input_);
  const bool leaves_stretch = index_.rewind(index, size_);
  begin_record();
  unwritten_.put(index);
  seal(RecordKind::rewind);
  flush();
  rewound_ = true;
  note_budget_.reset();
  next_input_ = index;
  next_done_ = std::min(next_done_, index);
  if (leaves_stretch) begin_stretch();
}

void LiveWriter::end(bool finished) {
  begin_record();
  unwritten_.append(EndRecord{finished && started_ && next_done_ == next_input_, next_input_, 0}.encode());
  seal(RecordKind::end);
  flush();
}

void LiveWriter::read_back(std::uint64_t first, const std::function<bool(const Entry&)>& visit) const {
  index_.read(*file_, first, paths_.size(), max_snapshot_bytes_, visit);
}

// It reads through its own descriptor. The path may be another file's by now, and where locks are mandatory,
// as on SMB, a second descriptor could not read.
void LiveWriter::copy(AtomicFile& to, std::uint64_t from, bool is_running, const Checkpoint& last) {
  LogReader reader(file_, name_, {max_snapshot_bytes_, &files_, rewound_});
  Start start = from > first_index_ ? reader.seek_keyframe(from) : reader.start();
  keep_lasting_notes(reader.start(), start);
  // The reader's table lacks the paths that only `last` has until it has passed the last step.
  CompactWriter writer(to, reader.header(), start, paths_);
  for (Entry entry; reader.next(entry) && (entry.finished || !is_running);) {
    if (entry.finished && !entry.hash && entry.step.index + 1 == next_done_) {
      entry.hash = last.hash;
      entry.fingerprints = last.fingerprints;
    }
    writer.add(entry);
  }
  if (is_running ? reader.position() < next_done_ : !reader.ending().has_end_record) {
    const bool is_damaged = reader.ending().verdict != Verdict::error;
    throw FileError(is_damaged ? Errc::damaged : Errc::io, name_, reader.ending().cause);
  }
  writer.close(is_running || reader.ending().verdict == Verdict::match, reader.trailer());
}

void LiveWriter::compact(std::uint64_t from, const Checkpoint& last) {
  AtomicFile compacted(resolved_path_, files_);
  compacted.set_permissions(permissions());  // The log may no longer be at that path.
  copy(compacted, from, false, last);
  is_in_place() ? compacted.commit_over_own_file() : compacted.commit(Existing::refuse);
}

void LiveWriter::save_as(const Path& path, std::uint64_t from) {
  flush();  // It throws in a forked child, and if the log is gone.
  AtomicFile saved(path, files_);
  copy(saved, from, true, {});
  saved.commit(Existing::refuse);
}

void LiveWriter::replace(const LiveWriter& other) {
  if (other.is_in_place()) {
    files_.rename(resolved_path_, other.resolved_path_);
  } else {
    publish(resolved_path_, other.resolved_path_, Existing::refuse, files_);
  }
  resolved_path_ = other.resolved_path_;
  name_ = other.name_;
}

}  // namespace steplog::detail
