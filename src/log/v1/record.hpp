#pragma once

#include <array>
#include <optional>

#include "os/file.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/base/limits.hpp"

// The framing of a log. docs/format.md has the byte tables.
namespace steplog::detail {

/// The version that this steplog writes.
inline constexpr std::uint32_t format_version = 1;
/// The first byte is not text and the last is a line feed, so a transfer that mangles either shows.
inline constexpr std::array<std::uint8_t, 9> magic{0x89, 'S', 'T', 'E', 'P', 'L', 'O', 'G', '\n'};
/// The magic, the version, and the version inverted, which tells a newer format from a flipped bit.
inline constexpr std::size_t preamble_bytes = magic.size() + 8;
inline constexpr std::size_t record_head_bytes = 10;

enum class RecordKind : std::uint8_t {
  none = 0,
  header,
  start,
  end,
  paths,
  note,
  // Only in a live log:
  shape,
  input,
  same_input,
  done,
  rewind,
  // Only in a compact log:
  packed_note,
  block,
  index,
  /// A reader skips kinds from here up that it does not know.
  first_optional = 0x80,
};

/// The input shapes that a live log remembers.
inline constexpr std::size_t shape_slots = 32;

/// What a step's flags say about it.
inline constexpr std::uint8_t step_finished = 1;
inline constexpr std::uint8_t step_hashed = 2;
inline constexpr std::uint8_t step_fingerprinted = 4;

/// The payload of an end record.
struct EndRecord {
  static constexpr std::size_t bytes = 17;

  bool finished;             ///< False if the recording was cut short, and closed or repaired afterwards.
  std::uint64_t next_index;  ///< One more than the index of the last input.
  std::uint64_t index_offset;

  [[nodiscard]] Buffer encode() const;
  static EndRecord decode(ByteSpan payload);
};

Buffer encode_preamble();

/// Lets a reader trust a length before it spends memory on it.
inline std::uint8_t head_check(RecordKind kind, std::uint32_t length) {
  length ^= length >> 16U;
  return static_cast<std::uint8_t>(0xa5U ^ static_cast<std::uint8_t>(kind) ^ length ^ (length >> 8U));
}

inline std::uint32_t record_checksum(RecordKind kind, ByteSpan payload) {
  return static_cast<std::uint32_t>(xxh3(payload.data(), payload.size())) + static_cast<std::uint8_t>(kind);
}

/// Fills in the head at `record`, whose payload is in place after it.
inline void seal_record(std::uint8_t* record, RecordKind kind, std::size_t payload_bytes) {
  const auto length = static_cast<std::uint32_t>(payload_bytes);
  record[0] = static_cast<std::uint8_t>(kind);
  store_bytes(record + 1, length);
  record[5] = head_check(kind, length);
  store_bytes(record + 6, record_checksum(kind, {record + record_head_bytes, payload_bytes}));
}
void append_record(Buffer& out, RecordKind kind, ByteSpan payload);

struct Record {
  RecordKind kind;
  std::uint64_t offset;
  ByteSpan payload;
};

/// Reads the records of a file in order, and checks each. It throws without naming the file or the offset.
class RecordReader {
 public:
  /// Throws `Errc::damaged`, `Errc::incomplete` or `Errc::unsupported_format` for a bad preamble.
  RecordReader(File& file, std::uint64_t max_snapshot_bytes);

  /// The payload is good until the next call. Gives nothing at the end of the file, at a record that the
  /// end of the file cuts, and at a kind of zero. Throws `Errc::damaged` or `Errc::limit`.
  std::optional<Record> next() {
    // Nearly every record is small, sound, and in the window already.
    if (const std::uint64_t at = offset_ - window_offset_;
        at < window_.size() && window_.size() - at >= record_head_bytes + small_record_bytes) {
      const std::uint8_t* head = window_.data() + at;
      const auto kind = static_cast<RecordKind>(head[0]);
      const auto length = load_bytes<std::uint32_t>(head + 1);
      if (kind > RecordKind::none && kind < RecordKind::first_optional && length <= small_record_bytes &&
          head[5] == head_check(kind, length)) {
        const ByteSpan payload(head + record_head_bytes, length);
        if (load_bytes<std::uint32_t>(head + 6) == record_checksum(kind, payload))
          return Record{kind, std::exchange(offset_, offset_ + record_head_bytes + length), payload};
      }
    }
    return next_with_care();
  }

  /// Where the next record starts, or the one that could not be read.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  void set_offset(std::uint64_t offset) { offset_ = offset; }
  /// The format version that the file says it has.
  [[nodiscard]] std::uint32_t version() const { return version_; }
  /// The size that the file had when it was opened.
  [[nodiscard]] std::uint64_t file_size() const { return file_size_; }
  /// Whether `next` gave nothing because the kind was zero.
  [[nodiscard]] bool at_zero() const { return at_zero_; }
  /// Or because the file ends inside a record.
  [[nodiscard]] bool at_fragment() const { return at_fragment_; }

 private:
  static constexpr std::size_t small_record_bytes = 1024;

  std::optional<Record> next_with_care();
  ByteSpan fetch(std::uint64_t offset, std::size_t size);
  std::optional<Record> read();

  File& file_;
  std::uint64_t max_snapshot_bytes_;
  std::uint64_t file_size_;
  std::uint32_t version_ = 0;
  std::uint64_t offset_ = preamble_bytes;
  bool at_zero_ = false;
  bool at_fragment_ = false;
  Buffer window_;
  std::uint64_t window_offset_ = 0;
};

/// The most that a block may hold when unpacked: it closes at a few MiB, but never within a step.
constexpr std::uint64_t max_block_bytes(std::uint64_t max_snapshot_bytes) {
  return max_snapshot_bytes + max_step_note_bytes + max_input_bytes + 16 * mebibyte;
}

}  // namespace steplog::detail
