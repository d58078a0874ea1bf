#pragma once

#include <cereal/types/polymorphic.hpp>
#include <typeindex>

#include "steplog/detail/archive/kinds.hpp"
#include "steplog/detail/archive/mersenne.hpp"
#include "steplog/detail/archive/saver_events.hpp"
#include "steplog/detail/archive/walk_memory.hpp"

namespace steplog::detail {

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

/// Returns the function that saves an object of `type` behind a pointer to T, or null if that is T itself.
template <class Archive, class T>
DerivedCache::Found find_derived_saver(const std::type_info& type) {
  if (!std::is_abstract_v<T> && type == typeid(T)) return nullptr;
  const auto& registry = DerivedSaver<Archive>::registry();
  const auto found = registry.find(type);
  if (found == registry.end()) throw_unregistered(type);
  return reinterpret_cast<DerivedCache::Found>(found->second.save);
}

/// Whether T is saved as a structure, by a `serialize` or a `save`.
template <class T, class Archive>
constexpr bool saves_members() {
  if constexpr (kind_of<T, Archive>() == Kind::user) return save_function<T, Archive>().gives_members();
  return false;
}

template <class T>
const void* address_of_whole(const T& item) {
  if constexpr (std::is_polymorphic_v<T>) return dynamic_cast<const void*>(std::addressof(item));
  return std::addressof(item);
}

/// The part of a Saver that walks what holds one value: pointers, optionals, variants and the like.
template <class Derived>
class HolderSaver : public SaverEvents<Derived> {
 public:
  /// Returns the function that walks a T behind a pointer to one of its bases.
  template <class T>
  static auto derived_walker() {
    if constexpr (MayNamePolymorphicBase<T> && saves_members<T, Derived>() && !HasHooks<T> &&
                  !overrides_standard_walk<T>()) {
      return typename Derived::Apart(
          &Derived::template run_apart_unflattened<&HolderSaver::walk_derived_in_parts<T>>);
    } else {
      return typename Derived::Apart(&Derived::template run_apart<&HolderSaver::walk_derived<T>, true>);
    }
  }

 protected:
  using SaverEvents<Derived>::self;

  template <Kind kind, class T>
  STEPLOG_INLINE void walk_holder(const T& item) {
    if constexpr (kind == Kind::optional) {
      item ? present(*item) : self().on_null();
    } else if constexpr (kind == Kind::variant) {
      const auto choice = self().begin_alternative(static_cast<std::uint32_t>(item.index()), {});
      std::visit([this](const auto& held) { this->self().value(held); }, item);
      self().end_choice(choice);
    } else if constexpr (kind == Kind::unique) {
      item ? pointee(*item) : self().on_null();
    } else if constexpr (kind == Kind::shared) {
      shared(item);
    } else if constexpr (kind == Kind::weak) {
      shared(item.lock());
    } else if constexpr (kind == Kind::reference) {
      self().on_reference(item.pointer, want_target<typename T::Target>());
    } else if constexpr (kind == Kind::bits) {
      self().on_text(item.to_string());
    } else if constexpr (kind == Kind::atomic) {
      self().value(item.load());
    } else {
      self().value(mersenne_words(item));
    }
  }

 private:
  template <class T>
  STEPLOG_INLINE void present(const T& item) {
    self().on_present();
    if constexpr (Nullable<T>) {
      self().on_structure([&] { self().named("value", item); });
    } else {
      self().value(item);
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
      if (const DerivedCache::Found save =
              self().memory().derived_types.get(typeid(item), find_derived_saver<Derived, T>)) {
        self().on_object(item);
        return self().call_apart(reinterpret_cast<typename Derived::Apart>(save), address_of_whole(item));
      }
    }
    if constexpr (!std::is_abstract_v<T>) {
      if constexpr (std::is_polymorphic_v<T> && save_function<T, Derived>().function == FunctionKind::none) {
        throw_unregistered(typeid(item));  // A base with no fields, of which only derived types are saved.
      } else if constexpr (Number<T>) {
        present(item);
      } else {
        this->template apart<&HolderSaver::walk_pointee<T>>(std::addressof(item));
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
