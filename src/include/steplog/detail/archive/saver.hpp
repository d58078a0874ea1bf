#pragma once

#include <algorithm>
#include <cereal/types/polymorphic.hpp>
#include <iterator>
#include <typeindex>

#include "steplog/detail/archive/cereal_functions.hpp"
#include "steplog/detail/archive/kinds.hpp"
#include "steplog/detail/archive/mersenne.hpp"
#include "steplog/detail/archive/remarks.hpp"
#include "steplog/detail/archive/saver_events.hpp"
#include "steplog/detail/archive/walk_memory.hpp"
#include "steplog/detail/reflect/enum_names.hpp"
#include "steplog/detail/reflect/erased_functions.hpp"

namespace steplog::detail {

/// Orders the elements of unordered containers alike on every platform. Defined in hasher.hpp.
template <class T>
std::uint64_t rank_of(const T& value);

/// What `CEREAL_REGISTER_TYPE` has made known to one archive.
template <class Archive>
struct DerivedSaver {
  typename Archive::Apart save;

  static std::unordered_map<std::type_index, DerivedSaver>& registry() {
    static std::unordered_map<std::type_index, DerivedSaver> savers;
    return savers;
  }
};
[[noreturn]] void throw_unregistered(const std::type_info& type);

/// Returns the DerivedSaver for an object of `type` behind a pointer to T, or null if that is T itself.
template <class Archive, class T>
const void* find_derived_saver(const std::type_info& type) {
  if (!std::is_abstract_v<T> && type == typeid(T)) return nullptr;
  const auto& registry = DerivedSaver<Archive>::registry();
  const auto found = registry.find(type);
  if (found == registry.end()) throw_unregistered(type);
  return &found->second;
}

/// Calls `visit` with a Visitor that passes all on to the archive. The library defines it for each archive.
template <class Archive>
void run_visit(Archive& ar, void* object, void (*visit)(void* object, Visitor& visitor));

/// Whether T is saved as a structure, by a `serialize` or a `save`.
template <class T, class Archive>
constexpr bool saves_members() {
  if constexpr (kind_of<T, Archive>() == Kind::user) return save_function<T, Archive>().gives_members();
  return false;
}

/// Walks a value and tells `Derived` what it finds, through functions named `on_...`. The hash and the
/// snapshot come from this one walk, so they cannot disagree on what a state holds.
///
/// It does not derive from `cereal::OutputArchive`, whose bookkeeping costs several times the hashing.
template <class Derived>
class Saver : public SaverEvents<Derived> {
 public:
  /// One argument of `ar(...)`.
  template <class T>
  STEPLOG_INLINE void member(const T& item) {
    if constexpr (is_named_unhashed<T>) {
      auto named = cereal::make_nvp(item.name, item.value.field);
      member(Unhashed<decltype(named)>{named});
    } else if constexpr (is_one_of<T, cereal::NameValuePair>) {
      named(item.name, item.value);
    } else if constexpr (is_one_of<T, Unhashed>) {
      self().on_unhashed([&] {
        if constexpr (is_one_of<std::remove_cvref_t<decltype(item.field)>, cereal::NameValuePair>) {
          member(item.field);
        } else {
          value(item.field);
        }
      });
    } else if constexpr (is_one_of<T, cereal::DeferredData>) {
      defer(item);
    } else if constexpr (is_one_of<T, cereal::SizeTag>) {
      self().on_size_tag(static_cast<std::uint64_t>(item.size));
    } else if constexpr (BaseClass<T>) {
      base(item);
    } else if constexpr (Spreads<T>) {
      members_of(item);
    } else {
      self().on_unnamed([&] { value(item); });
    }
  }

  template <class T>
  STEPLOG_INLINE void named(const char* name, const T& item) {
    if constexpr (AlwaysSpreads<T>) {
      members_of(item);
    } else {
      self().on_name(name);
      value(item);
    }
  }

