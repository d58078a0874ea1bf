#pragma once

#include <limits>
#include <map>

#include "steplog/detail/value/field.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

/// How closely a value must fit the type that it is loaded into.
enum class Fit {
  exact,        ///< The same fields by name.
  by_position,  ///< The same fields in order, whatever they are called now.
  recorded,     ///< A new field keeps its default; a field that is gone must have been zero.
  script,       ///< A field left out keeps its default; an unknown field is an error.
  tolerant,     ///< A new field keeps its default, and a field that is gone is passed over.
  flat,         ///< The same fields in order, however they are nested, as in Cereal's binary archive.
};

/// What sort of field the game's type asks for. To Cereal's binary archive, a container is only a size and
/// its items, and a structure is only its members. So a type may be saved in one form and loaded in another.
enum class Wanted { anything, number, list, numbers, structure };

/// Hands out the fields of an untrusted value to the code that loads it, converting and checking them.
/// This is the half of Loader that does not depend on the game's types.
class FieldSource {
 public:
  /// `budget_bytes` bounds the memory that containers and pointers may take.
  void begin(const Field& root, Fit fit, std::uint64_t budget_bytes);
  [[nodiscard]] Fit fit() const { return fit_; }
  /// Whether the value keeps the members that `cereal::defer` put off in lists. Release 1 kept each in its
  /// place.
  [[nodiscard]] bool has_deferments();
  /// For the number of each hashed object that was saved a second time, the number of its unhashed copy. This
  /// is empty for as long as all objects are numbered together.
  [[nodiscard]] const std::optional<std::map<std::uint64_t, std::uint64_t>>& aliases() const {
    return aliases_;
  }

  /// Throws an Error that gives the path of `field`.
  [[noreturn]] void fail(const Field& field, std::string_view problem) const;
  [[noreturn]] void fail_not_loadable(const Field& field, const std::type_info& type) const;
  void charge(const Field& field, std::uint64_t count, std::size_t bytes_each);

  void enter(const Field& structure);
  void leave();
  /// The structure that was entered last, or the root if there is none.
  [[nodiscard]] Field open_structure() const { return frames_.empty() ? root_ : frames_.back().structure; }
  /// The next member called `name`, or the next unnamed one for null. Nothing if it keeps its default.
  std::optional<Field> take(const char* name, Wanted wanted = Wanted::anything);
  /// Takes the member called `name`, if there is one, whatever the fit.
  std::optional<Field> take_if_there(const char* name);
  /// The size of a container that has Cereal code of its own; `take` then goes through its items.
  std::uint64_t take_size();
  std::uint32_t take_version(std::uint32_t current);
  [[nodiscard]] std::uint32_t minimal_version(const Field& field, std::uint32_t current) const;

  template <Number T>
  [[nodiscard]] T number(const Field& field) const {
    if constexpr (std::is_same_v<T, bool>) {
      return unsigned_number(field, 1) == 1;
    } else {
      if (field.tag() == tag_of<T>()) return load_bytes<T>(field.data());
      if constexpr (std::is_same_v<T, char>) {
        return static_cast<char>(signed_number(field, -128, 255));
      } else if constexpr (std::is_signed_v<T> && std::is_integral_v<T>) {
        return static_cast<T>(
            signed_number(field, (std::numeric_limits<T>::min)(), (std::numeric_limits<T>::max)()));
      } else {
        return static_cast<T>(unsigned_number(field, (std::numeric_limits<T>::max)()));
      }
    }
  }
  /// Floats never pass through a register here, where an x87 would change a signalling NaN.
  void load_float(const Field& field, Tag tag, void* into) const;
  /// Copies the bytes of `field` into binary data whose elements have the type `tag`, and says if it did.
  /// The field must have exactly `size` bytes, and be a text or a list of numbers of another width.
  /// If `tag` is bool, numbers of any width will do.
  bool load_bytes_of(const Field& field, Tag tag, void* into, std::size_t size) const;
  /// Copies `field` and returns true if it is exactly `count` numbers with this tag, other than bools.
  static bool copy_numbers(const Field& field, Tag tag, void* into, std::size_t count);
  /// For each entry of a keyed collection, its place in the order of iteration. It checks that each place
  /// comes once.
  [[nodiscard]] std::vector<std::uint32_t> keyed_order(const Field& field) const;
  [[nodiscard]] std::string text(const Field& field) const;
  [[nodiscard]] Children elements(const Field& field) const;
  [[nodiscard]] Children elements(const Field& field, std::size_t count) const;

  struct Choice {
    std::string label;
    Field held;
  };
  /// JSON spells a choice `{"type": ..., "value": ...}`, and a second pointer `{"same_as": n}`.
  [[nodiscard]] std::optional<Choice> choice(const Field& field) const;
  [[nodiscard]] std::optional<std::uint64_t> same_as(const Field& field) const;
  /// Which of `count` alternatives a variant holds.
  [[nodiscard]] std::pair<std::size_t, Field> alternative(const Field& field, std::size_t count) const;

 private:
  struct Member {
    Field field;
    bool taken;
  };
  struct Frame {
    Field structure;
    std::size_t first;
    std::size_t next;
    std::size_t unnamed = 0;
    std::size_t versions = 0;
    std::optional<Children> items;
    /// The list or the text that `take_size` gave the size of, as long as nothing in it is taken.
    std::optional<Field> whole;
    /// How many of the game's structures are being loaded from this one, because theirs were not saved as
    /// such.
    std::size_t spread = 0;
  };

  [[nodiscard]] std::uint64_t unsigned_number(const Field& field, std::uint64_t max) const;
  [[nodiscard]] std::int64_t signed_number(const Field& field, std::int64_t min, std::int64_t max) const;
  [[noreturn]] void fail_expected(const Field& field, std::string_view wanted) const;
  void close_items(Frame& frame) const;
  void add_members(const Field& structure, std::size_t at);
  void take_added_member(Member& member);
  Field take_item(Frame& frame, Wanted wanted);
  std::optional<Field> take_size_and_items(Frame& frame, Wanted wanted);
  bool regroup(Frame& frame, Wanted wanted);
  [[nodiscard]] std::size_t find(const Frame& frame, std::string_view name) const;
  [[nodiscard]] bool ignores_names() const { return fit_ == Fit::by_position || fit_ == Fit::flat; }

  Field root_;
  Fit fit_ = Fit::exact;
  std::uint64_t budget_bytes_ = 0;
  std::vector<Member> members_;
  std::vector<Frame> frames_;
  std::optional<bool> has_deferments_;
  std::optional<std::map<std::uint64_t, std::uint64_t>> aliases_;
};

}  // namespace steplog::detail
