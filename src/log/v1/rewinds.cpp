#include "log/v1/rewinds.hpp"

#include <algorithm>

#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t stretch_rewinds = 4096;
constexpr std::uint64_t never = ~std::uint64_t{0};

}  // namespace

Rewinds::Rewinds(RecordReader scanner, std::uint64_t end_offset)
    : scanner_(std::move(scanner)), end_offset_(end_offset) {
  for (std::size_t count = 0; const std::optional<Rewind> rewind = scan(); ++count) {
    if (count % stretch_rewinds == 0) stretches_.push_back(*rewind);
    stretches_.back().lowest = std::min(stretches_.back().lowest, rewind->lowest);
  }
  end_offset_ = scanner_.offset();
  keep_lowest(stretches_, never);
}

std::optional<Rewinds::Rewind> Rewinds::scan() {
  try {
    while (scanner_.offset() < end_offset_) {
      const std::optional<Record> record = scanner_.next();
      if (!record || record->kind == RecordKind::end) break;
      if (record->kind == RecordKind::rewind) {
        return Rewind{record->offset, ByteReader(record->payload).get<std::uint64_t>()};
      }
    }
  } catch (const Error& error) {
    if (error.code() == Errc::io)
      throw;  // Damage is reported by the reader, when it comes to the same place.
  }
  return std::nullopt;
}

void Rewinds::keep_lowest(std::vector<Rewind>& rewinds, std::uint64_t lowest) {
  for (auto rewind = rewinds.rbegin(); rewind != rewinds.rend(); ++rewind) {
    lowest = rewind->lowest = std::min(lowest, rewind->lowest);
  }
}

void Rewinds::go_back_to(std::uint64_t offset) {
  const auto count_up_to_offset = [offset](const std::vector<Rewind>& rewinds) {
    const auto later = std::partition_point(
        rewinds.begin(), rewinds.end(), [offset](const Rewind& rewind) { return rewind.offset <= offset; });
    return static_cast<std::size_t>(later - rewinds.begin());
  };
  const std::size_t stretch = std::max<std::size_t>(count_up_to_offset(stretches_), 1) - 1;
  if (stretch + 1 != next_stretch_) {
    next_stretch_ = stretch;
    current_.clear();
  }
  next_ = count_up_to_offset(current_);
}

std::uint64_t Rewinds::lowest_after(std::uint64_t offset) {
  while (true) {
    while (next_ < current_.size() && current_[next_].offset <= offset) ++next_;
    if (next_ < current_.size()) return current_[next_].lowest;
    if (next_stretch_ == stretches_.size()) return never;

    scanner_.set_offset(stretches_[next_stretch_++].offset);
    current_.clear();
    next_ = 0;
    while (current_.size() < stretch_rewinds) {
      const std::optional<Rewind> rewind = scan();
      if (!rewind) break;
      current_.push_back(*rewind);
    }
    keep_lowest(current_, next_stretch_ < stretches_.size() ? stretches_[next_stretch_].lowest : never);
  }
}

}  // namespace steplog::detail