  template <class T>
  STEPLOG_INLINE void value(const T& item) {
    if constexpr (std::is_same_v<T, ErasedValue>) {
      item.save(self());
    } else if constexpr (IsWrapper<T>) {
      self().on_structure([&] { member(item); });
    } else if constexpr (HasHooks<T>) {
      hooked(item);
    } else {
      walk<kind_of<T, Derived>()>(item);
    }
  }

  /// Returns the function that walks a T behind a pointer to one of its bases.
  template <class T>
  static auto derived_walker() {
    if constexpr (MayNamePolymorphicBase<T> && saves_members<T, Derived>() && !HasHooks<T> &&
                  !overrides_standard_walk<T>()) {
      return
          typename Derived::Apart(&Derived::template run_apart_unflattened<&Saver::walk_derived_in_parts<T>>);
    } else {
      return typename Derived::Apart(&Derived::template run_apart<&Saver::walk_derived<T>, true>);
    }
  }

  /// Walks a span or a SortedEntries as a list or a map. The hash has its size already.
  template <class Rows>
  STEPLOG_INLINE void each_row(const Rows& rows, Tag tag = Tag::list) {
    auto list = self().begin_list(tag);
    for (std::size_t i = 0; i < rows.size(); ++i) element(list, rows[i]);
    self().end_list(list, rows.size());
  }
  template <class Entries>
  void on_entries(const Entries& entries) {
    each_row(entries, Tag::map);
  }

 protected:
  using SaverEvents<Derived>::self;

  /// Calls `job(archive, object)`. An archive that hashes does that in a function of its own.
  template <auto job, bool may_recurse = true>
  STEPLOG_INLINE void apart(const void* object) {
    self().call_apart(&Derived::template run_apart<job, may_recurse>, object);
  }

  template <class List, class T>
  STEPLOG_INLINE void element(List& list, const T& item) {
    self().begin_element(list);
    value(item);
    self().end_element(list);
  }

 private:
  template <class T>
  void defer(const T& item) {
    if constexpr (Derived::rows_only) {
      self().on_not_a_row();
    } else {
      self().on_remark(Remark::new_hash, typeid(T));
      self().deferments().add([item](void* ar) { static_cast<Derived*>(ar)->value(item.value); });
    }
  }

  // A hook may write to the archive, so it runs inside a structure.
  template <class T>
  void hooked(const T& item) {
    self().on_remark(Remark::new_hash, typeid(T));
    const auto with_hooks = [&](const auto& inner) { between_hooks(self(), const_cast<T&>(item), inner); };
    if constexpr (saves_members<T, Derived>()) {
      object<T>([&] { with_hooks([&] { members_of(item); }); });
    } else {
      self().on_structure(
          [&] { with_hooks([&] { self().on_unnamed([&] { walk<kind_of<T, Derived>()>(item); }); }); });
    }
  }

  template <Kind kind, class T>
  STEPLOG_INLINE void walk(const T& item) {
    if constexpr (std::is_class_v<T> && kind != Kind::map_entry) self().on_object(item);
    if constexpr (kind == Kind::number) {
      self().on_number(item);
    } else if constexpr (kind == Kind::user) {
      user(item);
    } else if constexpr (kind == Kind::unsafe) {
      static_assert(!std::is_arithmetic_v<T>,
                    "steplog: long double and 128-bit integers differ in width and padding between "
                    "platforms, so they cannot be hashed. Use double or a fixed-width integer.");
      static_assert(
          std::is_arithmetic_v<T>,
          "steplog: a raw pointer cannot be hashed, since addresses change from run to run. "
          "If it points into the state, write ar(steplog::ref(CEREAL_NVP(pointer))) in a serialize.");
    } else if constexpr (kind == Kind::fixed_array) {
      fixed_array(std::data(item), std::size(item));
    } else if constexpr (kind == Kind::pair) {
      self().on_structure([&]() STEPLOG_INLINE {
        named("first", item.first);
        named("second", item.second);
      });
    } else if constexpr (kind == Kind::map_entry) {
      map_entry(item);
    } else if constexpr (kind == Kind::tuple) {
      self().on_structure([&] { std::apply(self(), item); });
    } else if constexpr (kind == Kind::duration) {
      self().on_minimal(item, item.count());
    } else if constexpr (kind == Kind::time_point) {
      self().on_minimal(item, item.time_since_epoch().count());
    } else if constexpr (kind == Kind::monostate) {
      self().on_structure([] {});
    } else if constexpr (Derived::rows_only) {
      self().on_not_a_row();
    } else {
      walk_container<kind>(item);
    }
  }

