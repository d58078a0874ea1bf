// The ways in which LogReader gets around without reading every step.

#include <algorithm>

#include "log/reader.hpp"

namespace steplog::detail {

// Empty unless the log is compact and its index is whole. Without one, seeking reads from the start.
const std::vector<LogReader::IndexRow>& LogReader::index() {
  if (index_) return *index_;
  index_.emplace();
  constexpr std::uint64_t end_bytes = record_head_bytes + EndRecord::bytes;
  if (layout_ != Layout::compact || body_offset_ == 0 || records_->file_size() < end_bytes) return *index_;
  try {
    RecordReader tail(*file_, options_.max_snapshot_bytes);
    tail.set_offset(tail.file_size() - end_bytes);
    std::optional<Record> record = tail.next();
    if (!record || record->kind != RecordKind::end) return *index_;
    const EndRecord end = EndRecord::decode(record->payload);
    declared_end_ = end.next_index;
    tail.set_offset(end.index_offset);
    record = tail.next();
    if (!record || record->kind != RecordKind::index) return *index_;
    for (ByteReader in(record->payload); !in.empty();) {
      index_->push_back({in.get<std::uint64_t>(), in.get<std::uint64_t>(), in.get<std::uint64_t>()});
    }
    const auto is_astray = [&](const IndexRow& row) {
      return row.offset < body_offset_ || row.offset >= end.index_offset;
    };
    if (std::any_of(index_->begin(), index_->end(), is_astray)) index_->clear();
  } catch (const Error&) {
    index_->clear();  // Reading in order comes upon the same damage, and reports it.
  }
  return *index_;
}

std::optional<std::uint64_t> LogReader::declared_end() {
  index();
  return declared_end_;
}

void LogReader::jump(const IndexRow& row) { resume(row.first_index, row.offset); }

void LogReader::add_bookmark() {
  constexpr std::uint64_t steps_apart = 512;
  if (stopped_ || position() < (bookmarks_->empty() ? start_.index : bookmarks_->back().index) + steps_apart)
    return;
  if (std::optional<LiveEntries> entries = live_->copy_if_idle())
    bookmarks_->push_back({position(), records_->offset(), paths_.size(), std::move(*entries)});
}

void LogReader::go_back_towards(std::uint64_t target) {
  if (layout_ != Layout::live) return restart();
  if (!bookmarks_) bookmarks_.emplace();
  while (!bookmarks_->empty() && bookmarks_->back().index > target) bookmarks_->pop_back();
  if (bookmarks_->empty()) return restart();
  const Bookmark& bookmark = bookmarks_->back();
  resume(bookmark.index, bookmark.offset);
  resume_live(bookmark.paths, bookmark.entries);
}

void LogReader::seek(std::uint64_t target) {
  const std::vector<IndexRow>& rows = index();
  const auto row = std::find_if(rows.rbegin(), rows.rend(),
                                [target](const IndexRow& r) { return r.first_index <= target; });
  if (row != rows.rend() && (target < position() || row->first_index > position())) {
    jump(*row);
  } else if (target < position()) {
    go_back_towards(target);
  }
  for (Entry skipped; position() < target && next(skipped);) {
  }
}

Start LogReader::seek_keyframe(std::uint64_t target) {
  const std::vector<IndexRow>& rows = index();
  const auto row = std::find_if(rows.rbegin(), rows.rend(),
                                [target](const IndexRow& r) { return r.first_keyframe < target; });
  row == rows.rend() ? restart() : jump(*row);
  // With an index, the keyframe is in that one block or nowhere.
  std::uint64_t last = target;
  if (!rows.empty() && row != rows.rbegin()) {
    last = row == rows.rend() ? position() : std::min(target, (row - 1)->first_index);
  }
  Start found = start_;
  for (Entry entry; position() < last && next(entry) && entry.finished;) {
    if (entry.state() == nullptr || !entry.hash) continue;
    std::erase_if(entry.notes, [](const Note& note) { return note.kind != NoteKind::state; });
    found = {{entry.hash, entry.fingerprints, std::move(entry.notes)}, position()};
  }
  seek(found.index);
  return found;
}

std::optional<LogReader::SkippedBlock> LogReader::skip_equal_block(LogReader& a, LogReader& b) {
  const auto is_between_blocks = [](const LogReader& reader) {
    return reader.block_.empty() && reader.layout_ == Layout::compact && !reader.stopped_ &&
           !reader.gave_unfinished_;
  };
  if (!is_between_blocks(a) || !is_between_blocks(b) || a.position() != b.position()) return std::nullopt;
  const std::uint64_t offset_a = a.records_->offset();
  const std::uint64_t offset_b = b.records_->offset();
  try {
    const std::optional<Record> x = a.records_->next();
    const std::optional<Record> y = b.records_->next();
    if (x && y && x->kind == RecordKind::block && y->kind == x->kind && same_bytes(x->payload, y->payload)) {
      ByteReader in(x->payload);
      const BlockHead head = BlockHead::decode(in);
      if (head.hashed == head.steps && head.first == Clock(*a.clock_).command_step()) {
        const ByteSpan hashes = in.take(std::uint64_t{8} * head.hashed);
        a.block_.open(x->payload, a.paths_);
        a.block_.check_and_skip();
        merge_paths(a.block_.paths(), b.paths_);
        a.clock_->set_index(head.first.index + head.steps);
        b.clock_->set_index(head.first.index + head.steps);
        return SkippedBlock{head, load_bytes<std::uint64_t>(hashes.data()),
                            !same_bytes(hashes.subspan(8), hashes.first(hashes.size() - 8))};
      }
    }
  } catch (const Error&) {  // `next` comes upon the same trouble, and reports it.
  }
  a.block_.clear();
  a.records_->set_offset(offset_a);
  b.records_->set_offset(offset_b);
  return std::nullopt;
}

}  // namespace steplog::detail
