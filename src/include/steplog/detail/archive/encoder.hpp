#pragma once

#include "steplog/detail/archive/hash/hasher.hpp"
#include "steplog/detail/base/limits.hpp"
#include "steplog/detail/reflect/erased_functions.hpp"

namespace steplog::detail {

/// The archive that makes a Value: every bit of every field, beside their names and types.
/// One can be used again and again, and then allocates nothing.
class Encoder : public Saver<Encoder> {
 public:
  using Fields = detail::Fields;

  /// Throws `Errc::limit` if `item` nests deeper than `max_nesting`. Only a value with a `root` may hold
  /// pointers, and only that gets labels.
  template <class T>
  void encode(const T& item, Value& into, Fields fields = Fields::all, const Root& root = {}) {
    aliases_.reset();
    do {
      begin(into, fields, root);
      value(item);
    } while (!finish(into));
  }

  /// From now on, lists where each number that is encoded lies in memory.
  void note_addresses(std::vector<const void*>& into) { addresses_ = &into; }

  /// From now on, makes framed values. Labels would change the shape on most steps, so they can be left out.
  void note_framing(bool with_labels) {
    notes_framing_ = true;
    may_take_labels_ = with_labels;
  }
  [[nodiscard]] bool notes_framing() const { return notes_framing_; }

  /// For a value that has no C++ type: `walk` calls the functions below itself.
  template <class Walk>
  void build(Value& into, const Walk& walk) {
    aliases_.reset();
    begin(into, Fields::all, {});
    walk();
    finish(into);
  }

  WalkMemory& memory() { return memory_; }

  void on_token(Tag tag) { shape_.put(tag); }
  void on_mark(Mark mark) { put_mark(shape_, mark); }
  void on_framing(Framing framing) {
    if (notes_framing_) on_mark(Mark{framing_mark + static_cast<std::uint8_t>(framing)});
  }
  void on_hashed_byte(std::uint8_t byte) {
    if (notes_framing_) on_mark(Mark{hashed_byte_mark + byte});
  }
  void on_count(std::size_t /*count*/) { on_framing(Framing::counted); }
  void on_present() { on_hashed_byte(1); }
  template <class Walk>
  void on_shared(const Walk& walk) {
    on_framing(Framing::shared);
    walk();
  }
  template <class Enum>
  void on_enum() {
    if (takes_labels_) on_labels(enum_labels<Enum>());
  }
  [[nodiscard]] bool takes_labels() const { return takes_labels_; }
  /// Returns the labels for these names of the values from 0 up, which last until the value is finished.
  const EnumLabels& labels_of(std::span<const char* const> names);
  void on_labels(const EnumLabels& labels);
  void on_reference(const void* pointer, TargetKey type);
  void on_name(const char* name) {
    if (items_open_) close_items();
    put_named_token(Tag::name, name);
  }
  void on_version(Tag tag, std::uint32_t (*version)()) {
    if (items_open_ && tag == Tag::version) close_items();
    on_token(tag);
    shape_.put(version());
  }
  template <class Walk>
  void on_unhashed(const Walk& walk) {
    if (!begin_unhashed()) return;
    walk();
    end_unhashed();
  }
  bool begin_unhashed();
  void end_unhashed() { --unhashed_depth_; }
  template <class T, class Walk>
  void on_members(const T& /*item*/, const Walk& walk) {
    const std::size_t before = data_.size() + unhashed_members_;
    walk();
    constexpr bool has_members =
        !std::is_empty_v<T> && !(std::is_polymorphic_v<T> && sizeof(T) == sizeof(void*));
    if (!has_members || has_given_fields<T>.load(std::memory_order_relaxed)) return;
    if (data_.size() + unhashed_members_ != before) {
      has_given_fields<T> = true;
    } else if (unhashed_depth_ == 0) {
      remarks.add(Remark::no_fields, typeid(T), &has_given_fields<T>);
    }
  }
  void on_remark(Remark remark, const std::type_info& type) {
    if (unhashed_depth_ == 0) remarks.add(remark, type);
  }
  Deferments& deferments() { return unhashed_depth_ == 0 ? memory_.deferments : unhashed_deferments_; }
  void serializeDeferments();
  template <class Walk>
  void on_unnamed(const Walk& walk) {
    items_open_ ? on_element(walk) : walk();
  }

