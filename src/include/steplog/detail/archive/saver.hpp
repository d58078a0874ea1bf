#pragma once

#include "steplog/detail/archive/container_saver.hpp"
#include "steplog/detail/reflect/enum_names.hpp"
#include "steplog/detail/reflect/erased_functions.hpp"

namespace steplog::detail {

/// Calls `visit` with a Visitor that passes all on to the archive. The library defines it for each archive.
template <class Archive>
void run_visit(Archive& ar, void* object, void (*visit)(void* object, Visitor& visitor));

/// Walks a value and tells `Derived` what it finds, through functions named `on_...`. The hash and the
/// snapshot come from this one walk, so they cannot disagree on what a state holds.
///
/// It does not derive from `cereal::OutputArchive`, whose bookkeeping costs several times the hashing.
template <class Derived>
class Saver : public ContainerSaver<Derived> {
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
      self().on_unnamed([&]() STEPLOG_INLINE { value_of_member(item); });
    }
  }

  template <class T>
  STEPLOG_INLINE void named(const char* name, const T& item) {
    if constexpr (AlwaysSpreads<T>) {
      members_of(item);
    } else {
      self().on_name(name);
      value_of_member(item);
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

  /// Calls the function that gives the members of `item`.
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

 protected:
  using ContainerSaver<Derived>::self;

 private:
  // A large struct gets a function of its own. If structs of structs were inlined without end, the time to
  // compile them would multiply with each level.
  template <class T>
  STEPLOG_INLINE void value_of_member(const T& item) {
    constexpr std::size_t max_inlined_bytes = 256;
    if constexpr (sizeof(T) > max_inlined_bytes && saves_members<T, Derived>()) {
      self().template call_alone<&Saver::walk_value<T>>(std::addressof(item));
    } else {
      value(item);
    }
  }
  template <class T>
  STEPLOG_INLINE static void walk_value(Derived& ar, const void* object) {
    ar.value(*static_cast<const T*>(object));
  }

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
      this->fixed_array(std::data(item), std::size(item));
    } else if constexpr (kind == Kind::pair) {
      self().on_structure([&]() STEPLOG_INLINE {
        named("first", item.first);
        named("second", item.second);
      });
    } else if constexpr (kind == Kind::map_entry) {
      this->map_entry(item);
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
      this->template walk_container<kind>(item);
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
};

}  // namespace steplog::detail
