#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "capi/boundary.hpp"
#include "steplog/detail/value/tag.hpp"

// The tables of fields that C gives, checked and prepared once.
namespace steplog::detail {

struct Table;

/// One entry of a table. `base` is the struct that it is a member of.
struct TableMember {
  steplog_field field;
  Tag tag;
  const Table* members;

  [[nodiscard]] bool is_hashed() const { return (field.flags & STEPLOG_UNHASHED) == 0; }
  [[nodiscard]] bool is_pointer() const { return (field.flags & STEPLOG_POINTER) != 0; }
  [[nodiscard]] bool is_list() const { return field.length_bytes != 0; }
  [[nodiscard]] bool is_single() const { return field.count == 0 && !is_list(); }

  /// How many elements are in use. Throws `Errc::invalid_argument` if there is no room for them.
  [[nodiscard]] std::size_t length(const std::uint8_t* base) const {
    if (!is_list()) return std::max<std::size_t>(field.count, 1);
    std::uint64_t used = 0;
    field.length_bytes == 4 ? void(used = load_bytes<std::uint32_t>(base + field.length_offset))
                            : void(std::memcpy(&used, base + field.length_offset, field.length_bytes));
    if (used > field.count) refuse_length(used);
    return static_cast<std::size_t>(used);
  }
  void set_length(std::uint8_t* base, std::uint64_t used) const {
    std::memcpy(base + field.length_offset, &used, field.length_bytes);
  }
  /// Throws `Errc::invalid_argument` if the elements are behind a null pointer.
  [[nodiscard]] std::uint8_t* first(std::uint8_t* base) const {
    std::uint8_t* at = is_pointer() ? load_bytes<std::uint8_t*>(base + field.offset) : base + field.offset;
    if (at == nullptr) refuse("is NULL");
    return at;
  }
  [[nodiscard]] std::string_view text_at(const std::uint8_t* at) const {
    const void* end = std::memchr(at, 0, field.bytes);
    return text_of({at, end != nullptr ? static_cast<const std::uint8_t*>(end) : at + field.bytes});
  }

  [[noreturn]] void refuse(std::string_view problem) const;
  [[noreturn]] void refuse_length(std::uint64_t used) const;
};

struct Table {
  /// Numbers that lie side by side are hashed by one copy, of at most this many bytes.
  static constexpr std::size_t max_run_bytes = 256;

  /// A text or a list with no more room than this is copied whole, and the hash then takes the part in use.
  /// That is faster than a copy whose length the CPU cannot foresee.
  static constexpr std::size_t max_small_bytes = 64;

  struct Float {
    std::size_t offset;
    bool is_double;
  };
  /// The members that have a shortcut. `list_of_words` is a list of structs that are only single 32-bit
  /// numbers, in order and with no gap.
  enum class Sort { other, text, list_of_words };
  /// A part of the hash of one struct: a run of numbers, or else a member that is none.
  struct Step {
    /// Of the run, or of the struct that the member is in.
    std::size_t offset;
    std::size_t size;
    const TableMember* member;
    /// Their offsets are within the run.
    std::vector<Float> floats;
    Sort sort = Sort::other;
    /// For a list of words that has little room, inside its struct: all ones for each word that is a float.
    std::vector<std::uint32_t> float_masks{};
  };

  /// Whether `member` is part of a run, or is a struct whose members are steps of this table.
  static bool is_inline(const TableMember& member) {
    return !member.is_pointer() && !member.is_list() &&
           (is_scalar(member.tag) ? member.field.count <= max_run_bytes / 8
                                  : member.tag == Tag::structure && member.is_single());
  }

  std::vector<TableMember> members;
  std::vector<Step> steps;
  /// It has only runs, which add up to `run_bytes`.
  bool is_flat = true;
  std::size_t run_bytes = 0;
  /// Masks of the struct's words, as for WordRows. They cover all floats if it is scannable.
  bool is_scannable = true;
  std::uint64_t floats = 0;
  std::uint64_t double_halves = 0;
  /// Of the names, types and offsets in the steps.
  std::uint64_t signature = 0;
};

/// A table, and all that it leads to.
class TableSet {
 public:
  /// Throws `Errc::invalid_argument` for a table that makes no sense.
  explicit TableSet(const steplog_field* root);

  [[nodiscard]] const Table& root() const { return sources_.front().table; }
  /// Whether the game's tables still say what they did.
  [[nodiscard]] bool is_current() const;

 private:
  struct Source {
    const steplog_field* entries;
    Table table{};
    std::vector<std::string> names{};
  };

  const Table& read(const steplog_field* entries);

  std::deque<Source> sources_;
  /// They are in memory that cannot change.
  bool is_constant_ = true;
};

/// Keeps the TableSets of one thread's calls.
class TableCache {
 public:
  /// The result is good until the next call, unless it is copied.
  const std::shared_ptr<const TableSet>& get(const steplog_field* root);

 private:
  std::unordered_map<const steplog_field*, std::shared_ptr<const TableSet>> sets_;
};

}  // namespace steplog::detail