  template <Kind kind, class T>
  STEPLOG_INLINE void walk_container(const T& item) {
    if constexpr (kind == Kind::text) {
      self().on_text(std::string_view(item.data(), item.size()));
    } else if constexpr (kind == Kind::contiguous) {
      self().on_count(item.size());
      self().on_rows(item.size() == 0 ? nullptr : std::addressof(item[0]), item.size());
    } else if constexpr (kind == Kind::sequence || kind == Kind::ordered_map) {
      apart<&Saver::ordered<kind, T>>(std::addressof(item));
    } else if constexpr (kind == Kind::unordered_set || kind == Kind::unordered_map) {
      if constexpr (container_kind<T>() == Kind::user) self().on_remark(Remark::new_hash, typeid(T));
      apart<&Saver::unordered<kind, T>>(std::addressof(item));
    } else if constexpr (kind == Kind::keyed) {
      apart<&Saver::keyed<T>>(&item);
    } else if constexpr (kind == Kind::reference) {
      self().on_reference(item.pointer, want_target<typename T::Target>());
    } else if constexpr (kind == Kind::adaptor) {
      adaptor(item);
    } else if constexpr (kind == Kind::binary) {
      binary(item);
    } else {
      walk_holder<kind>(item);
    }
  }

  template <class T>
  void adaptor(const T& item) {
    if constexpr (has_more_than_its_container<T>()) self().on_remark(Remark::extra_members, typeid(T));
    if constexpr (HasSavedComparator<T>) {
      self().on_remark(Remark::new_hash, typeid(T));
      self().on_structure([&] {
        self()(cereal::make_nvp("comparator", comparator_of(item)),
               cereal::make_nvp("container", container_of(item)));
      });
    } else {
      value(container_of(item));
    }
  }

  template <class T>
  void binary(const T& item) {
    using Element = typename BinaryElement<T>::Type;
    const auto size = static_cast<std::size_t>(item.size);
    if constexpr (sizeof(Element) > 1 || std::is_same_v<Element, bool>) {
      if (!is_array_of(tag_of<Element>(), item.data, size)) {
        self().on_remark(Remark::new_hash, typeid(T));
        return self().on_rows(static_cast<const std::uint8_t*>(item.data), size);
      }
    }
    self().on_rows(static_cast<const Element*>(item.data), size / sizeof(Element));
  }

  template <Kind kind, class T>
  STEPLOG_INLINE void walk_holder(const T& item) {
    if constexpr (kind == Kind::optional) {
      item ? present(*item) : self().on_null();
    } else if constexpr (kind == Kind::variant) {
      const auto choice = self().begin_alternative(static_cast<std::uint32_t>(item.index()), {});
      std::visit([this](const auto& held) { this->value(held); }, item);
      self().end_choice(choice);
    } else if constexpr (kind == Kind::unique) {
      item ? pointee(*item) : self().on_null();
    } else if constexpr (kind == Kind::shared) {
      shared(item);
    } else if constexpr (kind == Kind::weak) {
      shared(item.lock());
    } else if constexpr (kind == Kind::bits) {
      self().on_text(item.to_string());
    } else if constexpr (kind == Kind::atomic) {
      value(item.load());
    } else {
      value(mersenne_words(item));
    }
  }

