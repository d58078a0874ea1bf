#pragma once

#include "steplog/detail/archive/loader.hpp"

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

template <class T>
std::shared_ptr<T> Loader::make_shared(const Field& field) {
  const std::size_t number = shared_.size();
  shared_.emplace_back();
  const auto publish = [&](const std::shared_ptr<T>& object) {
    shared_[number] = {object, &typeid(T)};
    if constexpr (std::is_polymorphic_v<T>) {
      shared_[number].as_base = [](const std::shared_ptr<void>& derived, const std::type_info& base) {
        return cereal::detail::PolymorphicCasters::upcast(std::static_pointer_cast<T>(derived), base);
      };
    }
    return object;
  };
  if constexpr (!std::is_abstract_v<T> && !cereal::traits::has_load_and_construct<T, Loader>::value) {
    if constexpr (can_make<T>) {
      source_.charge(field, 1, sizeof(T));
      // Published before it is filled, since it may point back to itself.
      auto object = publish(std::shared_ptr<T>(cereal::access::construct<T>()));
      present(field, *object);
      return object;
    }
  }
  return publish(make_unique<T>(field));
}

template <class T>
std::shared_ptr<T> Loader::shared(const Field& field) {
  if (const std::optional<std::uint64_t> number = source_.same_as(field)) {
    const SharedObject known =
        *number < shared_.size() ? shared_[static_cast<std::size_t>(*number)] : SharedObject();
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
