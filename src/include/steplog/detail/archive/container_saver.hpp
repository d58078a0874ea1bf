#pragma once

#include <algorithm>
#include <iterator>

#include "steplog/detail/archive/holder_saver.hpp"

namespace steplog::detail {

/// Orders the elements of unordered containers alike on every platform. Defined in hasher.hpp.
template <class T>
std::uint64_t rank_of(const T& value);

/// The part of a Saver that walks texts, arrays, lists, sets, maps and keyed collections.
template <class Derived>
class ContainerSaver : public HolderSaver<Derived> {
 public:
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
  using HolderSaver<Derived>::self;

  template <class List, class T>
  STEPLOG_INLINE void element(List& list, const T& item) {
    self().begin_element(list);
    self().value(item);
    self().end_element(list);
  }

  template <Kind kind, class T>
  STEPLOG_INLINE void walk_container(const T& item) {
    if constexpr (kind == Kind::text) {
      self().on_text(std::string_view(item.data(), item.size()));
    } else if constexpr (kind == Kind::contiguous) {
      self().on_count(item.size());
      self().on_rows(item.size() == 0 ? nullptr : std::addressof(item[0]), item.size());
    } else if constexpr (kind == Kind::sequence || kind == Kind::ordered_map) {
      this->template apart<&ContainerSaver::ordered<kind, T>>(std::addressof(item));
    } else if constexpr (kind == Kind::unordered_set || kind == Kind::unordered_map) {
      if constexpr (container_kind<T>() == Kind::user) self().on_remark(Remark::new_hash, typeid(T));
      this->template apart<&ContainerSaver::unordered<kind, T>>(std::addressof(item));
    } else if constexpr (kind == Kind::keyed) {
      this->template apart<&ContainerSaver::keyed<T>>(&item);
    } else if constexpr (kind == Kind::adaptor) {
      adaptor(item);
    } else if constexpr (kind == Kind::binary) {
      binary(item);
    } else {
      this->template walk_holder<kind>(item);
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
    self().value(entry.key);
    self().begin_map_value(frame);
    self().value(entry.value);
    self().end_map_entry(frame);
  }

 private:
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
      self().value(container_of(item));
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
    ar.on_framing(Framing::ranked);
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
};

}  // namespace steplog::detail
