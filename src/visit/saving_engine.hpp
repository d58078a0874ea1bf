#pragma once

#include "base/text.hpp"
#include "visit/engine_base.hpp"
#include "visit/flat_rows.hpp"

namespace steplog::detail {

/// Turns the calls of a visit into the events that a Saver would give the archive.
template <class Archive>
class SavingEngine final : public GuardedEngine {
 public:
  /// `visit` gives the members of the open object if `is_in_object` is true, and otherwise one value.
  static void run(Archive& ar, bool is_in_object, void* object,
                  void (*visit)(void* object, Visitor& visitor)) {
    if constexpr (is_hasher) ar.stream().check_stack(STEPLOG_FRAME_ADDRESS());
    SavingEngine engine(ar, is_in_object);
    engine.GuardedEngine::run(object, visit);
    const Frame& top = *engine.top_;
    if (&top != engine.frames_ || (top.open == Open::root_value && top.done != 1)) throw_unbalanced();
    if constexpr (is_hasher) ar.take_back(engine.ar_);
  }

  // A visit is mostly made of the next three calls. So each begins with its usual case, which calls nothing.
  STEPLOG_FLATTEN void number(const char* name, Tag tag, void* number) override {
    if (!is_in_object_ || name == nullptr || !try_named_number(name, tag, number)) [[unlikely]]
      enumeration(name, tag, number, no_names);
  }

  STEPLOG_FLATTEN bool begin_object(const char* name) override {
    if constexpr (is_hasher) {
      if (shortcut == own_shortcut && top_ + 1 != end_of_frames_ &&
          (is_in_object_ ? name != nullptr && ar_.try_name(name) : try_next_element(*top_))) [[likely]] {
        is_in_object_ = true;
        (++top_)->open = Open::object;
        top_->structure = ar_.begin_structure();
        return true;
      }
    }
    return begin_any_object(name);
  }

  STEPLOG_FLATTEN void end() override {
    if constexpr (is_hasher) {
      if (shortcut == own_shortcut && top_->open == Open::object &&
          (top_[-1].open <= Open::object || top_[-1].is_plain_list())) [[likely]] {
        ar_.end_plain_structure(top_->structure);
        is_in_object_ = (--top_)->open <= Open::object;
        if (!is_in_object_) ++top_->done;
        return;
      }
    }
    end_anything();
  }

  STEPLOG_NOINLINE STEPLOG_FLATTEN void enumeration(const char* name, Tag tag, void* number,
                                                    const Names& names) override {
    guarded([&] {
      begin_value(name);
      if constexpr (is_locator) {
        if (is_key()) as_number(tag, number, [&]<class T>(T* /*typed*/) { name_key(load_bytes<T>(number)); });
      } else if (names.labels != nullptr || !names.list.empty()) {
        ar_.on_token(Tag::enumeration);
        if constexpr (is_encoder) label(names);
      }
      save_number(ar_, tag, number);
      end_value();
    });
  }

  STEPLOG_FLATTEN std::string_view text(const char* name, std::string_view text,
                                        std::size_t /*max_size*/) override {
    guarded([&] {
      begin_value(name);
      if (is_locator && is_key()) name_key(text);
      ar_.on_text(text);
      end_value();
    });
    return text;
  }

  void reference(const char* name, void* pointer, TargetKey type) override {
    guarded([&] {
      begin_value(name);
      ar_.on_reference(pointer, type);
      end_value();
    });
  }

  void value(const char* name, const ErasedValue& value) override {
    guarded([&] {
      begin_value(name);
      ar_.value(value);
      end_value();
    });
  }

  bool whole_list(const ErasedValue& list, std::size_t count) override {
    if (!top_->awaits_all(count) || top_->kind == ListKind::fixed_list) return false;
    top_->open = Open::whole_list;
    guarded([&] { ar_.value(list); });
    return true;
  }

  bool flat_rows(const FlatRows& rows) override {
    bool is_taken = false;
    if (top_->awaits_all(rows.count))
      guarded([&] { is_taken = save_flat_rows(ar_, rows, top_->kind != ListKind::fixed_list); });
    if (is_taken) top_->open = Open::whole_list;
    return is_taken;
  }

  STEPLOG_NOINLINE STEPLOG_FLATTEN bool begin_any_object(const char* name) {
    return guarded([&] {
      begin_value(name);
      push(Open::object).structure = ar_.begin_structure();
    });
  }

