#pragma once

#include <algorithm>
#include <iterator>
#include <typeindex>

#include "steplog/detail/archive/cereal_functions.hpp"
#include "steplog/detail/archive/kinds.hpp"
#include "steplog/detail/archive/mersenne.hpp"
#include "steplog/detail/archive/remarks.hpp"
#include "steplog/detail/archive/visited.hpp"

namespace steplog::detail {

/// Whether the length of a sequence is data, or is fixed by its type.
enum class Length { fixed, varying };

/// Orders the elements of unordered containers alike on every platform. Defined in hasher.hpp.
template <class T>
std::uint64_t rank_of(const T& value);

/// What `CEREAL_REGISTER_TYPE` has made known to one archive.
template <class Archive>
struct DerivedSaver {
  const char* name;
  void (*save)(Archive& ar, const void* object);

  static std::unordered_map<std::type_index, DerivedSaver>& registry() {
    static std::unordered_map<std::type_index, DerivedSaver> savers;
    return savers;
  }
};
[[noreturn]] void throw_unregistered(const std::type_info& type);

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
class Saver : public ArchiveCalls<Derived, true> {
 public:
  /// One argument of `ar(...)`.
  template <class T>
  void member(const T& item) {
    if constexpr (is_named_unhashed<T>) {
      auto named = cereal::make_nvp(item.name, item.value.field);
      member(Unhashed<decltype(named)>{named});
    } else if constexpr (is_one_of<T, cereal::NameValuePair>) {
      self().on_name(item.name);
      value(item.value);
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
    } else {
      self().on_unnamed([&] { value(item); });
    }
  }

  template <class T>
  void value(const T& item) {
    if constexpr (IsWrapper<T>) {
      self().on_structure([&] { member(item); });
    } else if constexpr (HasHooks<T>) {
      hooked(item);
    } else {
      walk<kind_of<T, Derived>()>(item);
    }
  }

  // An archive that cares only for hashed values leaves these as they are.
  void on_name(const char* /*name*/) {}
  void on_token(Tag /*tag*/) {}
  void on_version(Tag /*tag*/, std::uint32_t (* /*version*/)()) {}
  template <class Walk>
  void on_unhashed(const Walk& /*walk*/) {}
  template <class Walk>
  void on_unnamed(const Walk& walk) {
    walk();
  }
  template <class Walk>
  void on_structure(const Walk& walk) {
    walk();
  }
  template <class Walk>
  void on_element(const Walk& walk) {
    walk();
  }
  /// `walk` calls the Cereal function of `item`.
  template <class T, class Walk>
  void on_members(const T& /*item*/, const Walk& walk) {
    walk();
  }
  void on_remark(Remark /*remark*/, const std::type_info& /*type*/) {}
  /// A value that a type's `save_minimal` gave for `original`.
  template <class T, class Minimal>
  void on_minimal(const T& /*original*/, const Minimal& minimal) {
    value(minimal);
  }

 protected:
  using ArchiveCalls<Derived, true>::self;

  template <class Items>
  void elements(Tag tag, Length length, std::size_t count, const Items& items) {
    self().on_sequence(tag, length, count, [&] {
      for (const typename Items::value_type& item : items) self().on_element([&] { element(tag, item); });
    });
  }

