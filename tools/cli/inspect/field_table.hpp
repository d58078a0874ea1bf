#pragma once

#include <array>
#include <unordered_map>

#include "cli/inspect/sample.hpp"
#include "cli/json/value.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::cli {

/// One field's value in one sample. web/samples.js reads the numbers in this file.
struct TableCell {
  enum class Kind : std::uint8_t {
    absent,
    unsigned_number,
    signed_number,
    float32,
    float64,
    boolean,
    text,       ///< The upper half of the bits is the number of a string, and the lower half is a hash.
    word,       ///< The same, but it is shown without quotes.
    label,      ///< The same, but the lower half is the number that the word stands for.
    structure,  ///< As a word, which is the type of a variant or of a polymorphic object, or else empty.
    list,       ///< The bits are its size.
  };

  Kind kind = Kind::absent;
  std::uint64_t bits = 0;

  friend bool operator==(const TableCell&, const TableCell&) = default;
};

/// The parts of a sample, each of which may be unknown by itself.
enum class SamplePart : std::uint8_t { hashed_state, unhashed_state, input, watched };

/// Gives a number to each field that any sample of a page has, so that a sample becomes a row of cells. Two
/// rows can then be compared cell by cell, and the page needs to know nothing of shapes.
class FieldTable {
 public:
  /// The elements of a list past this many share one cell, as do those that come once the table is full.
  static constexpr std::size_t max_elements = 100000;
  static constexpr std::size_t max_fields = 1000000;

  FieldTable();

  /// Returns a cell for each field that is known by then. Throws `Errc::damaged` or `Errc::limit`.
  std::vector<TableCell> cells_of(const Sample& sample);
  [[nodiscard]] std::size_t size() const { return fields_.size(); }
  [[nodiscard]] std::uint64_t string_bytes() const { return string_bytes_; }
  [[nodiscard]] SamplePart part_of(std::size_t field) const { return fields_[field].part; }
  /// Returns the strings, and each field's parent, name and part.
  [[nodiscard]] Json json() const;

 private:
  using Id = std::uint32_t;
  struct Place {
    Id parent;
    Id name;
    SamplePart part;
    /// In the order in which they were first seen, which is mostly that of the next sample too.
    std::vector<Id> children{};
  };

  Id number_of(const std::string& text);
  TableCell worded(TableCell::Kind kind, const std::string& text, std::uint64_t lower_half);
  TableCell scalar_cell(const Field& field);
  [[nodiscard]] std::optional<Id> find_child(Id parent, std::size_t position, const std::string& name) const;
  Id child(Id parent, std::size_t position, const std::string& name, bool is_unhashed = false);
  void put(Id id, const Field& field);
  void put_elements(Id id, const Field& list);
  void put_order(Id id, const Field& entities);

  std::vector<Place> fields_;
  /// By the parent and the name.
  std::unordered_map<std::uint64_t, Id> ids_;
  std::vector<std::string> strings_;
  std::unordered_map<std::string, Id> string_numbers_;
  std::uint64_t string_bytes_ = 0;
  ShapeCache shapes_;
  std::vector<TableCell> cells_;
};

}  // namespace steplog::cli
