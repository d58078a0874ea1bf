#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "steplog/detail/reflect/erased_functions.hpp"
#include "steplog/detail/reflect/wrappers.hpp"
#include "steplog/detail/value/labels.hpp"

namespace steplog::detail {

inline constexpr std::size_t uncounted = ~std::size_t{0};

/// `follows_ids` is a list with that Mark.
enum class ListKind { list, follows_ids, fixed_list, map, keyed };

/// The names of an enum or of the cases of a choice. An enum of C++ has `labels` instead.
struct Names {
  std::span<const char* const> list{};
  const EnumLabels& (*labels)() = nullptr;
};

/// A number, an array of `count` numbers, or the start or the end of a struct.
struct FlatPart {
  Tag tag;
  const char* name;
  std::size_t count;
};

/// Structs that hold only numbers, and lie side by side.
struct FlatRows {
  const void* first;
  std::size_t count;
  /// Writes the bytes that the hash takes in for some of the rows, and returns their end.
  std::uint8_t* (*write)(const void* rows, std::size_t first, std::size_t count, std::uint8_t* to);
  std::vector<FlatPart> parts{};
  /// A row's memory is just its numbers, in order.
  bool is_packed = true;
  /// A `ref` may point to a row, or to a struct within one.
  bool has_targets = false;
};

/// Does the work behind a Visitor, for one archive. steplog/visitor.hpp describes the calls.
///
/// No exception comes out of a call, since the caller may be C. The first one is kept until the visit is
/// over, and the calls after it do nothing.
class VisitEngine {
 public:
  VisitEngine() = default;
  VisitEngine(const VisitEngine&) = delete;
  VisitEngine& operator=(const VisitEngine&) = delete;

  virtual void number(const char* name, Tag tag, void* number) = 0;
  virtual void enumeration(const char* name, Tag tag, void* number, const Names& names) = 0;
  /// Returns the saved text when loading, which lasts until the next call. It fails if that is over
  /// `max_size`.
  virtual std::string_view text(const char* name, std::string_view text, std::size_t max_size) = 0;
  virtual void reference(const char* name, void* pointer, TargetKey type) = 0;
  virtual void value(const char* name, const ErasedValue& value) = 0;
  /// Takes `list` for all `count` elements of the open list. Returns false if that list has others too.
  virtual bool whole_list(const ErasedValue& list, std::size_t count) = 0;
  /// Does the same, but may also return false because this engine must see each member.
  virtual bool flat_rows(const FlatRows& /*rows*/) { return false; }

  virtual bool begin_object(const char* name) = 0;
  /// Says where the open object lies.
  virtual void target(const void* object, TargetKey type) = 0;
  /// Says where the next value lies.
  virtual void next_is_target(const void* /*object*/, TargetKey /*type*/) {}
  virtual std::size_t begin_list(const char* name, ListKind kind, std::size_t count) = 0;
  /// Unless it opens an object, it is followed by one value and no `end`.
  virtual std::size_t begin_choice(const char* name, std::size_t index, std::size_t count, const Names& names,
                                   bool opens_object) = 0;
  virtual bool optional(const char* name, bool is_present) = 0;
  virtual bool begin_unhashed() = 0;
  virtual void end() = 0;
  /// Passes over one saved value.
  virtual void skip(const char* /*name*/) {}

  // These are for a keyed collection that is visited by rising id.
  /// Comes before an entity's id. Returns its saved place in the order when loading.
  virtual std::uint32_t entity_order(std::uint32_t order = 0, std::uint64_t rank = 0) = 0;
  /// Goes back to the first saved entity.
  virtual void restart() {}

  /// Makes the visit fail. When loading, the message gets the path of the last field.
  virtual void fail(std::string_view problem) = 0;

  /// Whether the game's memory is being written.
  bool is_loading = false;
  /// False if values are not looked at, so that there is no need to work them out.
  bool reads_values = true;
  /// Whether the addresses of numbers are noted, for a debugger.
  bool notes_addresses = false;

 protected:
  ~VisitEngine() = default;
};

/// Numbers side by side, as an object for an ErasedValue.
struct NumberSpan {
  Tag tag;
  void* first;
  std::size_t count;
};
/// These walk a NumberSpan as a `std::array` does, and as the elements of a `std::vector`.
extern const ValueFunctions number_array_functions;
extern const ValueFunctions number_list_functions;

}  // namespace steplog::detail
