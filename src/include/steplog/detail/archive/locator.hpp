#pragma once

#include "steplog/detail/archive/hash/hasher.hpp"

namespace steplog::detail {

/// The archive that finds the objects which pointers may point to, and tells Targets of them. It reads no
/// numbers. After a state was loaded, it also sets the pointers.
class Locator : public Saver<Locator> {
 public:
  Locator(Targets::Table& table, bool with_paths);

  /// Walks the members that are still put off.
  void finish();

  WalkMemory& memory() { return memory_; }
  Deferments& deferments() { return unhashed_depth_ == 0 ? memory_.deferments : unhashed_deferments_; }
  void serializeDeferments();
  std::optional<std::uint32_t> meet_shared(std::shared_ptr<const void> object, const std::type_info& type);

  template <class T>
  void on_object(const T& item) {
    if (target_type<T>.is_wanted.load(std::memory_order_relaxed))
      on_target(std::addressof(item), key_of_target<T>());
  }
  void on_target(const void* object, TargetKey type);
  /// Does the same for the structure that is open, whose members may have begun.
  void on_open_target(const void* object, TargetKey type);
  void on_reference(const void* pointer, TargetKey type);
  template <class T, class Walk>
  void on_members(const T& /*item*/, const Walk& walk) {
    if (reinterpret_cast<std::uintptr_t>(STEPLOG_FRAME_ADDRESS()) < stack_floor_) throw_stack_too_small();
    walk();
  }
  template <class Walk>
  void on_unhashed(const Walk& walk) {
    begin_unhashed();
    walk();
    end_unhashed();
  }
  bool begin_unhashed();
  void end_unhashed();

  // The objects within an entity are counted apart, so that their identities last while others come and go.
  void begin_keyed();
  void begin_entity(std::uint64_t rank);
  void end_keyed();
  template <class Entries>
  void on_entities(const Entries& entries, const Ranking& ranking) {
    Nothing list = begin_list(Tag::map);
    begin_keyed();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      begin_entity(ranking[i].rank);
      element(list, entries[i]);
    }
    end_keyed();
    end_list(list, entries.size());
  }

  template <class T>
  void on_rows(const T* rows, std::size_t count) {
    if constexpr (!PlainNumber<T>) {
      Nothing list = begin_list(Tag::list);
      const std::size_t targets_before = targets_met_;
      for (std::size_t i = 0; i < count; ++i) {
        // Rows that are all alike, and hold only numbers, have no target if the first has none.
        if (i == 1 && targets_met_ == targets_before && hold_only_numbers(rows, count)) break;
        element(list, rows[i]);
      }
      end_list(list, count);
    }
  }

  // The rest only spells paths.
  [[nodiscard]] bool spells_paths() const { return with_paths_; }
  void on_name(const char* name) {
    if (with_paths_) name_member(name);
  }
  template <class Walk>
  void on_unnamed(const Walk& walk) {
    on_name(nullptr);
    walk();
  }
  Nothing begin_structure() {
    if (with_paths_) descend();
    return {};
  }
  void end_structure(const Nothing& /*structure*/) {
    if (with_paths_) ascend();
  }
  Nothing begin_list(Tag /*tag*/) { return begin_structure(); }
  void begin_element(Nothing& /*list*/) {
    if (with_paths_) name_element();
  }
  void end_list(const Nothing& list, std::size_t /*count*/) { end_structure(list); }
  template <class Key>
  void on_key(const Key& key, std::string_view prefix = "") {
    if constexpr (std::is_enum_v<Key>) {
      on_key(static_cast<std::underlying_type_t<Key>>(key), prefix);
    } else if constexpr (std::is_integral_v<Key>) {
      if (with_paths_) name_key(prefix, std::to_string(key), false);
    } else if constexpr (kind_of<Key, Locator>() == Kind::text) {
      if (with_paths_) name_key(prefix, {key.data(), key.size()}, true);
    } else if constexpr (is_one_of<Key, IdAndOrder>) {
      on_key(key.id, "#");
    }
  }

 private:
  struct Level {
    std::size_t path_size;
    std::size_t children = 0;
  };
  /// An entity, an unhashed field or the whole state.
  struct Scope {
    std::uint64_t identity;
    std::size_t first_count;
    std::size_t event;
  };
  struct Collection {
    std::uint64_t identity;
    std::size_t outer_scopes;
    std::size_t event;
    std::vector<std::uint64_t> rising{};
    std::uint64_t repeats = 0;
    std::unordered_map<std::uint64_t, std::uint64_t> counts{};

    /// Returns how many entities have had this rank before.
    std::uint64_t count_repeats(std::uint64_t rank);
  };

  template <class T>
  static bool hold_only_numbers([[maybe_unused]] const T* rows, [[maybe_unused]] std::size_t count) {
    if constexpr (MayBeRow<T>) {
      if (count < min_bulk_rows) return false;
      const RowLayout layout = inspect_rows(rows, count);
      return layout.flat && !layout.has_unhashed;
    }
    return false;
  }

  std::uint64_t next_identity(TargetKey counted);
  void enter_scope(std::uint64_t identity);
  void leave_scope();
  void descend();
  void ascend();
  void name_member(const char* name);
  void name_element();
  void name_key(std::string_view prefix, std::string_view key, bool is_text);

  Targets::Table& table_;
  bool with_paths_;
  std::uintptr_t stack_floor_;
  WalkMemory memory_;
  SharedObjects unhashed_objects_;
  Deferments unhashed_deferments_;
  std::size_t unhashed_depth_ = 0;
  std::size_t targets_met_ = 0;
  std::vector<Scope> scopes_;
  std::vector<Collection> collections_;
  /// How many objects of each type the open scopes have had.
  std::vector<std::pair<TargetKey, std::uint64_t>> counts_;
  std::string path_;
  std::vector<Level> levels_;
};

template <class T>
Root root_of(const T& state) {
  return {std::addressof(state),
          [](const void* object, Locator& ar) { ar.value(*static_cast<const T*>(object)); }};
}

}  // namespace steplog::detail
