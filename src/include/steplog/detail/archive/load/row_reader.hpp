#pragma once

#include "steplog/detail/archive/load/loader.hpp"

// The fast path for an input that is only numbers. Once its shape is known, it is copied out and in with no
// look at any name.
namespace steplog::detail {
class RowReader;
}

template <>
struct cereal::traits::detail::get_output_from_input<steplog::detail::RowReader> {
  using type = steplog::detail::Encoder;
};

namespace steplog::detail {

/// Loads what a RowWriter wrote. It gives up on anything out of the ordinary, which is then left to a Loader.
class RowReader : public ArchiveCalls<RowReader, false> {
 public:
  explicit RowReader(ByteSpan data) : rest_(data) {}

  [[nodiscard]] bool took_all() const { return !gave_up_ && rest_.empty(); }

  void serializeDeferments() { gave_up_ = true; }

  template <class T>
  void member(T& item) {
    if constexpr (is_one_of<std::remove_const_t<T>, cereal::NameValuePair>) {
      member(item.value);
    } else if constexpr (std::is_const_v<T> || is_one_of<T, cereal::DeferredData> || HasHooks<T>) {
      gave_up_ = true;
    } else if constexpr (Number<T>) {
      number(item);
    } else if constexpr (container_kind<T>() == Kind::fixed_array && !overrides_standard_walk<T>()) {
      for (auto& element : item) member(element);
    } else if constexpr (std::is_enum_v<T> || (std::is_class_v<T> && std::is_default_constructible_v<T> &&
                                               kind_of<T, Encoder>() == Kind::user)) {
      user(item);
    } else {
      gave_up_ = true;
    }
  }

 private:
  template <class T>
  void number(T& item) {
    if (rest_.size() < sizeof item || (std::is_same_v<T, bool> && rest_[0] > 1)) {
      gave_up_ = true;
    } else {
      std::memcpy(&item, rest_.data(), sizeof item);
      rest_ = rest_.subspan(sizeof item);
    }
  }

  template <class T>
  void user(T& item) {
    constexpr CerealFunction found = load_function<T, RowReader>();
    if constexpr (found.function == FunctionKind::serialize && !found.versioned) {
      call_serialize<found.member>(*this, item);
    } else if constexpr (found.function == FunctionKind::told) {
      if constexpr (IsVisited<T>) {
        gave_up_ = true;
      } else {
        for_each_field(item, [this](const char* /*name*/, auto& field) { this->member(field); });
      }
    } else if constexpr (found.function == FunctionKind::minimal && !found.versioned && std::is_enum_v<T>) {
      decltype(call_save_minimal<found.member>(std::declval<Encoder&>(), item)) minimal{};
      member(minimal);
      if (!gave_up_) call_load_minimal<found.member>(*this, item, minimal);
    } else {
      gave_up_ = true;
    }
  }

  ByteSpan rest_;
  bool gave_up_ = false;
};

/// Two values of one type whose signatures are equal, and not 0, have the same shape. With `data`, it
/// puts there what an Encoder would.
template <class T>
STEPLOG_FLATTEN std::uint64_t flat_signature([[maybe_unused]] const T& item,
                                             [[maybe_unused]] Buffer* data = nullptr) {
  if constexpr (MayBeRow<T>) {
    const RowLayout layout = RowInspector().inspect(item);
    if (!layout.flat || layout.has_framing || layout.has_unhashed) return 0;
    if (data != nullptr) {
      data->clear();
      write_rows<false>(std::addressof(item), 1, data->extend(layout.bytes));
    }
    return layout.signature;
  }
  return 0;
}

/// Gives the signature of what it loaded, or 0 if it gave up.
template <class T>
STEPLOG_FLATTEN std::uint64_t read_flat([[maybe_unused]] ByteSpan data, [[maybe_unused]] T& item) {
  if constexpr (MayBeRow<T>) {
    RowReader reader(data);
    reader.member(item);
    if (reader.took_all()) return flat_signature(item);
  }
  return 0;
}

}  // namespace steplog::detail