  template <class T>
  STEPLOG_INLINE void user(const T& item) {
    constexpr CerealFunction found = save_function<T, Derived>();
    static_assert(
        found.function != FunctionKind::none || !std::is_union_v<T>,
        "steplog: only the game knows which member of a union is in use, so give the type that holds "
        "it a visit(steplog::Visitor&)");
    static_assert(
        found.function != FunctionKind::none || std::is_union_v<T>,
        "steplog: list the members of this class: STEPLOG_FIELDS(Type, a, b). Or else it needs exactly one "
        "Cereal function (serialize, save or save_minimal) that is a template for any archive; if it has "
        "two, "
        "choose with cereal::specialize.");
    if constexpr (overrides_standard_walk<T>()) self().on_remark(Remark::new_hash, typeid(T));
    if constexpr (found.function == FunctionKind::minimal) {
      if constexpr (std::is_enum_v<T>) self().on_token(Tag::enumeration);
      if constexpr (PlainEnum<T>) self().template on_enum<T>();
      if constexpr (found.versioned) {
        self().on_version(Tag::minimal_version, class_version<T>);
        self().on_minimal(item, call_save_minimal<found.member>(self(), item, class_version<T>()));
      } else {
        self().on_minimal(item, call_save_minimal<found.member>(self(), item));
      }
    } else {
      object<T>([&]() STEPLOG_INLINE { members_of(item); });
    }
  }

  template <class T, class Walk>
  STEPLOG_INLINE void object(const Walk& walk_members) {
    if constexpr (Derived::rows_only || std::is_standard_layout_v<T>) {
      self().on_structure(walk_members);
    } else {
      const std::size_t mark = self().memory().virtual_bases.mark();
      self().on_structure(walk_members);
      self().memory().virtual_bases.forget_since(mark);
    }
  }

  template <class T>
  STEPLOG_INLINE void members_of(const T& item) {
    if constexpr (MayNamePolymorphicBase<T>) {
      self().template without_flattening<&Saver::walk_members<T>>(std::addressof(item));
    } else {
      call_function(item);
    }
  }

  template <class T>
  static void walk_members(Derived& ar, const void* object) {
    ar.call_function(*static_cast<const T*>(object));
  }

  template <class T>
  STEPLOG_INLINE void call_function(const T& item) {
    constexpr CerealFunction found = save_function<T, Derived>();
    Derived& ar = self();
    if constexpr (!found.member && !found.versioned) {
      if constexpr (AddsMembersToStandardType<T>) ar.on_remark(Remark::extra_members, typeid(T));
    }
    const auto call = [&](auto... version) STEPLOG_INLINE {
      if constexpr (found.function == FunctionKind::serialize) {
        call_serialize<found.member>(ar, const_cast<T&>(item), version...);
      } else if constexpr (found.function == FunctionKind::split) {
        call_save<found.member>(ar, item, version...);
      } else if constexpr (found.function == FunctionKind::told) {
        told_members(const_cast<T&>(item));
      }
    };
    if constexpr (found.versioned) {
      self().on_version(Tag::version, class_version<T>);
      ar.on_members(item, [&] { call(class_version<T>()); });
    } else {
      ar.on_members(item, call);
    }
  }

  template <class T>
  STEPLOG_INLINE void told_members(T& item) {
    if constexpr (!IsVisited<T>) {
      for_each_field(
          item, [this](const char* name, const auto& field) STEPLOG_INLINE { this->named(name, field); });
    } else if constexpr (Derived::rows_only) {
      self().on_not_a_row();
    } else {
      run_visit(self(), std::addressof(item), call_visit<T>);
    }
  }

