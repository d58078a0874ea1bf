#pragma once

#include "steplog/detail/archive/hasher.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {

/// The archive that makes a Value: every bit of every field, beside their names and types.
/// One can be used again and again, and then allocates nothing.
class Encoder : public Saver<Encoder> {
 public:
  static constexpr bool rows_only = false;

  enum class Fields { all, hashed };

  /// Throws `Errc::limit` if `item` nests deeper than `max_nesting`.
  template <class T>
  void encode(const T& item, Value& into, Fields fields = Fields::all) {
    aliases_.reset();
    do {
      begin(into, fields);
      value(item);
    } while (!finish(into));
  }

  /// From now on, lists where each number that is encoded lies in memory.
  void note_addresses(std::vector<const void*>& into) { addresses_ = &into; }

  /// For a value that has no C++ type: `walk` calls the functions below itself.
  template <class Walk>
  void build(Value& into, const Walk& walk) {
    aliases_.reset();
    begin(into, Fields::all);
    walk();
    finish(into);
  }

  void on_token(Tag tag) { shape_.put(tag); }
  void on_name(const char* name) {
    if (items_open_) close_items();
    put_label(Tag::name, name);
  }
  void on_version(Tag tag, std::uint32_t (*version)()) {
    if (items_open_ && tag == Tag::version) close_items();
    on_token(tag);
    shape_.put(version());
  }
  template <class Walk>
  void on_unhashed(const Walk& walk) {
    if (items_open_) close_items();
    ++unhashed_members_;
    if (fields_ == Fields::hashed) return;
    begin_unhashed();
    walk();
    --unhashed_depth_;
  }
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
  Deferments& deferments() { return unhashed_depth_ == 0 ? deferments_ : unhashed_deferments_; }
  void serializeDeferments();
  template <class Walk>
  void on_unnamed(const Walk& walk) {
    items_open_ ? on_element(walk) : walk();
  }
  template <class Walk>
  void on_structure(const Walk& walk) {
    const std::size_t data_before = data_.size();
    const bool outer_items_open = std::exchange(items_open_, false);
    descend(Tag::structure);
    walk();
    if (items_open_) close_items();
    items_open_ = outer_items_open;
    // Every node has a byte of data, so that a small file cannot describe an endless tree.
    if (data_.size() == data_before) data_.put(std::uint8_t{0});
    on_token(Tag::end);
    --depth_;
  }

  template <class T>
  void on_number(const T& number) {
    on_token(tag_of<T>());
    std::memcpy(data_.extend(sizeof number), &number, sizeof number);
    if (addresses_ != nullptr) note_address(&number);
  }
  template <class T, class Minimal>
  void on_minimal(const T& original, const Minimal& minimal) {
    value(minimal);
    if (Number<Minimal> && sizeof(T) == sizeof(Minimal) && addresses_ != nullptr)
      addresses_->back() = std::addressof(original);
  }
  void on_text(std::string_view text) {
    on_token(Tag::text);
    data_.put_text(text);
  }
  template <class T>
  void on_array(const T* numbers, std::size_t count) {
    on_token(Tag::array);
    shape_.put(static_cast<std::uint32_t>(count));
    on_token(tag_of<T>());
    data_.append(bytes_at(numbers, count * sizeof(T)));
    for (std::size_t i = 0; addresses_ != nullptr && i < count; ++i) note_address(numbers + i);
  }
  /// A container with Cereal code of its own: its unnamed members from here on become a list.
  void on_size_tag(std::uint64_t size);

  template <class Walk>
  void on_sequence(Tag tag, Length /*length*/, std::size_t /*count*/, const Walk& walk) {
    begin_list(tag);
    walk();
    end_list();
  }
  template <class Walk>
  void on_element(const Walk& walk) {
    const std::size_t shape_before = shape_.size();
    const std::size_t data_before = data_.size();
    walk();
    end_element(shape_before, data_before);
  }
  template <class T>
  void on_rows(const T* rows, std::size_t count, Length /*length*/) {
    begin_list(Tag::list);
    for (std::size_t i = 0; i < count; ++i) {
      on_element([&] { value(rows[i]); });
      if constexpr (MayBeRow<T>) {
        if (i == 0 && count > 1 && addresses_ == nullptr && other_rows(rows, count)) break;
      }
    }
    end_list();
  }

  /// One that is encoded already.
  void on_value(const Value& value) {
    shape_.append(value.shape);
    data_.append(value.data);
  }
  void on_null() {
    on_token(Tag::null);
    data_.put(std::uint8_t{0});
  }
  void on_present() {}
  void on_same_as(std::uint32_t number) {
    on_token(Tag::same_as);
    data_.put(number);
  }
  template <class Walk>
  void on_derived(std::string_view name, const Walk& walk) {
    begin_choice(name);
    walk();
    --depth_;
  }
  template <class Walk>
  void on_alternative(std::uint32_t index, const Walk& walk) {
    on_derived(std::to_string(index), walk);
  }
  template <class Walk>
  void on_shared(const Walk& walk) {
    walk();
  }
  static bool walks_unordered() { return true; }

  std::optional<std::uint32_t> meet_shared(std::shared_ptr<const void> object, const std::type_info& type);
  std::optional<std::uint32_t> find_shared(const void* object, const std::type_info& type) {
    return shared_objects_.find(object, type);
  }

  VirtualBases virtual_bases;
  TypeRemarks remarks;

 private:
  struct OpenList {
    std::size_t size_at;
    std::size_t first_form;
    std::size_t run_at = 0;
    std::size_t run_form = 0;
    std::uint32_t run_length = 0;
    std::uint32_t size = 0;
  };
  struct FormBytes {
    std::size_t at;
    std::size_t size;
  };

  void begin(Value& into, Fields fields);
  /// Returns false if the value must be walked once more, now that its aliases are known.
  bool finish(Value& into);
  void begin_unhashed();
  void put_deferments(const char* name, Deferments& deferments);
  void put_last_deferments();
  void begin_list(Tag tag);
  void end_element(std::size_t shape_before, std::size_t data_before);
  void end_run();
  void end_list();
  void close_items();
  void note_address(const void* number);
  void begin_choice(std::string_view label);
  [[noreturn]] static void throw_too_deep();

  void descend(Tag tag) {
    if (++depth_ > max_nesting) throw_too_deep();
    on_token(tag);
  }
  void put_label(Tag tag, std::string_view label) {
    const std::size_t size = std::min<std::size_t>(label.size(), 0xffff);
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
    const std::size_t others = count - 1;
    if (layout.packed) {
      data_.append(bytes_at(rows + 1, others * sizeof(T)));
    } else {
      write_rows<false>(rows + 1, others, data_.extend(others * layout.bytes));
    }
    lists_.back().run_length += static_cast<std::uint32_t>(others);
    return true;
  }

  Buffer shape_;
  Buffer data_;
  Fields fields_ = Fields::all;
  bool items_open_ = false;
  std::size_t depth_ = 0;
  std::vector<OpenList> lists_;
  std::vector<FormBytes> forms_;
  std::vector<const void*>* addresses_ = nullptr;
  Deferments deferments_;
  Deferments unhashed_deferments_;

  // An object that an unhashed field points to first is saved again where a hashed field points to it. So the
  // hashed part of a saved state is the same as if there were no unhashed part. The aliases tell a loader
  // which two are one.
  SharedObjects shared_objects_;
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