  struct Structure {
    std::size_t data_before;
    bool outer_items_open;
  };
  Structure begin_structure() {
    descend(Tag::structure);
    return {data_.size(), std::exchange(items_open_, false)};
  }
  void end_structure(const Structure& structure);

  template <class T>
  void on_number(const T& number) {
    on_token(tag_of<T>());
    std::memcpy(data_.extend(sizeof number), &number, sizeof number);
    if (addresses_ != nullptr) note_address(&number);
  }
  template <class T, class Minimal>
  void on_minimal(const T& original, const Minimal& minimal) {
    value(minimal);
    if (Number<Minimal> && sizeof(T) == sizeof(Minimal)) correct_address(std::addressof(original));
  }
  void on_text(std::string_view text) {
    on_token(Tag::text);
    data_.put_text(text);
  }
  template <class T>
  void on_array(const T* numbers, std::size_t count) {
    on_number_array(tag_of<T>(), numbers, count);
  }
  void on_number_array(Tag tag, const void* numbers, std::size_t count);
  void on_number_list(Tag tag, const void* numbers, std::size_t count);
  void on_size_tag(std::uint64_t size);

  /// Where the element that is being written begins.
  struct List {
    std::size_t shape_before = 0;
    std::size_t data_before = 0;
  };
  List begin_list(Tag tag);
  void begin_element(List& list) const { list = {shape_.size(), data_.size()}; }
  void end_element(const List& element);
  void end_list(const List& /*list*/, std::size_t /*count*/) { end_list(); }
  void end_list();
  template <class Walk>
  void on_element(const Walk& walk) {
    const List list{shape_.size(), data_.size()};
    walk();
    end_element(list);
  }
  Structure begin_map_key();
  void begin_map_value(const Structure& entry);
  void end_map_entry(const Structure& entry) { end_structure(entry); }

  template <class T>
  void on_rows(const T* rows, std::size_t count) {
    List list = begin_list(Tag::list);
    for (std::size_t i = 0; i < count; ++i) {
      element(list, rows[i]);
      if constexpr (PlainNumber<T>) {
        repeat_number(rows + 1, count - 1, sizeof(T));
        break;
      } else if constexpr (MayBeRow<T>) {
        if (i == 0 && count > 1 && addresses_ == nullptr && other_rows(rows, count)) break;
      }
    }
    end_list();
  }
  /// Makes room for `count` more elements that have the shape of the last, and returns where their data goes.
  std::uint8_t* repeat_element(std::size_t count, std::size_t bytes_each);
  [[nodiscard]] bool notes_addresses() const { return addresses_ != nullptr; }
  [[nodiscard]] bool takes_unhashed() const { return fields_ == Fields::all; }
  /// Says that the last number is a copy of the one at `address`.
  void correct_address(const void* address) {
    if (addresses_ != nullptr) addresses_->back() = address;
  }

  /// A member that is encoded already.
  void on_encoded_member(const char* name, const Value& value);
  /// Any node that is encoded already, without its name.
  void on_encoded(ByteSpan tokens, ByteSpan data) {
    shape_.append(tokens);
    data_.append(data);
  }
  void on_null() {
    on_token(Tag::null);
    data_.put(std::uint8_t{0});
  }
  void on_same_as(std::uint32_t number) {
    on_token(Tag::same_as);
    data_.put(number);
  }
  Nothing begin_choice(std::string_view label);
  Nothing begin_derived(const char* name) {
    on_framing(Framing::derived);
    return begin_choice(name);
  }
  Nothing begin_alternative(std::uint32_t index, std::string_view label);
  void end_choice(const Nothing& /*choice*/) { --depth_; }

  std::optional<std::uint32_t> meet_shared(std::shared_ptr<const void> object, const std::type_info& type);

  TypeRemarks remarks;

