#include "log/live_index.hpp"

#include <algorithm>

#include "log/v1/live_entries.hpp"
#include "log/v1/rewinds.hpp"

namespace steplog::detail {

void LiveIndex::close_last(std::uint64_t offset) {
  if (!stretches_.empty()) stretches_.back().end_offset = std::min(stretches_.back().end_offset, offset);
}

void LiveIndex::begin_stretch(std::uint64_t index, std::uint64_t offset) {
  close_last(offset);
  stretches_.push_back({index, offset});
}

bool LiveIndex::rewind(std::uint64_t index, std::uint64_t offset) {
  if (index >= stretches_.back().first_index) return false;
  while (!stretches_.empty() && stretches_.back().first_index >= index) stretches_.pop_back();
  close_last(offset);
  return true;
}

void LiveIndex::read(File& file, std::uint64_t first, std::size_t path_count,
                     std::uint64_t max_snapshot_bytes, const std::function<bool(const Entry&)>& visit) const {
  auto stretch = std::partition_point(stretches_.begin() + 1, stretches_.end(),
                                      [first](const Stretch& other) { return other.first_index <= first; });
  RecordReader records(file, max_snapshot_bytes);
  Entry entry;
  for (--stretch; stretch != stretches_.end(); ++stretch) {
    const std::uint64_t end_index = stretch + 1 == stretches_.end() ? still_open : (stretch + 1)->first_index;
    records.set_offset(stretch->offset);
    Rewinds rewinds(records, stretch->end_offset);
    LiveEntries entries(stretch->first_index, max_snapshot_bytes);
    for (std::uint64_t index = stretch->first_index;
         index < end_index && records.offset() < rewinds.end_offset();) {
      const std::optional<Record> record = records.next();
      if (!record) return;
      if (record->kind != RecordKind::paths)
        entries.take(*record, rewinds.lowest_after(record->offset), path_count);
      if (entries.pop(entry, false) && index++ >= first && !visit(entry)) return;
    }
  }
}

}  // namespace steplog::detail
