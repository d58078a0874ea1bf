#pragma once

// All of steplog's archives, and what makes `CEREAL_REGISTER_TYPE` register a type with them.

#include "steplog/detail/archive/encoder.hpp"
#include "steplog/detail/archive/hash/field_hasher.hpp"
#include "steplog/detail/archive/load/load_containers.hpp"
#include "steplog/detail/archive/load/load_pointers.hpp"
#include "steplog/detail/archive/locator.hpp"

namespace steplog::detail {

template <class Archive, class T>
struct SaverBinding {
  SaverBinding() {
    DerivedSaver<Archive>::registry().try_emplace(
        typeid(T), DerivedSaver<Archive>{Archive::template derived_walker<T>()});
  }
};

template <class T>
struct LoaderBinding {
  using Casters = cereal::detail::PolymorphicCasters;

  static void* load_unique(Loader& ar, const Field& field, const std::type_info& base) {
    std::unique_ptr<T> object = ar.make_unique<T>(field);
    if (base == typeid(T)) return object.release();
    void* part = Casters::upcast(object.get(), base);
    static_cast<void>(object.release());  // Only now, since the cast throws for an unrelated type.
    return part;
  }

  static std::shared_ptr<void> load_shared(Loader& ar, const Field& field, const std::type_info& base) {
    const std::shared_ptr<T> object = ar.make_shared<T>(field);
    return base == typeid(T) ? object : Casters::upcast(object, base);
  }

  LoaderBinding() {
    DerivedLoader::registry().try_emplace(cereal::detail::binding_name<T>::name(),
                                          DerivedLoader{load_unique, load_shared});
  }
};

/// Restores `item` from `value`.
template <class T>
void decode(const Value& value, T& item, Fit fit = Fit::exact) {
  const Tree tree(value);
  Loader().load(tree.root(), item, fit);
}

}  // namespace steplog::detail

namespace cereal::detail {

template <class T>
struct OutputBindingCreator<steplog::detail::Hasher, T>
    : steplog::detail::SaverBinding<steplog::detail::Hasher, T> {};
template <class T>
struct OutputBindingCreator<steplog::detail::FieldHasher, T>
    : steplog::detail::SaverBinding<steplog::detail::FieldHasher, T> {};
template <class T>
struct OutputBindingCreator<steplog::detail::Locator, T>
    : steplog::detail::SaverBinding<steplog::detail::Locator, T> {};
template <class T>
struct OutputBindingCreator<steplog::detail::Encoder, T>
    : steplog::detail::SaverBinding<steplog::detail::Encoder, T> {};
template <class T>
struct InputBindingCreator<steplog::detail::Loader, T> : steplog::detail::LoaderBinding<T> {};

}  // namespace cereal::detail

CEREAL_REGISTER_ARCHIVE(steplog::detail::Hasher)
CEREAL_REGISTER_ARCHIVE(steplog::detail::FieldHasher)
CEREAL_REGISTER_ARCHIVE(steplog::detail::Locator)
CEREAL_REGISTER_ARCHIVE(steplog::detail::Encoder)
CEREAL_REGISTER_ARCHIVE(steplog::detail::Loader)
