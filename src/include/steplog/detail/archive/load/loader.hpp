#pragma once

#include <cereal/types/polymorphic.hpp>

#include "steplog/detail/archive/encoder.hpp"
#include "steplog/detail/archive/load/field_source.hpp"

namespace steplog::detail {

class Loader;

/// What `CEREAL_REGISTER_TYPE` has made known for loading. Both give a pointer to the `base` part.
struct DerivedLoader {
  void* (*load_unique)(Loader& ar, const Field& field, const std::type_info& base);
  std::shared_ptr<void> (*load_shared)(Loader& ar, const Field& field, const std::type_info& base);

  static std::map<std::string, DerivedLoader, std::less<>>& registry() {
    static std::map<std::string, DerivedLoader, std::less<>> loaders;
    return loaders;
  }
};

/// The archive that restores a value. Unlike Cereal's own input archives it trusts nothing: every size,
/// number and pointer is checked, and memory is bounded. It mirrors Saver.
///
/// A type that can only be saved still compiles, and throws `Errc::not_loadable`, because most games
/// record for a long time before they ever load.
class Loader : public ArchiveCalls<Loader, false> {
 public:
  /// Only a value with a `state` may hold pointers.
  template <class T>
  void load(const Field& root, T& item, Fit fit, std::uint64_t budget_bytes = default_max_snapshot_bytes,
            const Root& state = {}) {
    source_.begin(root, fit, budget_bytes);
    forget_objects();
    try {
      const std::optional<Field> whole = added_to_root(root, added_member::whole_value);
      value(whole.value_or(root), item);
      load_last_deferments(root);
    } catch (const cereal::Exception& error) {
      abandon_pointers(state);
      source_.fail(root, error.what());
    } catch (...) {
      abandon_pointers(state);
      throw;
    }
    if (!pointers_.empty()) restore_pointers(root, state);
    forget_objects();
  }

  /// From now on, finds the target of a pointer by its path. That is slower, but a change of layout may have
  /// given the target another identity.
  void follow_paths() { follows_paths_ = true; }

  void serializeDeferments();
  FieldSource& source() { return source_; }
  /// The pointer at `pointer` gets its target only once the whole state is loaded.
  void load_reference(const Field& field, void* pointer);
  void begin_unhashed() { ++unhashed_depth_; }
  void end_unhashed() { --unhashed_depth_; }

  /// Loads a member that is not always saved. If it was not, it gets its default.
  template <class T>
  void optional_member(const char* name, T& item, bool /*is_present*/) {
    item = T();
    if (const std::optional<Field> field = source_.take_if_there(name)) value(*field, item);
  }

  /// One argument of `ar(...)`.
  template <class T>
  void member(T& item) {
    using Plain = std::remove_const_t<T>;
    if constexpr (is_named_unhashed<Plain>) {
      ++unhashed_depth_;
      named(item.name, item.value.field);
      --unhashed_depth_;
    } else if constexpr (is_one_of<Plain, cereal::NameValuePair>) {
      named(item.name, item.value);
    } else if constexpr (is_one_of<Plain, Unhashed>) {
      ++unhashed_depth_;
      if constexpr (BaseClass<std::remove_cvref_t<decltype(item.field)>> ||
                    Spreads<std::remove_cvref_t<decltype(item.field)>> ||
                    is_one_of<std::remove_cvref_t<decltype(item.field)>, cereal::DeferredData>) {
        named(nullptr, item.field);
      } else {
        member(item.field);
      }
      --unhashed_depth_;
    } else if constexpr (is_one_of<Plain, cereal::DeferredData>) {
      if (!source_.has_deferments()) return member(item.value);
      deferments().add([this, copy = item](void* /*archive*/) mutable {
        this->value(Field(deferred_field_), copy.value);
      });
    } else if constexpr (is_one_of<Plain, cereal::SizeTag>) {
      item.size = static_cast<std::remove_reference_t<decltype(item.size)>>(source_.take_size());
    } else if constexpr (BaseClass<Plain>) {
      base(item);
    } else if constexpr (Spreads<Plain>) {
      members_of(const_cast<Plain&>(item));
    } else {
      named(nullptr, item);
    }
  }