  // The fields of a base read as fields of the derived type.
  template <class Wrapper>
  STEPLOG_INLINE void base(const Wrapper& wrapper) {
    using Base = std::remove_cvref_t<decltype(*wrapper.base_ptr)>;
    if constexpr (is_one_of<Wrapper, cereal::virtual_base_class>) {
      if constexpr (Derived::rows_only) {
        return self().on_not_a_row();
      } else if (!self().memory().virtual_bases.meet(wrapper.base_ptr, typeid(Base))) {
        return;
      }
    }
    if constexpr (saves_members<Base, Derived>()) {
      if constexpr (overrides_standard_walk<Base>()) self().on_remark(Remark::new_hash, typeid(Base));
      self().on_object(*wrapper.base_ptr);
      members_of(*wrapper.base_ptr);
    } else {
      member(*wrapper.base_ptr);
    }
  }

  template <class T>
  STEPLOG_INLINE void fixed_array(const T* items, std::size_t count) {
    if constexpr (Number<T>) {
      if (count != 0) return self().on_array(items, count);
    }
    self().on_rows(items, count);
  }

  template <class Entry>
  STEPLOG_INLINE void map_entry(const Entry& entry) {
    auto frame = self().begin_map_key();
    self().on_key(entry.key);
    value(entry.key);
    self().begin_map_value(frame);
    value(entry.value);
    self().end_map_entry(frame);
  }

  template <Kind kind, class Items>
  static void ordered(Derived& ar, const void* object) {
    const Items& items = *static_cast<const Items*>(object);
    std::size_t count = 0;
    if constexpr (is_one_of<Items, std::forward_list>) {
      count = static_cast<std::size_t>(std::distance(items.begin(), items.end()));
    } else {
      count = items.size();
    }
    ar.on_count(count);
    auto list = ar.begin_list(kind == Kind::sequence ? Tag::list : Tag::map);
    for (const typename Items::value_type& item : items) {
      if constexpr (kind == Kind::sequence) {
        ar.element(list, item);
      } else {
        ar.element(list, MapEntry<const typename Items::key_type&, typename Items::mapped_type>{item.first,
                                                                                                item.second});
      }
    }
    ar.end_list(list, count);
  }

  template <Kind kind, class Items>
  static const auto& key_of(const typename Items::value_type& item) {
    if constexpr (kind == Kind::unordered_map) {
      return item.first;
    } else {
      return item;
    }
  }

  template <Kind kind, class Items>
  static void unordered(Derived& ar, const void* object) {
    const Items& items = *static_cast<const Items*>(object);
    ar.on_count(items.size());
    if (!ar.walks_unordered()) return;
    Ranking& ranking = ar.memory().rankings.take();
    Ranking::Filler filler = ranking.begin(items.size());
    for (const auto& item : items) filler.add(rank_of(key_of<kind, Items>(item)), std::addressof(item));
    if constexpr (is_one_of<Items, std::unordered_map, std::unordered_set> &&
                  PlainNumber<typename Items::key_type> &&
                  !std::is_floating_point_v<typename Items::key_type>) {
      ranking.sort(filler);
    } else {
      ranking.sort(filler, &tie_key<kind, Items>, &ar.memory().shared_objects);
    }
    if constexpr (kind == Kind::unordered_map) {
      ar.on_entries(SortedEntries(ranking, MakeMapEntry<Items>()));
    } else {
      auto list = ar.begin_list(Tag::list);
      for (std::size_t i = 0; i < ranking.size(); ++i)
        ar.element(list, *static_cast<const typename Items::value_type*>(ranking[i].item));
      ar.end_list(list, ranking.size());
    }
    ar.memory().rankings.give_back();
  }

  // Two keys that point to equal objects are told apart by where those were met.
  template <Kind kind, class Items>
  static Ranking::TieKey tie_key([[maybe_unused]] void* shared_objects, const void* object) {
    const auto& item = *static_cast<const typename Items::value_type*>(object);
    std::optional<std::uint32_t> number;
    if constexpr (is_one_of<typename Items::key_type, std::shared_ptr>) {
      if (const auto* key = key_of<kind, Items>(item).get())
        number = static_cast<SharedObjects*>(shared_objects)->find(address_of_whole(*key), typeid(*key));
    }
    return {rank_of(item), number ? std::uint64_t{*number} + 1 : 0};
  }