  void target([[maybe_unused]] const void* object, [[maybe_unused]] TargetKey type) override {
    if constexpr (is_locator) guarded([&] { ar_.on_open_target(object, type); });
  }

  void next_is_target(const void* object, TargetKey type) override { next_target_ = {object, type}; }

  // The archive hears of a list only with its first element, since `whole_list` may come instead.
  STEPLOG_FLATTEN std::size_t begin_list(const char* name, ListKind kind, std::size_t count) override {
    guarded([&] {
      begin_value(name);
      if (kind == ListKind::follows_ids) ar_.on_mark(Mark::follows_ids);
      Frame& frame = push(Open::list);
      frame.kind = kind;
      frame.count = count;
      frame.done = 0;
      frame.has_key = frame.has_order = false;
    });
    return SkippingEngine::unchanged(count);
  }

  std::size_t begin_choice(const char* name, std::size_t index, std::size_t count, const Names& names,
                           bool opens_object) override {
    guarded([&] {
      if (index >= count) throw_misuse(cat("gave case ", index, " of a choice that has ", count));
      begin_value(name);
      const char* label = names.list.empty() ? nullptr : names.list[index];
      const auto choice =
          ar_.begin_alternative(static_cast<std::uint32_t>(index), label != nullptr ? label : "");
      push(Open::choice).choice = choice;
      if (opens_object) push(Open::object).structure = ar_.begin_structure();
    });
    return index;
  }

  STEPLOG_FLATTEN bool optional(const char* name, bool is_present) override {
    guarded([&] {
      begin_value(name);
      if (is_present) {
        ar_.on_present();
        push(Open::present);
      } else {
        ar_.on_null();
        end_value();
      }
    });
    return is_present;
  }

  bool begin_unhashed() override {
    bool is_wanted = is_locator;
    if constexpr (is_encoder) is_wanted = ar_.takes_unhashed();
    return guarded([&] {
             if (!is_in_object_ && top_->open != Open::unhashed)
               throw_misuse("may leave only members of an object out of the hash");
             is_wanted ? void(push(Open::unhashed)) : skipper().skip_until_end(*this);
           }) &&
           is_wanted;
  }

  STEPLOG_NOINLINE STEPLOG_FLATTEN void end_anything() {
    guarded([&] {
      Frame& frame = *top_;
      const Open open = frame.open;
      if (open == Open::object) {
        ar_.end_structure(frame.structure);
      } else if (open == Open::list) {
        end_list(frame);
      } else if (open != Open::whole_list && open != Open::unhashed) {
        throw_unbalanced();
      }
      pop();
      if (open != Open::unhashed) end_value();
    });
  }

  std::uint32_t entity_order(std::uint32_t order, std::uint64_t rank) override {
    top_->has_order = true;
    top_->order = order;
    top_->rank = rank;
    return order;
  }

  void fail(std::string_view problem) override {
    guarded([&] { throw Error(Errc::misuse, std::string(problem)); });
  }

 private:
  static constexpr bool is_encoder = std::is_same_v<Archive, Encoder>;
  static constexpr bool is_hasher = std::is_base_of_v<HashingSaver<Archive>, Archive>;
  static constexpr Shortcut own_shortcut =
      std::is_same_v<Archive, Hasher> ? Shortcut::hasher : Shortcut::field_hasher;
  static constexpr Names no_names{};
  static constexpr bool is_locator = std::is_same_v<Archive, Locator>;

  // `choice` and `present` close by themselves after one value.
  enum class Open { root_object, object, root_value, unhashed, list, whole_list, choice, present };

  // Only the members that its sort of frame uses are set.
  struct Frame {
    Open open;
    ListKind kind;
    // In a map, whether the key has been given and the value has not.
    bool has_key;
    // Whether `entity_order` has given the next two.
    bool has_order;
    std::uint32_t order;
    std::uint64_t rank;
    std::size_t count;
    std::size_t done;
    decltype(std::declval<Archive&>().begin_structure()) structure;
    decltype(std::declval<Archive&>().begin_list(Tag::list)) list;
    decltype(std::declval<Archive&>().begin_map_key()) entry;
    decltype(std::declval<Archive&>().begin_derived("")) choice;