 private:
  template <class T>
  void defer(const T& item) {
    if constexpr (Derived::rows_only) {
      self().on_not_a_row();
    } else {
      self().on_remark(Remark::new_hash, typeid(T));
      self().deferments().add([this, item] { this->value(item.value); });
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
  void walk(const T& item) {
    if constexpr (kind == Kind::number) {
      self().on_number(item);
    } else if constexpr (kind == Kind::user) {
      user(item);
    } else if constexpr (kind == Kind::unsafe) {
      static_assert(!std::is_arithmetic_v<T>,
                    "steplog: long double and 128-bit integers differ in width and padding between "
                    "platforms, so they cannot be hashed. Use double or a fixed-width integer.");
      static_assert(std::is_arithmetic_v<T>,
                    "steplog: a raw pointer cannot be hashed, since addresses change from run to run. "
                    "Serialize an index or an id, or use a smart pointer.");
    } else if constexpr (kind == Kind::fixed_array) {
      fixed_array(std::data(item), std::size(item));
    } else if constexpr (kind == Kind::pair) {
      self().on_structure(
          [&] { self()(cereal::make_nvp("first", item.first), cereal::make_nvp("second", item.second)); });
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
  void walk_container(const T& item) {
    if constexpr (kind == Kind::text) {
      self().on_text(std::string_view(item.data(), item.size()));
    } else if constexpr (kind == Kind::contiguous) {
      self().on_rows(item.size() == 0 ? nullptr : std::addressof(item[0]), item.size(), Length::varying);
    } else if constexpr (kind == Kind::sequence || kind == Kind::ordered_map) {
      std::size_t count = 0;
      if constexpr (is_one_of<T, std::forward_list>) {
        count = static_cast<std::size_t>(std::distance(item.begin(), item.end()));
      } else {
        count = item.size();
      }
      elements(kind == Kind::sequence ? Tag::list : Tag::map, Length::varying, count, item);
    } else if constexpr (kind == Kind::unordered_set || kind == Kind::unordered_map) {
      if constexpr (container_kind<T>() == Kind::user) self().on_remark(Remark::new_hash, typeid(T));
      unordered<kind == Kind::unordered_map>(item);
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
        return self().on_rows(static_cast<const std::uint8_t*>(item.data), size, Length::fixed);
      }
    }
    self().on_rows(static_cast<const Element*>(item.data), size / sizeof(Element), Length::fixed);
  }

  template <Kind kind, class T>
  void walk_holder(const T& item) {
    if constexpr (kind == Kind::optional) {
      item ? present(*item) : self().on_null();
    } else if constexpr (kind == Kind::variant) {
      self().on_alternative(static_cast<std::uint32_t>(item.index()),
                            [&] { std::visit([this](const auto& held) { this->value(held); }, item); });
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
  void user(const T& item) {
    constexpr CerealFunction found = save_function<T, Derived>();
    static_assert(
        found.function != FunctionKind::none,
        "steplog: this type needs exactly one Cereal function to be hashed: serialize, save or "
        "save_minimal. It must be a template that takes any archive. If it inherits one and has another, "
        "choose with cereal::specialize. If it is enabled only for BinaryData of a struct, pass the "
        "struct's fields instead.");
    if constexpr (overrides_standard_walk<T>()) self().on_remark(Remark::new_hash, typeid(T));
    if constexpr (found.function == FunctionKind::minimal) {
      if constexpr (std::is_enum_v<T>) self().on_token(Tag::enumeration);
      if constexpr (found.versioned) {
        self().on_version(Tag::minimal_version, class_version<T>);
        self().on_minimal(item, call_save_minimal<found.member>(self(), item, class_version<T>()));
      } else {
        self().on_minimal(item, call_save_minimal<found.member>(self(), item));
      }
    } else {
      object<T>([&] { members_of(item); });
    }
  }

  template <class T, class Walk>
  void object(const Walk& walk_members) {
    if constexpr (Derived::rows_only || std::is_standard_layout_v<T>) {
      self().on_structure(walk_members);
    } else {
      const std::size_t mark = self().virtual_bases.mark();
      self().on_structure(walk_members);
      self().virtual_bases.forget_since(mark);
    }
  }

  template <class T>
  void members_of(const T& item) {
    constexpr CerealFunction found = save_function<T, Derived>();
    Derived& ar = self();
    if constexpr (!found.member && !found.versioned) {
      if constexpr (AddsMembersToStandardType<T>) ar.on_remark(Remark::extra_members, typeid(T));
    }
    const auto call = [&](auto... version) {
      if constexpr (found.function == FunctionKind::serialize) {
        call_serialize<found.member>(ar, const_cast<T&>(item), version...);
      } else if constexpr (found.function == FunctionKind::split) {
        call_save<found.member>(ar, item, version...);
      }
    };
    if constexpr (found.versioned) {
      self().on_version(Tag::version, class_version<T>);
      ar.on_members(item, [&] { call(class_version<T>()); });
    } else {
      ar.on_members(item, call);
    }
  }

  // The fields of a base read as fields of the derived type.
  template <class Wrapper>
  void base(const Wrapper& wrapper) {
    using Base = std::remove_cvref_t<decltype(*wrapper.base_ptr)>;
    if constexpr (is_one_of<Wrapper, cereal::virtual_base_class>) {
      if constexpr (Derived::rows_only) {
        return self().on_not_a_row();
      } else if (!self().virtual_bases.meet(wrapper.base_ptr, typeid(Base))) {
        return;
      }
    }
    if constexpr (saves_members<Base, Derived>()) {
      if constexpr (overrides_standard_walk<Base>()) self().on_remark(Remark::new_hash, typeid(Base));
      members_of(*wrapper.base_ptr);
    } else {
      member(*wrapper.base_ptr);
    }
  }

  template <class T>
  void fixed_array(const T* items, std::size_t count) {
    if constexpr (Number<T>) {
      if (count != 0) return self().on_array(items, count);
    }
    self().on_rows(items, count, Length::fixed);
  }

  template <class T>
  void element(Tag tag, const T& item) {
    if constexpr (is_one_of<T, std::pair>) {
      if (tag == Tag::map) {
        return self().on_structure(
            [&] { self()(cereal::make_nvp("key", item.first), cereal::make_nvp("value", item.second)); });
      }
    }
    value(item);
  }

  template <bool is_map, class Items>
  void unordered(const Items& items) {
    using Ranked = std::pair<std::uint64_t, const typename Items::value_type*>;
    std::vector<Ranked> order;
    if (self().walks_unordered()) {
      order.reserve(items.size());
      for (const auto& item : items) {
        if constexpr (is_map) {
          order.emplace_back(rank_of(item.first), &item);
        } else {
          order.emplace_back(rank_of(item), &item);
        }
      }
    }
    const auto tie_breaker = [this](const typename Items::value_type& item) {
      if constexpr (is_map) {
        return std::pair(rank_of(item), this->number_if_met(item.first));
      } else {
        return std::pair(rank_of(item), this->number_if_met(item));
      }
    };
    std::sort(order.begin(), order.end(), [&](const Ranked& a, const Ranked& b) {
      return a.first != b.first ? a.first < b.first : tie_breaker(*a.second) < tie_breaker(*b.second);
    });
    constexpr Tag tag = is_map ? Tag::map : Tag::list;
    self().on_sequence(tag, Length::varying, items.size(), [&] {
      for (const Ranked& ranked : order) self().on_element([&] { element(tag, *ranked.second); });
    });
  }

  // Two keys that point to equal objects are told apart by where those were met.
  template <class Key>
  std::optional<std::uint32_t> number_if_met(const Key& key) {
    if constexpr (is_one_of<Key, std::shared_ptr>) {
      if (key) {
        const auto& item = *key;
        return self().find_shared(address_of_whole(item), typeid(item));
      }
    }
    return std::nullopt;
  }

  template <class T>
  static const void* address_of_whole(const T& item) {
    if constexpr (std::is_polymorphic_v<T>) return dynamic_cast<const void*>(std::addressof(item));
    return std::addressof(item);
  }

  template <class T>
  void present(const T& item) {
    self().on_present();
    if constexpr (Nullable<T>) {
      self().on_structure([&] { member(cereal::make_nvp("value", item)); });
    } else {
      value(item);
    }
  }

  template <class T>
  void pointee(const T& item) {
    if constexpr (std::is_polymorphic_v<T>) {
      if (std::is_abstract_v<T> || typeid(item) != typeid(T)) {
        const auto& registry = DerivedSaver<Derived>::registry();
        const auto found = registry.find(typeid(item));
        if (found == registry.end()) throw_unregistered(typeid(item));
        const DerivedSaver<Derived>& saver = found->second;
        return self().on_derived(saver.name, [&] { saver.save(self(), dynamic_cast<const void*>(&item)); });
      }
    }
    if constexpr (!std::is_abstract_v<T>) {
      if constexpr (std::is_polymorphic_v<T> && save_function<T, Derived>().function == FunctionKind::none) {
        throw_unregistered(typeid(item));  // A base with no fields, of which only derived types are saved.
      } else {
        present(item);
      }
    }
  }

  template <class T>
  void shared(const std::shared_ptr<T>& pointer) {
    if (!pointer) return self().on_null();
    const T& item = *pointer;
    if (const auto number = self().meet_shared({pointer, address_of_whole(item)}, typeid(item))) {
      return self().on_same_as(*number);
    }
    self().on_shared([&] { pointee(item); });
  }
};

}  // namespace steplog::detail
