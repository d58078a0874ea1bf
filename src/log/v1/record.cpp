#include "log/v1/record.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

std::uint64_t max_payload_bytes(RecordKind kind, std::uint64_t max_snapshot_bytes) {
  constexpr std::uint64_t small = 64 * kibibyte;
  switch (kind) {
    case RecordKind::header: return max_header_bytes;
    case RecordKind::paths: return max_paths * (max_path_bytes + 4) + small;
    case RecordKind::shape:
    case RecordKind::input: return max_input_bytes + small;
    case RecordKind::start:
    case RecordKind::end:
    case RecordKind::same_input:
    case RecordKind::done:
    case RecordKind::rewind: return small;
    default: return max_block_bytes(max_snapshot_bytes);
  }
}

}  // namespace

Buffer EndRecord::encode() const {
  Buffer out;
  out.put(static_cast<std::uint8_t>(finished ? 1 : 0));
  out.put(next_index);
  out.put(index_offset);
  return out;
}

EndRecord EndRecord::decode(ByteSpan payload) {
  ByteReader in(payload);
  return {in.get<std::uint8_t>() == 1, in.get<std::uint64_t>(), in.get<std::uint64_t>()};
}

Buffer encode_preamble() {
  Buffer out(magic);
  out.put(format_version);
  out.put(~format_version);
  return out;
}

void append_record(Buffer& out, RecordKind kind, ByteSpan payload) {
  const std::size_t at = out.size();
  out.extend(record_head_bytes);
  out.append(payload);
  seal_record(out.data() + at, kind, payload.size());
}

RecordReader::RecordReader(File& file, std::uint64_t max_snapshot_bytes)
    : file_(file), max_snapshot_bytes_(max_snapshot_bytes), file_size_(file.size()) {
  const ByteSpan found = fetch(0, preamble_bytes);
  if (found.empty()) throw Error(Errc::damaged, "the file is empty, so it is not a steplog recording");
  if (std::memcmp(found.data(), magic.data(), std::min(found.size(), magic.size())) != 0) {
    throw Error(Errc::damaged, "this is not a steplog recording: it does not begin like one");
  }
  if (found.size() < preamble_bytes) throw Error(Errc::incomplete, "the file ends before its header");
  version_ = load_bytes<std::uint32_t>(&found[magic.size()]);
  if (version_ != ~load_bytes<std::uint32_t>(&found[magic.size() + 4])) {
    throw Error(Errc::damaged, "the format version fails its check");
  }
  if (version_ != format_version) {
    throw Error(Errc::unsupported_format,
                cat("written in format version ", version_, ", and this steplog reads version ",
                    format_version, "; it needs a newer steplog"));
  }
}

ByteSpan RecordReader::fetch(std::uint64_t offset, std::size_t size) {
  if (offset > file_size_) return {};  // An index or an end record may point anywhere.
  if (offset < window_offset_ || offset - window_offset_ + size > window_.size()) {
    constexpr std::uint64_t read_ahead = 64 * kibibyte;
    const auto wanted = static_cast<std::size_t>(
        std::min(std::max<std::uint64_t>(size + record_head_bytes, read_ahead), file_size_ - offset));
    window_.clear();
    window_offset_ = offset;
    std::uint8_t* into = window_.extend(wanted);
    window_.clear();  // In case the read throws.
    window_.extend(file_.read(offset, {into, wanted}));
  }
  const ByteSpan rest = window_.span().subspan(static_cast<std::size_t>(offset - window_offset_));
  return rest.first(std::min(size, rest.size()));
}

std::optional<Record> RecordReader::read() {
  const ByteSpan head = fetch(offset_, record_head_bytes);
  at_zero_ = !head.empty() && head[0] == 0;
  at_fragment_ = !head.empty() && !at_zero_;
  if (at_zero_ || head.size() < record_head_bytes) return std::nullopt;
  const auto kind = static_cast<RecordKind>(head[0]);
  const auto length = load_bytes<std::uint32_t>(&head[1]);
  const auto expected = load_bytes<std::uint32_t>(&head[6]);
  if (head[5] != head_check(kind, length)) throw Error(Errc::damaged, "a record's head fails its check");
  if (const std::uint64_t limit = max_payload_bytes(kind, max_snapshot_bytes_); length > limit) {
    throw Error(Errc::limit, cat("a record claims ", length, " bytes, and the limit is ", limit));
  }
  if (length > file_size_ - offset_ - record_head_bytes) return std::nullopt;
  const ByteSpan payload = fetch(offset_ + record_head_bytes, length);
  if (payload.size() < length) return std::nullopt;
  if (record_checksum(kind, payload) != expected) throw Error(Errc::damaged, "a record fails its checksum");
  return Record{kind, std::exchange(offset_, offset_ + record_head_bytes + length), payload};
}

std::optional<Record> RecordReader::next_with_care() {
  while (true) {
    std::optional<Record> record;
    try {
      record = read();
    } catch (const Error&) {
      // A recorder of release 1 stores to a mapping, so a read may see a record's kind before its other
      // bytes.
      window_.clear();
      record = read();
    }
    if (!record || record->kind < RecordKind::first_optional) return record;
  }
}

}  // namespace steplog::detail