    [[nodiscard]] bool is_map() const { return kind == ListKind::map || kind == ListKind::keyed; }
    [[nodiscard]] bool is_plain_list() const { return open == Open::list && !is_map(); }
    [[nodiscard]] bool awaits_all(std::size_t all) const {
      return is_plain_list() && done == 0 && count == all;
    }
  };

  static decltype(auto) own_archive(Archive& ar) {
    if constexpr (is_hasher) {
      return ar.copy();
    } else {
      return (ar);
    }
  }

  SavingEngine(Archive& ar, bool is_in_object) : ar_(own_archive(ar)), is_in_object_(is_in_object) {
    reads_values = !is_locator;
    if constexpr (is_encoder) notes_addresses = ar.notes_addresses();
    // After a size tag, the next name must close the list of items, which no short path does.
    if constexpr (is_hasher) shortcut = ar.has_open_items() ? Shortcut::none : own_shortcut;
    top_->open = is_in_object ? Open::root_object : Open::root_value;
    top_->done = 0;
  }

  bool try_named_number([[maybe_unused]] const char* name, [[maybe_unused]] Tag tag,
                        [[maybe_unused]] const void* number) {
    if constexpr (is_hasher) {
      if (shortcut != own_shortcut) return false;
      // Tests of bits keep the compiler from making a table of jumps, which is slower.
      const auto is_among = [tag](auto... tags) {
        return (((1U << static_cast<unsigned>(tags)) | ...) >> static_cast<unsigned>(tag) & 1U) != 0;
      };
      if (is_among(Tag::f32, Tag::i32, Tag::u32)) [[likely]] {
        // One path for all three takes no branch that the CPU would have to foresee.
        const auto bits = load_bytes<std::uint32_t>(number);
        const bool is_nan = (bits << 1U & (0 - static_cast<std::uint32_t>(tag == Tag::f32))) > 0xff000000U;
        return ar_.try_named_number(name, is_nan ? canonical_nan32 : bits);
      }
      if (is_among(Tag::boolean, Tag::character, Tag::u8, Tag::i8))
        return ar_.try_named_number(name, load_bytes<std::uint8_t>(number));
      if (is_among(Tag::i16, Tag::u16)) return ar_.try_named_number(name, load_bytes<std::uint16_t>(number));
      if (is_among(Tag::i64, Tag::u64)) return ar_.try_named_number(name, load_bytes<std::uint64_t>(number));
      if (tag == Tag::f64) return ar_.try_named_number(name, fold_nan(load_bytes<std::uint64_t>(number)));
    }
    // A Locator reads no numbers, and counts only the members that have no name.
    return is_locator;
  }

  bool try_next_element(Frame& frame) {
    return frame.is_plain_list() && frame.done != 0 && ar_.try_element(frame.list, frame.count == uncounted);
  }

  Frame& push(Open open) {
    if (top_ + 1 == end_of_frames_) add_frames();
    is_in_object_ = open == Open::object;
    (++top_)->open = open;
    return *top_;
  }
  STEPLOG_NOINLINE void add_frames() {
    if (!more_frames_.empty()) throw_nests_too_deeply();
    more_frames_.resize(2 * max_nesting);
    std::memcpy(static_cast<void*>(more_frames_.data()), first_frames_.data(), sizeof first_frames_);
    frames_ = more_frames_.data();
    top_ = frames_ + first_frames_.size() - 1;
    end_of_frames_ = frames_ + more_frames_.size();
  }
  void pop() { is_in_object_ = (--top_)->open <= Open::object; }
  [[nodiscard]] bool is_key() const { return top_->open == Open::list && top_->is_map() && !top_->has_key; }

  void begin_member(const char* name) {
    name != nullptr ? ar_.on_name(name) : ar_.on_unnamed([] {});
  }

  void begin_value(const char* name) {
    begin_member_or_element(name);
    if constexpr (is_locator) {
      if (next_target_.first != nullptr)
        ar_.on_target(std::exchange(next_target_.first, nullptr), next_target_.second);
    }
  }

  void begin_member_or_element(const char* name) {
    if (is_in_object_) return begin_member(name);
    Frame& frame = *top_;
    if (frame.open == Open::list) {
      begin_element(frame);
    } else if (frame.open == Open::unhashed) {
      ar_.begin_unhashed();
      begin_member(name);
    } else if (frame.open == Open::whole_list) {
      throw_misuse("gave more elements than it said that a list has");
    } else if (frame.open == Open::root_value && frame.done != 0) {
      throw_unbalanced();
    }
  }

