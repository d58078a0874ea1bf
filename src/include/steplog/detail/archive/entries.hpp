#pragma once

#include <cereal/cereal.hpp>

#include "steplog/detail/reflect/ranking.hpp"
#include "steplog/detail/reflect/wrappers.hpp"

// Views of the entries of maps and keyed collections, in the order in which they are hashed.
namespace steplog::detail {

/// Whether an array of T is worth inspecting for the fast path.
template <class T>
concept MayBeRow = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// `Key` may be a reference.
template <class Key, class Mapped>
struct MapEntry {
  Key key;
  const Mapped& value;
};

/// The key of an entity: its id, and its place in the order of iteration.
template <class Id>
struct IdAndOrder {
  Id id;
  std::uint32_t order;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(id), CEREAL_NVP(order));
  }
};

/// Some entries of a Ranking. `Make` turns each into a MapEntry.
template <class Make>
class SortedEntries {
 public:
  static constexpr bool may_be_rows = Make::may_be_rows;

  SortedEntries(const Ranking& ranking, Make make)
      : ranking_(&ranking), make_(make), count_(ranking.size()) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  auto operator[](std::size_t index) const {
    return make_((*ranking_)[first_ + index], ranking_->origin(first_ + index));
  }
  [[nodiscard]] SortedEntries subspan(std::size_t first, std::size_t count) const {
    SortedEntries some = *this;
    some.first_ += first;
    some.count_ = count;
    return some;
  }

 private:
  const Ranking* ranking_;
  Make make_;
  std::size_t first_ = 0;
  std::size_t count_;
};

template <class Map>
struct MakeMapEntry {
  using Key = typename Map::key_type;
  using Mapped = typename Map::mapped_type;
  static constexpr bool may_be_rows = MayBeRow<Key> && MayBeRow<Mapped>;

  MapEntry<const Key&, Mapped> operator()(const Ranking::Entry& entry, std::uint32_t /*origin*/) const {
    const auto& pair = *static_cast<const typename Map::value_type*>(entry.item);
    return {pair.first, pair.second};
  }
};

template <KeyedSource Source>
struct MakeKeyedEntry {
  using Element = typename Source::Element;
  static constexpr bool may_be_rows = MayBeRow<typename Source::Id> && MayBeRow<Element>;

  const Source* source;

  MapEntry<IdAndOrder<typename Source::IdView>, Element> operator()(const Ranking::Entry& entry,
                                                                    std::uint32_t origin) const {
    const auto& element = *static_cast<const Element*>(entry.item);
    return {{source->id_at(origin, element), origin}, element};
  }
};

}  // namespace steplog::detail
