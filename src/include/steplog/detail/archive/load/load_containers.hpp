#pragma once

#include "steplog/detail/archive/load/loader.hpp"

namespace steplog::detail {

template <Kind kind, class T>
void Loader::container(const Field& field, T& items) {
  if constexpr (is_one_of<T, std::basic_string_view>) {
    source_.fail_not_loadable(field, typeid(T));
  } else if constexpr (kind == Kind::text) {
    const std::string text = source_.text(field);
    items.assign(text.data(), text.size());
  } else if constexpr (kind == Kind::bits) {
    const std::string digits = source_.text(field);
    if (digits.size() != items.size() || digits.find_first_not_of("01") != std::string::npos) {
      source_.fail(field, "expected " + std::to_string(items.size()) + " binary digits");
    }
    items = T(digits);
  } else if constexpr (kind == Kind::binary) {
    using Element = typename BinaryElement<std::remove_const_t<T>>::Type;
    if constexpr (!std::is_same_v<decltype(items.data), void*>) {
      source_.fail_not_loadable(field, typeid(T));
    } else if (!source_.load_bytes_of(field, tag_of<Element>(), items.data,
                                      static_cast<std::size_t>(items.size))) {
      in_place(field, static_cast<Element*>(items.data),
               static_cast<std::size_t>(items.size / sizeof(Element)));
    }
  } else if constexpr (kind == Kind::adaptor) {
    if constexpr (HasSavedComparator<T>) {
      // Release 1 saved only the container.
      if (!is_sequence(field.tag())) {
        return structure(field, [&] {
          named("comparator", comparator_of(items));
          named("container", container_of(items));
        });
      }
    }
    value(field, container_of(items));
  } else if constexpr (requires { typename T::key_type; }) {
    inserted(field, items);
  } else if constexpr (kind == Kind::fixed_array || sized_kind<T> == Kind::contiguous) {
    in_place(field, std::data(items), std::size(items));
  } else {
    resized(field, items);
  }
}

template <class T>
void Loader::in_place(const Field& field, T* items, std::size_t count) {
  if constexpr (PlainNumber<T> && !std::is_const_v<T>) {
    if (FieldSource::copy_numbers(field, tag_of_plain<T>(), items, count)) return;
  }
  for (const Field& element : source_.elements(field, count)) value(element, *items++);
}

template <class T>
void Loader::resized(const Field& field, T& items) {
  using Element = typename T::value_type;
  if constexpr (std::is_default_constructible_v<Element>) {
    Children element = source_.elements(field);
    source_.charge(field, element.left(), sizeof(Element));
    // Cleared first, so that what `serialize` leaves out does not linger from some other element.
    if constexpr (requires { items.clear(); }) items.clear();
    items.resize(element.left());
    if constexpr (kind_of<T, Loader>() == Kind::contiguous) {
      if (items.size() != 0) in_place(field, std::addressof(items[0]), items.size());
    } else {
      for (auto at = items.begin(); element.left() != 0; ++element, ++at) {
        if constexpr (std::is_same_v<Element, bool>) {
          *at = made<bool>(*element);
        } else {
          value(*element, *at);
        }
      }
    }
  } else {
    source_.fail_not_loadable(field, typeid(T));
  }
}

template <class T>
void Loader::inserted(const Field& field, T& items) {
  using Key = typename T::key_type;
  constexpr std::size_t node_overhead_bytes = 32;
  const Children elements = source_.elements(field);
  source_.charge(field, elements.left(), sizeof(typename T::value_type) + node_overhead_bytes);
  items.clear();
  for (const Field& element : elements) {
    const std::size_t size_before = items.size();
    if constexpr (!std::is_default_constructible_v<Key>) {
      source_.fail_not_loadable(field, typeid(T));
    } else if constexpr (!requires { typename T::mapped_type; }) {
      items.emplace_hint(items.end(), made<Key>(element));
    } else if constexpr (std::is_default_constructible_v<typename T::mapped_type>) {
      structure(element, [&] {
        Key key{};
        named("key", key);
        const auto at = items.emplace_hint(items.end(), std::piecewise_construct,
                                           std::forward_as_tuple(std::move(key)), std::tuple<>());
        named("value", at->second);
      });
    } else {
      source_.fail_not_loadable(element, typeid(typename T::mapped_type));
    }
    if (items.size() == size_before) source_.fail(element, "this key comes twice");
  }
}

// It was a plain list when it was saved, so the entities get the ids that they list themselves.
template <class T>
void Loader::keyed_from_list(const Field& field, T& source) {
  source_.charge(field, field.size(), sizeof(typename T::Element) + sizeof(typename T::Id));
  std::vector<typename T::Element*> elements;
  if (const char* problem = source.rebuild(std::vector<typename T::Id>(field.size()), elements))
    source_.fail(field, problem);
  for (auto element = elements.begin(); const Field& saved : field.children()) value(saved, **element++);
}

// The keys are read first, so that each element can be loaded in the place where it stays.
template <class T>
void Loader::keyed(const Field& field, T& source) {
  using Id = typename T::Id;
  if constexpr (T::can_rebuild && std::is_default_constructible_v<Id>) {
    if (field.tag() == Tag::list && source_.fit() == Fit::tolerant) return keyed_from_list(field, source);
    const std::vector<std::uint32_t> order = source_.keyed_order(field);
    source_.charge(field, order.size(), sizeof(typename T::Element) + sizeof(Id));
    std::vector<Id> ids(order.size());
    for (const std::uint32_t* place = order.data(); const Field& entry : field.children())
      value(entry.first().first(), ids[*place++]);
    std::vector<typename T::Element*> elements;
    if (const char* problem = source.rebuild(ids, elements)) source_.fail(field, problem);
    for (const std::uint32_t* place = order.data(); const Field& entry : field.children())
      value(entry.second(), *elements[*place++]);
    if constexpr (requires { source.set_ids(ids); }) source.set_ids(ids);
  } else {
    source_.fail_not_loadable(field, typeid(typename T::Element));
  }
}

}  // namespace steplog::detail
