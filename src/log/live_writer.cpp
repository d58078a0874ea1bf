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
    : files_(files), name_(to_utf8(path)), max_snapshot_bytes_(max_snapshot_bytes) {
  Buffer beginning = encode_preamble();
  append_record(beginning, RecordKind::header, encode_header(header, Layout::live));
  file_ = files.create(path, existing);
  // The game may change its working folder before the log is closed.
  std::error_code unresolved;
  resolved_path_ = std::filesystem::canonical(path, unresolved);
  if (unresolved) resolved_path_ = path;
  file_->write(0, beginning);
  size_ = beginning.size();
}

LiveWriter::~LiveWriter() {
  try {
    if (cursor_ != nullptr && file_->opened_by_this_process()) file_->truncate(size_);
  } catch (const Error&) {  // The reserved zeros stay, which a reader takes for the end.
  }
}

void LiveWriter::map_more(std::size_t needed) {
  // The step that maps a window pays for all its pages, so it is small.
  constexpr std::size_t window_bytes = 64 * kibibyte;
  // On a disk that is filling up, smaller windows get the last steps in.
  for (std::size_t size = std::max(needed, window_bytes);; size = std::max(needed, size / 8)) {
    try {
      cursor_ = file_->map(size_, size);
      room_ = size;
      return;
    } catch (const Error&) {
      if (size == needed) throw;
    }
  }
}

[[gnu::hot]] void LiveWriter::commit(RecordKind kind, std::size_t payload_bytes) {
  seal_record(cursor_, kind, payload_bytes);
  const std::size_t total = record_head_bytes + payload_bytes;
  cursor_ += total;
  room_ -= total;
  size_ += total;
}

void LiveWriter::put(RecordKind kind, ByteSpan payload) {
  std::memcpy(reserve(payload.size()), payload.data(), payload.size());
  commit(kind, payload.size());
}

void LiveWriter::misuse(std::string_view what, std::uint64_t index, std::uint64_t due) const {
  throw Error(Errc::misuse,
              cat(name_, ": ", what, " step ", index,
                  started_ ? cat(" came where step ", due, " is due") : " came before the start"));
}

void LiveWriter::too_large(std::string_view what, std::uint64_t bytes, std::uint64_t limit) const {
  throw FileError(Errc::limit, name_, cat(what, ' ', bytes, " bytes, and the limit is ", limit));
}

void LiveWriter::paths(std::span<const std::string> table) {
  if (table.size() == paths_written_) return;
  scratch_.clear();
  put_paths(scratch_, table.subspan(paths_written_));
  put(RecordKind::paths, scratch_);
  paths_written_ = table.size();
}

void LiveWriter::note(std::uint64_t index, const Note& note) {
  if (started_ && (index < next_done_ || index > next_input_)) misuse("a note on", index, next_done_);
  const std::uint64_t bytes = note.name.size() + note.value.size();
  if (note.kind == NoteKind::state) {
    if (bytes > max_snapshot_bytes_) too_large("the state takes", bytes, max_snapshot_bytes_);
  } else {
    if (bytes > max_input_bytes) too_large("a captured value takes", bytes, max_input_bytes);
    step_note_bytes_ += bytes;
    if (step_note_bytes_ > max_step_note_bytes)
      too_large("one step captures", step_note_bytes_, max_step_note_bytes);
  }
  if (++step_notes_ > max_step_notes) {
    throw FileError(Errc::limit, name_,
                    cat("one step has more than ", max_step_notes, " captures and markers"));
  }
  scratch_.clear();
  scratch_.put(index);
  put_note(scratch_, note);
  put(RecordKind::note, scratch_);
}

void LiveWriter::start(std::uint64_t index, std::optional<std::uint64_t> hash,
                       std::span<const std::uint16_t> fingerprints) {
  if (started_) misuse("a second start at", index, next_input_);
  scratch_.clear();
  put_checkpoint(scratch_, index, hash, fingerprints, previous_fingerprints_);
  put(RecordKind::start, scratch_);
  previous_fingerprints_.clear();
  started_ = true;
  first_index_ = next_input_ = next_done_ = index;
  step_note_bytes_ = step_notes_ = 0;
}

