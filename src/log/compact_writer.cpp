#include "log/compact_writer.hpp"

#include "base/text.hpp"
#include "log/v1/payloads.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

CompactWriter::CompactWriter(AtomicFile& file, const Header& header, const Start& start,
                             const std::vector<std::string>& paths)
    : file_(file), paths_(paths), clock_(header.clock, start.index) {
  file_.append(encode_preamble());
  put(RecordKind::header, encode_header(header, Layout::compact));
  put_notes(start.notes);
  Buffer payload;
  if (!start.fingerprints.empty()) {
    put_paths(payload, std::span(paths).first(start.fingerprints.size()));
    put(RecordKind::paths, payload);
  }
  std::vector<std::uint16_t> previous;
  payload.clear();
  put_checkpoint(payload, start.index, start.hash, start.fingerprints, previous);
  put(RecordKind::start, payload);
}

void CompactWriter::put(RecordKind kind, ByteSpan payload) {
  record_.clear();
  append_record(record_, kind, payload);
  file_.append(record_);
}

void CompactWriter::put_notes(std::span<const Note> notes) {
  Packer packer;
  for (const Note& note : notes) {
    Buffer plain;
    plain.put(clock_.index());
    put_note(plain, note);
    Buffer packed;
    const ByteSpan part = plain;
    packer.pack({&part, 1}, packed);
    packed.size() < plain.size() ? put(RecordKind::packed_note, packed) : put(RecordKind::note, plain);
  }
}

void CompactWriter::add(const Entry& entry) {
  if (const Step due = clock_.command_step(); entry.step != due) {
    throw Error(Errc::misuse,
                cat("step ", entry.step.index, " was written where step ", due.index, " is due"));
  }
  if (unfinished_ && entry.finished) {
    throw Error(Errc::misuse, cat("step ", entry.step.index, " is finished, and the one before is not"));
  }
  unfinished_ = !entry.finished;
  block_.add(entry);
  if (block_.full()) seal_block();
}

void CompactWriter::seal_block() {
  index_.put(block_.head().first.index);
  index_.put(file_.size());
  index_.put(block_.first_keyframe().value_or(~std::uint64_t{0}));
  record_.clear();
  record_.extend(record_head_bytes);
  block_.seal(paths_, record_);
  seal_record(record_.data(), RecordKind::block, record_.size() - record_head_bytes);
  file_.append(record_);
}

void CompactWriter::close(bool finished, std::span<const Note> trailer) {
  if (block_.head().steps != 0) seal_block();
  put_notes(trailer);
  const std::uint64_t index_offset = file_.size();
  put(RecordKind::index, index_);
  put(RecordKind::end, EndRecord{finished && !unfinished_, clock_.index(), index_offset}.encode());
}

}  // namespace steplog::detail