  void end_value() {
    while (!is_in_object_) {
      Frame& frame = *top_;
      if (frame.open == Open::list) return end_element(frame);
      if (frame.open == Open::unhashed) return ar_.end_unhashed();
      if (frame.open == Open::root_value) return void(++frame.done);
      if (frame.open == Open::choice) ar_.end_choice(frame.choice);
      pop();
    }
  }

  void open_list(Frame& frame) {
    if (frame.count != uncounted && frame.kind != ListKind::fixed_list) ar_.on_count(frame.count);
    if (frame.count == uncounted) ar_.on_framing(Framing::terminated);
    if (frame.kind == ListKind::keyed) ar_.on_mark(Mark::keyed);
    frame.list = ar_.begin_list(frame.is_map() ? Tag::map : Tag::list);
    if (frame.kind == ListKind::keyed) ar_.begin_keyed();
  }

  void begin_element(Frame& frame) {
    if (frame.has_key) return;
    if (frame.done == 0) open_list(frame);
    if (is_hasher && frame.count == uncounted) ar_.on_hashed_byte(1);
    ar_.begin_element(frame.list);
    if (frame.is_map()) frame.entry = ar_.begin_map_key();
    if (frame.kind != ListKind::keyed) return;
    if (!frame.has_order) frame.rank = frame.done;
    frame.structure = ar_.begin_structure();
    ar_.on_name("id");
  }

  void end_element(Frame& frame) {
    if (frame.is_map() && !std::exchange(frame.has_key, !frame.has_key)) return end_key(frame);
    if (frame.is_map()) ar_.end_map_entry(frame.entry);
    ar_.end_element(frame.list);
    ++frame.done;
  }

  STEPLOG_NOINLINE void end_key(Frame& frame) {
    if (frame.kind == ListKind::keyed) {
      ar_.on_name("order");
      ar_.on_number(std::exchange(frame.has_order, false) ? frame.order
                                                          : static_cast<std::uint32_t>(frame.done));
      ar_.end_structure(frame.structure);
      ar_.begin_entity(frame.rank);
    }
    if (name_entry_) std::exchange(name_entry_, {})();
    ar_.begin_map_value(frame.entry);
  }

  void end_list(Frame& frame) {
    if (frame.has_key) throw_misuse("gave a key with no value");
    if (frame.count != uncounted && frame.count != frame.done) throw_wrong_count(frame);
    if (frame.done == 0) open_list(frame);
    if (is_hasher && frame.count == uncounted) ar_.on_hashed_byte(0);
    if (frame.kind == ListKind::keyed) ar_.end_keyed();
    ar_.end_list(frame.list, frame.done);
  }

  [[noreturn]] STEPLOG_NOINLINE static void throw_wrong_count(const Frame& frame) {
    throw_misuse(cat("said that a list has ", counted(frame.count, "element"), ", and gave ", frame.done));
  }

  // A Locator names an entry by its key, once that key has ended.
  template <class Key>
  STEPLOG_NOINLINE void name_key([[maybe_unused]] const Key& key) {
    if constexpr (is_locator && !std::is_floating_point_v<Key>) {
      if (!top_->has_order) top_->rank = rank_of(key);
      if (!ar_.spells_paths()) return;
      using Copy = std::conditional_t<std::is_integral_v<Key>, Key, std::string>;
      name_entry_ = [this, copy = Copy(key)] { ar_.on_key(copy, top_->kind == ListKind::keyed ? "#" : ""); };
    }
  }

  STEPLOG_NOINLINE void label(const Names& names) {
    if (!ar_.takes_labels()) return;
    if (names.labels != nullptr) return ar_.on_labels(names.labels());
    ar_.on_labels(ar_.labels_of(names.list));
  }

  // An archive that hashes is a few words, and a copy saves each call one pointer to follow.
  std::conditional_t<is_hasher, Archive, Archive&> ar_;
  std::array<Frame, 12> first_frames_;
  std::vector<Frame> more_frames_;
  Frame* frames_ = first_frames_.data();
  Frame* top_ = frames_;
  Frame* end_of_frames_ = frames_ + first_frames_.size();
  bool is_in_object_;
  std::function<void()> name_entry_;
  std::pair<const void*, TargetKey> next_target_{};
};

}  // namespace steplog::detail