void LiveWriter::choose_shape(const Buffer& shape) {
  last_input_.clear();
  slot_ = static_cast<std::size_t>(std::find(shapes_.begin(), shapes_.end(), shape) - shapes_.begin());
  if (slot_ < shape_slots) return;
  slot_ = shapes_written_++ % shape_slots;
  shapes_[slot_] = shape;
  scratch_.clear();
  scratch_.put(static_cast<std::uint8_t>(slot_));
  scratch_.append(shape);
  put(RecordKind::shape, scratch_);
}

[[gnu::hot]] void LiveWriter::input(std::uint64_t index, const Value& input) {
  if (!started_ || index != next_input_) misuse("the input of", index, next_input_);
  if (index - next_done_ >= max_leading_inputs) misuse("the input of", index, next_done_);
  if (input.size() > max_input_bytes) too_large("the input takes", input.size(), max_input_bytes);
  if (shapes_[slot_] != input.shape) choose_shape(input.shape);

  const bool same = last_input_ == input.data;
  const std::size_t bytes = same ? 8 : 9 + input.data.size();
  std::uint8_t* payload = reserve(bytes);
  store_bytes(payload, index);
  if (!same) {
    payload[8] = static_cast<std::uint8_t>(slot_);
    std::memcpy(payload + 9, input.data.data(), input.data.size());
    last_input_ = input.data;
  }
  commit(same ? RecordKind::same_input : RecordKind::input, bytes);
  ++next_input_;
}

[[gnu::hot]] void LiveWriter::done(std::uint64_t index, const std::optional<std::uint64_t>& hash,
                                   std::span<const std::uint16_t> fingerprints) {
  if (index != next_done_ || index == next_input_) misuse("the end of", index, next_done_);
  if (hash && fingerprints.empty()) {
    std::uint8_t* payload = reserve(2 * sizeof index);
    store_bytes(payload, index);
    store_bytes(payload + sizeof index, *hash);
    commit(RecordKind::done, 2 * sizeof index);
  } else {
    scratch_.clear();
    put_checkpoint(scratch_, index, hash, fingerprints, previous_fingerprints_);
    put(RecordKind::done, scratch_);
  }
  ++next_done_;
  step_note_bytes_ = step_notes_ = 0;
}

void LiveWriter::rewind(std::uint64_t index) {
  if (!started_ || index < first_index_ || index > next_input_) misuse("a rewind to", index, next_input_);
  scratch_.clear();
  scratch_.put(index);
  put(RecordKind::rewind, scratch_);
  rewound_ = true;
  step_note_bytes_ = step_notes_ = 0;
  next_input_ = index;
  next_done_ = std::min(next_done_, index);
}

void LiveWriter::end(bool finished) {
  if (!file_->opened_by_this_process()) return;
  put(RecordKind::end, EndRecord{finished && started_ && next_done_ == next_input_, next_input_, 0}.encode());
  cursor_ = nullptr;
  room_ = 0;
  file_->truncate(size_);
}

std::unique_ptr<LogReader> LiveWriter::reader() const {
  return std::make_unique<LogReader>(resolved_path_, ReadOptions{max_snapshot_bytes_, &files_, rewound_});
}

void LiveWriter::copy(const Path& to, std::uint64_t from, bool is_running) {
  if (!file_->opened_by_this_process()) return;
  const std::unique_ptr<LogReader> opened = this->reader();
  LogReader& reader = *opened;
  Start start = from > first_index_ ? reader.seek_keyframe(from) : reader.start();
  keep_lasting_notes(reader.start(), start);
  CompactWriter writer(to, reader.header(), start, reader.paths(), files_);
  for (Entry entry; reader.next(entry) && (entry.finished || !is_running);) writer.add(entry);
  if (is_running ? reader.position() < next_done_ : !reader.ending().has_end_record) {
    throw Error(Errc::io, reader.ending().message);
  }
  writer.close(is_running || reader.ending().verdict == Verdict::match, reader.trailer());
}

void LiveWriter::replace(const LiveWriter& other) {
  files_.rename(resolved_path_, other.resolved_path_);
  resolved_path_ = other.resolved_path_;
  name_ = other.name_;
}

}  // namespace steplog::detail