  template <class T>
  void value(const Field& field, T& item) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, ErasedValue>) {
      item.functions->load(*this, field, item.object);
    } else if constexpr (BaseClass<Plain> ||
                         is_one_of<Plain, cereal::NameValuePair, Unhashed, cereal::SizeTag>) {
      structure(field, [&] { member(item); });
    } else if constexpr (is_one_of<Plain, cereal::DeferredData>) {
      source_.has_deferments() ? structure(field, [&] { member(item); }) : value(field, item.value);
    } else if constexpr (std::is_const_v<T> &&
                         (KeyedSource<Plain> || is_reference<Plain> || Spreads<Plain>)) {
      value(field, const_cast<Plain&>(item));
    } else if constexpr (std::is_const_v<T> && !is_one_of<Plain, cereal::BinaryData>) {
      source_.fail_not_loadable(field, typeid(T));
    } else if constexpr (HasHooks<T>) {
      hooked(field, item);
    } else {
      walk<kind_of<Plain, Loader>()>(field, item);
    }
  }

  /// Cereal calls this for a versioned `load_and_construct`.
  template <class T>
  std::uint32_t loadClassVersion() {
    return source_.take_version(class_version<T>());
  }

  // Defined in load_pointers.hpp.
  template <class T>
  std::unique_ptr<T> make_unique(const Field& field);
  template <class T>
  std::shared_ptr<T> make_shared(const Field& field);

 private:
  struct SharedObject {
    std::shared_ptr<void> object;
    const std::type_info* type = nullptr;
    std::shared_ptr<void> (*as_base)(const std::shared_ptr<void>&, const std::type_info&) = nullptr;
  };

  /// Where the next shared object is kept, and whether it has been loaded once already.
  struct SharedPlace {
    std::optional<std::size_t> number;
    std::optional<std::size_t> unhashed_number;
    SharedObject earlier_copy;
  };

  static std::optional<Field> added_to_root(const Field& root, const char* name);
  void forget_objects();
  void restore_pointers(const Field& root, const Root& state);
  void abandon_pointers(const Root& state);
  Deferments& deferments() { return unhashed_depth_ == 0 ? deferments_ : unhashed_deferments_; }
  void load_deferments(const std::optional<Field>& list, Deferments& deferments);
  void load_last_deferments(const Field& root);
  SharedPlace next_shared_place(const Field& field, const std::type_info& type);
  void keep_shared(const SharedPlace& place, const SharedObject& object);
  [[nodiscard]] SharedObject shared_object(std::uint64_t number) const;

  template <class T>
  static constexpr bool loads_members() {
    if constexpr (kind_of<T, Loader>() == Kind::user) return load_function<T, Loader>().gives_members();
    return false;
  }

  template <class T>
  static constexpr Wanted wanted_for() {
    constexpr Kind kind = kind_of<T, Loader>();
    if constexpr (kind == Kind::number || std::is_enum_v<T>) {
      return Wanted::number;
    } else if constexpr (kind == Kind::text || kind == Kind::binary) {
      return Wanted::numbers;
    } else if constexpr (kind >= Kind::contiguous && kind <= Kind::unordered_map) {
      return Number<typename T::value_type> ? Wanted::numbers : Wanted::list;
    } else {
      return kind == Kind::pair || kind == Kind::tuple || loads_members<T>() ? Wanted::structure
                                                                             : Wanted::anything;
    }
  }

  template <class T>
  void named(const char* name, T& item) {
    using Plain = std::remove_const_t<T>;
    if constexpr (AlwaysSpreads<Plain>) {
      if (name != nullptr) return members_of(const_cast<Plain&>(item));
    }
    Wanted wanted = Wanted::anything;
    if constexpr (!IsWrapper<Plain> && !HasHooks<Plain>) wanted = wanted_for<Plain>();
    if (const std::optional<Field> field = source_.take(name, wanted)) value(*field, item);
  }

  template <class T>
  void hooked(const Field& field, T& item) {
    const std::size_t mark = virtual_bases_.mark();
    structure(field, [&] {
      between_hooks(*this, item, [&] {
        if constexpr (loads_members<T>()) {
          members_of(item);
        } else if (const std::optional<Field> inner = source_.take(nullptr)) {
          walk<kind_of<T, Loader>()>(*inner, item);
        }
      });
    });
    virtual_bases_.forget_since(mark);
  }

  template <class Walk>
  void structure(const Field& field, const Walk& walk) {
    source_.enter(field);
    walk();
    source_.leave();
  }

  template <Kind kind, class T>
  void walk(const Field& field, T& item) {
    if constexpr (kind == Kind::number && std::is_floating_point_v<T>) {
      source_.load_float(field, tag_of<T>(), &item);
    } else if constexpr (kind == Kind::number) {
      item = source_.number<T>(field);
    } else if constexpr (kind == Kind::user || kind == Kind::unsafe) {
      user(field, item);
    } else if constexpr (kind == Kind::pair) {
      structure(field, [&] {
        (*this)(cereal::make_nvp("first", item.first), cereal::make_nvp("second", item.second));
      });
    } else if constexpr (kind == Kind::tuple) {
      structure(field, [&] { std::apply(*this, item); });
    } else if constexpr (kind == Kind::monostate) {
      structure(field, [] {});
    } else if constexpr (kind == Kind::duration) {
      item = T(made<typename T::rep>(field));
    } else if constexpr (kind == Kind::time_point) {
      item = T(made<typename T::duration>(field));
    } else if constexpr (kind == Kind::atomic) {
      item.store(made<typename T::value_type>(field));
    } else if constexpr (kind == Kind::mersenne) {
      restore_mersenne(item, made<MersenneWords<T>>(field));
    } else if constexpr (kind == Kind::keyed) {
      keyed(field, item);
    } else if constexpr (kind == Kind::reference) {
      want_target<typename T::Target>();
      load_reference(field, item.pointer);
    } else if constexpr (kind >= Kind::optional && kind <= Kind::weak) {
      holder<kind>(field, item);
    } else {
      container<kind>(field, item);
    }
  }

  template <class T>
  static constexpr bool can_make = cereal::traits::is_default_constructible<T>::value;

  template <class T>
  T made(const Field& field) {
    T item{};
    value(field, item);
    return item;
  }

  template <class T>
  void user(const Field& field, T& item) {
    constexpr CerealFunction found = load_function<T, Loader>();
    if constexpr (found.function == FunctionKind::none) {
      source_.fail_not_loadable(field, typeid(T));
    } else if constexpr (found.function != FunctionKind::minimal) {
      const std::size_t mark = virtual_bases_.mark();
      structure(field, [&] { members_of(item); });
      virtual_bases_.forget_since(mark);
    } else if constexpr (found.versioned) {
      using Minimal = decltype(call_save_minimal<found.member>(std::declval<Encoder&>(), item, 0U));
      const std::uint32_t version = source_.minimal_version(field, class_version<T>());
      call_load_minimal<found.member>(*this, item, made<Minimal>(field), version);
    } else {
      using Minimal = decltype(call_save_minimal<found.member>(std::declval<Encoder&>(), item));
      const auto minimal = made<Minimal>(field);
      try {
        call_load_minimal<found.member>(*this, item, minimal);
      } catch (const Error& error) {
        source_.fail(field, error.what());  // Such as an unknown key name, which gains its path here.
      }
    }
  }

  template <class T>
  void members_of(T& item) {
    constexpr CerealFunction found = load_function<T, Loader>();
    const auto call = [&](auto... version) {
      if constexpr (found.function == FunctionKind::serialize) {
        call_serialize<found.member>(*this, item, version...);
      } else if constexpr (found.function == FunctionKind::split) {
        call_load<found.member>(*this, item, version...);
      } else if constexpr (IsVisited<T>) {
        run_visit(*this, std::addressof(item), call_visit<T>);
      } else {
        for_each_field(item, [this](const char* name, auto& field) { this->told_member(name, field); });
      }
    };
    if constexpr (found.versioned) {
      call(loadClassVersion<T>());
    } else {
      call();
    }
  }

  // The game did not ask for a constant to be loaded, so it keeps its value. The hash shows if that is wrong.
  template <class T>
  void told_member(const char* name, T& item) {
    if constexpr (std::is_const_v<T>) {
      source_.take(name);
    } else {
      named(name, item);
    }
  }

  template <class Wrapper>
  void base(const Wrapper& wrapper) {
    using Base = std::remove_cvref_t<decltype(*wrapper.base_ptr)>;
    if constexpr (is_one_of<Wrapper, cereal::virtual_base_class>) {
      if (!virtual_bases_.meet(wrapper.base_ptr, typeid(Base))) return;
    }
    if constexpr (loads_members<Base>()) {
      members_of(*wrapper.base_ptr);
    } else {
      member(*wrapper.base_ptr);
    }
  }

  // Defined in load_containers.hpp.
  template <Kind kind, class T>
  void container(const Field& field, T& items);
  template <class T>
  void in_place(const Field& field, T* items, std::size_t count);
  template <class T>
  void resized(const Field& field, T& items);
  template <class T>
  void inserted(const Field& field, T& items);
  template <class T>
  void keyed(const Field& field, T& source);
  template <class T>
  void keyed_from_list(const Field& field, T& source);

  // Defined in load_pointers.hpp.
  template <Kind kind, class T>
  void holder(const Field& field, T& item);
  template <class T>
  void present(const Field& field, T& item);
  template <class T, std::size_t... indexes>
  void variant(const Field& field, T& item, std::index_sequence<indexes...> all);
  template <class T>
  std::shared_ptr<T> shared(const Field& field);
  template <class T, class Keep>
  std::shared_ptr<T> construct_shared(const Field& field, const Keep& keep);
  template <class T>
  const DerivedLoader* derived_loader(Field& field);

  FieldSource source_;
  VirtualBases virtual_bases_;
  std::vector<SharedObject> shared_;
  /// The objects that were first met in unhashed fields.
  std::vector<SharedObject> unhashed_shared_;
  /// Second copies of those, which are of no use but may have members that are put off.
  std::vector<std::shared_ptr<void>> spare_copies_;
  std::size_t unhashed_depth_ = 0;
  Deferments deferments_;
  Deferments unhashed_deferments_;
  /// The pointers that were loaded, in the order of the walk.
  std::vector<SavedPointer> pointers_;
  bool follows_paths_ = false;
  /// What the deferment that is about to run loads from.
  Field deferred_field_;
};

}  // namespace steplog::detail

template <>
void steplog::detail::run_visit(Loader& ar, void* object, void (*visit)(void* object, Visitor& visitor));

CEREAL_SETUP_ARCHIVE_TRAITS(steplog::detail::Loader, steplog::detail::Encoder)