  template <class Source>
  static void keyed(Derived& ar, const void* object) {
    const Source& source = *static_cast<const Source*>(object);
    Ranking& ranking = ar.memory().rankings.take();
    Ranking::Filler filler = ranking.begin(source.size());
    source.for_each(
        [&filler](const auto& id, const auto& item) { filler.add(rank_of(id), std::addressof(item)); });
    ranking.sort(filler);
    ar.on_count(ranking.size());
    ar.on_mark(Mark::keyed);
    ar.on_entities(SortedEntries(ranking, MakeKeyedEntry<Source>{&source}), ranking);
    ar.memory().rankings.give_back();
  }

  template <class T>
  static const void* address_of_whole(const T& item) {
    if constexpr (std::is_polymorphic_v<T>) return dynamic_cast<const void*>(std::addressof(item));
    return std::addressof(item);
  }

  template <class T>
  STEPLOG_INLINE void present(const T& item) {
    self().on_present();
    if constexpr (Nullable<T>) {
      self().on_structure([&] { named("value", item); });
    } else {
      value(item);
    }
  }

  template <class T>
  static void walk_derived(Derived& ar, const void* object) {
    const auto choice = ar.begin_derived(cereal::detail::binding_name<T>::name());
    ar.value(*static_cast<const T*>(object));
    ar.end_choice(choice);
  }

  // This does the same in parts that are flattened one by one. Each is called only from here, so GCC puts
  // them together again, and leaves out only what the game's function calls.
  template <class T>
  static void walk_derived_in_parts(Derived& ar, const void* object) {
    const T& item = *static_cast<const T*>(object);
    const auto open = ar.open_derived(item);
    ar.call_function(item);
    ar.template close_derived<T>(open);
  }
  template <class T>
  STEPLOG_FLATTEN auto open_derived(const T& item) {
    const auto choice = self().begin_derived(cereal::detail::binding_name<T>::name());
    self().on_object(item);
    return std::tuple(choice, self().begin_structure(), self().memory().virtual_bases.mark());
  }
  template <class T, class Open>
  STEPLOG_FLATTEN void close_derived(const Open& open) {
    self().memory().virtual_bases.forget_since(std::get<2>(open));
    self().end_structure(std::get<1>(open));
    self().end_choice(std::get<0>(open));
  }

  template <class T>
  static void walk_pointee(Derived& ar, const void* object) {
    ar.present(*static_cast<const T*>(object));
  }

  template <class T>
  STEPLOG_INLINE void pointee(const T& item) {
    if constexpr (std::is_polymorphic_v<T>) {
      if (const void* saver =
              self().memory().derived_types.get(typeid(item), find_derived_saver<Derived, T>)) {
        self().on_object(item);
        return self().call_apart(static_cast<const DerivedSaver<Derived>*>(saver)->save,
                                 address_of_whole(item));
      }
    }
    if constexpr (!std::is_abstract_v<T>) {
      if constexpr (std::is_polymorphic_v<T> && save_function<T, Derived>().function == FunctionKind::none) {
        throw_unregistered(typeid(item));  // A base with no fields, of which only derived types are saved.
      } else if constexpr (Number<T>) {
        present(item);
      } else {
        apart<&Saver::walk_pointee<T>>(std::addressof(item));
      }
    }
  }

  template <class T>
  STEPLOG_INLINE void shared(const std::shared_ptr<T>& pointer) {
    if (!pointer) return self().on_null();
    const T& item = *pointer;
    if (const auto number = self().meet_shared({pointer, address_of_whole(item)}, typeid(item))) {
      return self().on_same_as(*number);
    }
    self().on_shared([&]() STEPLOG_INLINE { pointee(item); });
  }
};

}  // namespace steplog::detail
