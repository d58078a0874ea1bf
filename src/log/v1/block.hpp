#pragma once

#include <unordered_map>

#include "log/note_budget.hpp"
#include "log/v1/packing.hpp"

// A block holds a run of steps of a compact log, column by column, and can be read without any other.
namespace steplog::detail {

inline constexpr std::size_t max_block_steps = 4096;

/// The part of a block that needs no unpacking.
struct BlockHead {
  Step first;
  std::uint32_t steps = 0;
  std::uint32_t finished = 0;
  std::uint32_t hashed = 0;

  static BlockHead decode(ByteReader& in);
};

/// Gathers the steps of one block of a compact log. It lays them out in columns, which compress far better
/// than whole steps do. CompactWriter uses it.
class BlockBuilder {
 public:
  void add(const Entry& entry);

  [[nodiscard]] const BlockHead& head() const { return head_; }
  [[nodiscard]] bool full() const;
  /// The first step that has a saved state.
  [[nodiscard]] std::optional<std::uint64_t> first_keyframe() const { return first_keyframe_; }

  /// Appends the block's payload to `out`, and starts afresh.
  void seal(std::span<const std::string> paths, Buffer& out);

 private:
  // Inputs of one shape and size, whose bytes line up.
  struct Form {
    Buffer shape;
    std::size_t size;
    std::size_t count;
    Buffer rows;
  };

  std::size_t form_of(const Value& input);

  BlockHead head_;
  std::optional<std::uint64_t> first_keyframe_;
  std::uint64_t input_bytes_ = 0;
  std::uint64_t largest_shape_bytes_ = 0;
  std::vector<Form> forms_;
  std::unordered_map<std::uint64_t, std::size_t> form_by_hash_;
  std::size_t last_form_ = 0;
  std::vector<std::uint16_t> previous_fingerprints_;
  std::size_t paths_used_ = 0;
  Buffer flags_, form_numbers_, hashes_, print_control_, print_values_, notes_, planes_;
  Packer packer_;
};

/// Extends a log's path table by that of one of its blocks. Throws `Errc::damaged` if the two disagree.
void merge_paths(const std::vector<std::string>& of_block, std::vector<std::string>& of_log);

/// Unpacks one block of a compact log, and gives out its steps in order. LogReader uses it.
class BlockReader {
 public:
  explicit BlockReader(std::uint64_t max_snapshot_bytes) : max_snapshot_bytes_(max_snapshot_bytes) {}

  /// Throws `Errc::damaged` or `Errc::limit`, as does `next`.
  void open(ByteSpan payload, std::vector<std::string>& paths);

  [[nodiscard]] bool empty() const { return position_ == head_.steps; }
  void clear() { position_ = head_.steps; }

  /// Fills in the next entry, except for its Step, which comes from the reader's clock.
  void next(Entry& into);
  /// Steps over the whole block, and throws whatever `next` would.
  void check_and_skip();
  /// The block's own path table.
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

 private:
  struct Form {
    Buffer shape;
    std::size_t size;
    std::size_t count = 0;
    ByteSpan planes{};
    std::size_t next_row = 0;
  };

  void find_parts(ByteSpan unpacked);
  void next_checkpoint(Checkpoint& into);
  void find_forms(ByteReader& in);
  void check_notes() const;
  [[nodiscard]] std::size_t form_number(std::size_t position) const {
    return form_numbers_[position] + std::size_t{256} * form_numbers_[head_.steps + position];
  }

  std::uint64_t max_snapshot_bytes_;
  BlockHead head_;
  std::size_t position_ = 0;
  std::vector<std::string> paths_;
  Buffer plain_, unpacked_, rows_;
  ByteSpan flags_, form_numbers_;
  std::vector<Form> forms_;
  ByteReader hashes_{{}}, print_control_{{}}, print_values_{{}}, notes_{{}};
  std::vector<std::uint16_t> previous_fingerprints_;
  Unpacker unpacker_;
};

}  // namespace steplog::detail