 private:
  struct ListInProgress {
    std::size_t size_at;
    std::size_t first_form;
    std::size_t run_at = 0;
    std::size_t run_form = 0;
    std::uint32_t run_length = 0;
    std::uint32_t size = 0;
    /// Tells its entries in `later_forms_` from those of other lists.
    std::uint64_t serial = 0;
  };
  struct FormBytes {
    std::size_t at;
    std::size_t size;
  };

  void begin(Value& into, Fields fields, const Root& root);
  /// Returns false if the value must be walked once more, now that its aliases are known.
  bool finish(Value& into);
  void put_deferments(const char* name, Deferments& deferments);
  void put_last_deferments();
  void repeat_number(const void* numbers, std::size_t count, std::size_t width);
  std::size_t find_form(ByteSpan shape);
  [[nodiscard]] bool is_form(std::size_t form, ByteSpan shape) const;
  void end_run();
  void close_items();
  void note_address(const void* number);

  void descend(Tag tag) {
    if (++depth_ > max_nesting) throw_nests_too_deeply();
    on_token(tag);
  }
  void put_named_token(Tag tag, std::string_view label) {
    const std::size_t size = (std::min)(label.size(), max_field_name_bytes);
    std::uint8_t* to = shape_.extend(3 + size);
    store_bytes(to, tag);
    store_bytes(to + 1, static_cast<std::uint16_t>(size));
    std::memcpy(to + 3, label.data(), size);
  }

  // The first row has given the shape. If the others have the same, only their data is needed.
  template <class T>
  bool other_rows(const T* rows, std::size_t count) {
    const RowLayout layout = inspect_rows(rows, count);
    if (!layout.flat || layout.has_framing || (layout.has_unhashed && fields_ == Fields::all)) return false;
    std::uint8_t* others = repeat_element(count - 1, layout.bytes);
    if (layout.packed) {
      std::memcpy(others, static_cast<const void*>(rows + 1), (count - 1) * sizeof(T));
    } else {
      write_rows<false>(rows + 1, count - 1, others);
    }
    return true;
  }

  Buffer shape_;
  Buffer data_;
  Fields fields_ = Fields::all;
  bool items_open_ = false;
  std::size_t depth_ = 0;
  std::vector<ListInProgress> lists_;
  std::vector<FormBytes> forms_;
  /// The forms of lists that have too many to search, by a hash of their tokens.
  std::unordered_map<std::uint64_t, std::size_t> later_forms_;
  std::uint64_t lists_begun_ = 0;
  std::vector<const void*>* addresses_ = nullptr;
  bool notes_framing_ = false;
  bool may_take_labels_ = true;
  bool takes_labels_ = false;
  /// The labels that go before the value, and the enums that are among them.
  Buffer labels_;
  std::vector<Mark> labelled_enums_;
  /// Objects of two types may have one identity, so the pointers to each type have labels of their own.
  std::vector<TargetKey> target_types_;
  std::map<std::pair<const void*, std::size_t>, EnumLabels> labels_by_names_;
  WalkMemory memory_;
  Deferments unhashed_deferments_;

  // An object that an unhashed field points to first is saved again where a hashed field points to it. So the
  // hashed part of a saved state is the same as if there were no unhashed part. The aliases tell a loader
  // which two are one.
  SharedObjects unhashed_objects_;
  std::size_t unhashed_depth_ = 0;
  /// Unhashed members are numbered as they are met. The aliases are saved before the one that has the first
  /// object.
  std::size_t unhashed_members_ = 0;
  std::size_t outermost_unhashed_member_ = 0;
  std::size_t member_with_first_object_ = 0;
  /// Each alias is the number of a hashed object, and then that of the unhashed one.
  std::optional<std::vector<std::uint32_t>> found_aliases_;
  /// On a second walk, those that the first has found.
  std::optional<std::vector<std::uint32_t>> aliases_;
};

template <class T>
Value encode(const T& item) {
  Value encoded;
  Encoder().encode(item, encoded);
  return encoded;
}

}  // namespace steplog::detail
