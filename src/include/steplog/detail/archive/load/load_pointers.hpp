#pragma once

#include "steplog/detail/archive/load/loader.hpp"

namespace steplog::detail {

template <Kind kind, class T>
void Loader::holder(const Field& field, T& item) {
  if constexpr (kind == Kind::variant) {
    variant(field, item, std::make_index_sequence<std::variant_size_v<T>>());
  } else if (field.tag() == Tag::null) {
    item.reset();
  } else if constexpr (kind == Kind::optional) {
    if constexpr (std::is_default_constructible_v<typename T::value_type>) {
      present(field, item.emplace());
    } else {
      source_.fail_not_loadable(field, typeid(T));
    }
  } else if constexpr (kind == Kind::unique) {
    using Pointee = std::remove_const_t<typename T::element_type>;
    Field held = field;
    const DerivedLoader* derived = derived_loader<Pointee>(held);
    item.reset(derived ? static_cast<Pointee*>(derived->load_unique(*this, held, typeid(Pointee)))
                       : make_unique<Pointee>(held).release());
  } else {
    item = shared<std::remove_const_t<typename T::element_type>>(field);
  }
}

template <class T>
void Loader::present(const Field& field, T& item) {
  if constexpr (Nullable<T>) {
    structure(field, [&] { named("value", item); });
  } else {
    value(field, item);
  }
}

template <class T, std::size_t... indexes>
void Loader::variant(const Field& field, T& item, std::index_sequence<indexes...> /*all*/) {
  const std::pair<std::size_t, Field> chosen = source_.alternative(field, sizeof...(indexes));
  const auto load_if_chosen = [&]<std::size_t index>(std::integral_constant<std::size_t, index>) {
    if (chosen.first != index) return;
    if constexpr (std::is_default_constructible_v<std::variant_alternative_t<index, T>>) {
      value(chosen.second, item.template emplace<index>());
    } else {
      source_.fail_not_loadable(field, typeid(std::variant_alternative_t<index, T>));
    }
  };
  (load_if_chosen(std::integral_constant<std::size_t, indexes>()), ...);
}

// If `field` names a type derived from T, moves it on to what it holds.
template <class T>
const DerivedLoader* Loader::derived_loader(Field& field) {
  const auto chosen = std::is_polymorphic_v<T> ? source_.choice(field) : std::nullopt;
  if (!chosen) return nullptr;
  const auto found = DerivedLoader::registry().find(chosen->label);
  if (found == DerivedLoader::registry().end()) source_.fail(field, "the game registers no such type");
  field = chosen->held;
  return &found->second;
}

template <class T>
std::unique_ptr<T> Loader::make_unique(const Field& field) {
  source_.charge(field, 1, sizeof(T));
  if constexpr (std::is_abstract_v<T>) {
    source_.fail(field, "expected the name of a derived type");
  } else if constexpr (cereal::traits::has_load_and_construct<T, Loader>::value) {
    const auto free_storage = [](T* storage) { std::allocator<T>().deallocate(storage, 1); };
    std::unique_ptr<T, decltype(free_storage)> storage(std::allocator<T>().allocate(1), free_storage);
    cereal::memory_detail::LoadAndConstructLoadWrapper<Loader, T> wrapper(storage.get());
    structure(field, [&] { wrapper.CEREAL_SERIALIZE_FUNCTION_NAME(*this); });
    wrapper.construct.ptr();  // Throws if the game never constructed it.
    return std::unique_ptr<T>(storage.release());
  } else if constexpr (can_make<T>) {
    std::unique_ptr<T> object(cereal::access::construct<T>());
    present(field, *object);
    return object;
  } else {
    source_.fail_not_loadable(field, typeid(T));
  }
}

// The pointer is made before the object, as Cereal does it, since the object's members may point back to it.
template <class T, class Keep>
std::shared_ptr<T> Loader::construct_shared(const Field& field, const Keep& keep) {
  using Wrapper = cereal::memory_detail::LoadAndConstructLoadWrapper<Loader, T>;
  struct Deleter {
    bool is_constructed = false;

    void operator()(T* object) const {
      if (is_constructed) object->~T();
      std::allocator<T>().deallocate(object, 1);
    }
  };
  T* storage = std::allocator<T>().allocate(1);
  std::memset(static_cast<void*>(storage), 0,
              sizeof(T));  // An enable_shared_from_this in it is used at once.
  std::shared_ptr<T> object(storage, Deleter());
  keep(object);
  const auto construct = [&](const auto& after_constructor) {
    Wrapper wrapper(storage, [&] {
      after_constructor();
      std::get_deleter<Deleter>(object)->is_constructed = true;
    });
    structure(field, [&] { wrapper.CEREAL_SERIALIZE_FUNCTION_NAME(*this); });
    wrapper.construct.ptr();  // Throws if the game never constructed it.
  };
  if constexpr (cereal::traits::has_shared_from_this<T>::value) {
    cereal::memory_detail::EnableSharedStateHelper<T> weak_this(storage);
    construct([&] { weak_this.restore(); });
  } else {
    construct([] {});
  }
  return object;
}

template <class T>
std::shared_ptr<T> Loader::make_shared(const Field& field) {
  const SharedPlace place = next_shared_place(field, typeid(T));
  const auto earlier = std::static_pointer_cast<T>(place.earlier_copy.object);
  // It is kept before it is filled, since it may point back to itself.
  const auto keep = [&](const std::shared_ptr<T>& object) {
    SharedObject kept{earlier ? earlier : object, &typeid(T)};
    if constexpr (std::is_polymorphic_v<T>) {
      kept.as_base = [](const std::shared_ptr<void>& derived, const std::type_info& base) {
        return cereal::detail::PolymorphicCasters::upcast(std::static_pointer_cast<T>(derived), base);
      };
    }
    keep_shared(place, kept);
  };
  source_.charge(field, 1, sizeof(T));
  if constexpr (std::is_abstract_v<T>) {
    source_.fail(field, "expected the name of a derived type");
  } else if constexpr (cereal::traits::has_load_and_construct<T, Loader>::value) {
    const std::shared_ptr<T> object = construct_shared<T>(field, keep);
    if (earlier) spare_copies_.push_back(object);
    return earlier ? earlier : object;
  } else if constexpr (can_make<T>) {
    std::shared_ptr<T> object = earlier ? earlier : std::shared_ptr<T>(cereal::access::construct<T>());
    keep(object);
    present(field, *object);
    return object;
  } else {
    source_.fail_not_loadable(field, typeid(T));
  }
}

template <class T>
std::shared_ptr<T> Loader::shared(const Field& field) {
  if (const std::optional<std::uint64_t> number = source_.same_as(field)) {
    const SharedObject known = shared_object(*number);
    if (known.type != nullptr && *known.type == typeid(T)) return std::static_pointer_cast<T>(known.object);
    if (known.as_base == nullptr) source_.fail(field, "points to no earlier object of its type");
    return std::static_pointer_cast<T>(known.as_base(known.object, typeid(T)));
  }
  Field held = field;
  const DerivedLoader* derived = derived_loader<T>(held);
  return derived ? std::static_pointer_cast<T>(derived->load_shared(*this, held, typeid(T)))
                 : make_shared<T>(held);
}

}  // namespace steplog::detail
