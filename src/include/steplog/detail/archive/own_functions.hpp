#pragma once

#include <cereal/cereal.hpp>
#include <type_traits>
#include <utility>

// Cereal has functions for the standard types, and a prologue and an epilogue for every type. steplog uses
// none of those, but it must use any that the game has written in their place. These concepts tell the two
// kinds apart.
namespace steplog::detail {

class Encoder;
class Loader;

namespace lookup {

/// An archive that does not lead argument-dependent lookup to namespace cereal. It is only named, and never
/// run.
struct ForeignArchive {
  using is_saving = std::true_type;
  using is_loading = std::false_type;

  template <class... Members>
  ForeignArchive& operator()(Members&&... /*members*/) {
    return *this;
  }
  template <class T>
  ForeignArchive& operator&(T&& /*member*/) {
    return *this;
  }
  template <class T>
  ForeignArchive& operator<<(T&& /*member*/) {
    return *this;
  }
};

/// Converts to T and to nothing else. No template can deduce its parameters from this, so it fits only a
/// function that was written for that very type, in whichever namespace.
template <class T, bool converts>
class StandIn {
 public:
  template <class Target,
            class = std::enable_if_t<converts && std::is_same_v<std::remove_const_t<Target>, T>>>
  operator Target&() const {  // NOLINT(google-explicit-constructor)
    return *target_;
  }

 private:
  T* target_;
};

// These hide any functions of the same names that ordinary lookup would find.
void CEREAL_SERIALIZE_FUNCTION_NAME() = delete;
void CEREAL_SAVE_FUNCTION_NAME() = delete;
void CEREAL_SAVE_MINIMAL_FUNCTION_NAME() = delete;

template <class T, class Archive, class... Version>
concept HasFreeFunctionFor = requires(Archive& ar, T& item, Version... version) {
  CEREAL_SERIALIZE_FUNCTION_NAME(ar, item, version...);
}
|| requires(Archive& ar, T& item, Version... version) { CEREAL_SAVE_FUNCTION_NAME(ar, item, version...); }
|| requires(Archive& ar, T& item, Version... version) {
  CEREAL_SAVE_MINIMAL_FUNCTION_NAME(ar, item, version...);
};

template <class T, class Archive>
concept HasFreeFunction = HasFreeFunctionFor<T, Archive> || HasFreeFunctionFor<T, Archive, std::uint32_t>;

struct NotTheGames {};

/// An archive that brings its own functions for `Base`. For a class that derives from Base, they fit better
/// than Cereal's templates do, and worse than any function that the game has written for that class. The
/// second parameter leads argument-dependent lookup to namespace cereal.
template <class Base, class = cereal::access>
struct RivalArchive : ForeignArchive {
  friend NotTheGames CEREAL_SERIALIZE_FUNCTION_NAME(RivalArchive& /*ar*/, Base& /*item*/) { return {}; }
  friend NotTheGames CEREAL_SAVE_FUNCTION_NAME(RivalArchive& /*ar*/, const Base& /*item*/) { return {}; }
  // Cereal's function for maps takes any template that has a `mapped_type`.
  template <template <class...> class Map, class... Args, class = typename Map<Args...>::mapped_type>
  friend NotTheGames CEREAL_SAVE_FUNCTION_NAME(RivalArchive& /*ar*/, const Map<Args...>& /*item*/) {
    return {};
  }
};

template <class T, class Base>
concept RivalWins = requires(RivalArchive<Base>& ar, T& item) {
  requires std::is_same_v<decltype(CEREAL_SERIALIZE_FUNCTION_NAME(ar, item)), NotTheGames>;
  requires std::is_same_v<decltype(CEREAL_SAVE_FUNCTION_NAME(ar, std::as_const(item))), NotTheGames>;
};

// These two are as general as Cereal's, so a call is ambiguous unless the game has a better match.
template <class Archive, class T>
NotTheGames prologue(Archive& ar, const T& item);
template <class Archive, class T>
NotTheGames epilogue(Archive& ar, const T& item);

template <class T, class Archive>
concept HasHookFor = requires(Archive& ar, T& item) {
  requires !std::is_same_v<decltype(prologue(ar, item)), NotTheGames>;
}
|| requires(Archive& ar, T& item) { requires !std::is_same_v<decltype(epilogue(ar, item)), NotTheGames>; };

}  // namespace lookup

/// The game has written a free `serialize`, `save` or `save_minimal` for T. This misses only a template over
/// several types that is declared in namespace cereal.
template <class T>
concept HasOwnFreeFunction = lookup::HasFreeFunction<T, lookup::ForeignArchive> ||
    (lookup::HasFreeFunction<lookup::StandIn<T, true>, Encoder> &&
     !lookup::HasFreeFunction<lookup::StandIn<T, false>, Encoder>);

template <class T, class Archive>
concept HasMemberSerialize = cereal::traits::has_member_serialize<T, Archive>::value ||
    cereal::traits::has_member_versioned_serialize<T, Archive>::value;

template <class T>
concept HasMemberSave = cereal::traits::has_member_save<T, Encoder>::value ||
    cereal::traits::has_member_versioned_save<T, Encoder>::value ||
    cereal::traits::has_member_save_minimal<T, Encoder>::value ||
    cereal::traits::has_member_versioned_save_minimal<T, Encoder>::value;

/// The game has written a `prologue` or an `epilogue` for T.
template <class T>
concept HasHooks = (std::is_class_v<T> || std::is_enum_v<T>)&&(lookup::HasHookFor<T, Encoder> ||
                                                               lookup::HasHookFor<T, Loader>);

/// Calls `walk` between the hooks of `item`, if it has any.
template <class Archive, class T, class Walk>
void between_hooks([[maybe_unused]] Archive& ar, [[maybe_unused]] T& item, const Walk& walk) {
  if constexpr (HasHooks<T>) prologue(ar, item);
  walk();
  if constexpr (HasHooks<T>) epilogue(ar, item);
}

}  // namespace steplog::detail
