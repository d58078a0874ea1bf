#pragma once

#include <optional>

#include "steplog/detail/archive/cereal_functions.hpp"
#include "steplog/detail/archive/deferments.hpp"
#include "steplog/detail/archive/remarks.hpp"
#include "steplog/detail/reflect/ranking.hpp"
#include "steplog/detail/reflect/wrappers.hpp"
#include "steplog/detail/value/labels.hpp"

namespace steplog::detail {

/// What an archive keeps about an open structure or list, if that is nothing.
struct Nothing {};

/// All that a Saver tells an archive, each with what happens if the archive does not care. An archive hides
/// the functions that it does care about with its own.
///
/// What has a `begin` and an `end` is given back the result of the first in the second.
template <class Derived>
class SaverEvents : public ArchiveCalls<Derived, true> {
 public:
  /// True for an archive that takes only numbers, structures and fixed arrays. It is told `on_not_a_row` for
  /// the rest.
  static constexpr bool rows_only = false;

  // Members. Each value in a structure comes after `on_name`, or within `on_unnamed` or `on_unhashed`.
  void on_name(const char* /*name*/) {}
  template <class Walk>
  STEPLOG_INLINE void on_unnamed(const Walk& walk) {
    walk();
  }
  template <class Walk>
  void on_unhashed(const Walk& /*walk*/) {}
  /// Returns whether the archive wants to see the member. Only then does `end_unhashed` follow.
  bool begin_unhashed() { return false; }
  void end_unhashed() {}
  /// A container with Cereal code of its own. Its unnamed members from here on are its elements.
  void on_size_tag(std::uint64_t /*size*/) {}

  // These say something about the value that comes next.
  void on_token(Tag /*tag*/) {}
  void on_mark(Mark /*mark*/) {}
  void on_version(Tag /*tag*/, std::uint32_t (* /*version*/)()) {}
  template <class Enum>
  void on_enum() {}
  template <class T>
  void on_object(const T& /*item*/) {}
  void on_remark(Remark /*remark*/, const std::type_info& /*type*/) {}
  /// The size of a container whose length is data.
  void on_count(std::size_t /*count*/) {}
  void on_present() {}
  /// A byte that goes into the hash alone, to tell values apart that would have the same bytes.
  void on_hashed_byte(std::uint8_t /*byte*/) {}
  void on_framing(Framing /*framing*/) {}

  // Single values.
  template <class T>
  void on_number(const T& /*number*/) {}
  /// A value that a type's `save_minimal` gave for `original`.
  template <class T, class Minimal>
  STEPLOG_INLINE void on_minimal(const T& /*original*/, const Minimal& minimal) {
    self().value(minimal);
  }
  void on_text(std::string_view /*text*/) {}
  void on_null() {}
  void on_same_as(std::uint32_t /*number*/) {}

  // Numbers side by side: an array, whose length is fixed and above 0, or a list.
  template <class T>
  void on_array(const T* /*numbers*/, std::size_t /*count*/) {}
  void on_number_array(Tag /*tag*/, const void* /*numbers*/, std::size_t /*count*/) {}
  void on_number_list(Tag /*tag*/, const void* /*numbers*/, std::size_t /*count*/) {}

  Nothing begin_structure() { return {}; }
  void end_structure(const Nothing& /*structure*/) {}
  template <class Walk>
  STEPLOG_INLINE void on_structure(const Walk& walk) {
    const auto structure = self().begin_structure();
    walk();
    self().end_structure(structure);
  }
  /// `walk` calls the function that gives the members of `item`.
  template <class T, class Walk>
  STEPLOG_INLINE void on_members(const T& /*item*/, const Walk& walk) {
    walk();
  }

  Nothing begin_list(Tag /*tag*/) { return {}; }
  template <class List>
  void begin_element(List& /*list*/) {}
  template <class List>
  void end_element(List& /*list*/) {}
  void end_list(const Nothing& /*list*/, std::size_t /*count*/) {}

  // An element of a map.
  Nothing begin_map_key() { return {}; }
  template <class Key>
  void on_key(const Key& /*key*/, std::string_view /*prefix*/ = "") {}
  void begin_map_value(const Nothing& /*entry*/) {}
  void end_map_entry(const Nothing& /*entry*/) {}

  // The entries of a keyed collection.
  template <class Entries>
  STEPLOG_INLINE void on_entities(const Entries& entries, const Ranking& /*ranking*/) {
    self().on_entries(entries);
  }
  void begin_keyed() {}
  void begin_entity(std::uint64_t /*rank*/) {}
  void end_keyed() {}

  // A derived type or an alternative of a variant, whose label is its index unless one is given.
  Nothing begin_derived(const char* /*name*/) { return {}; }
  Nothing begin_alternative(std::uint32_t /*index*/, std::string_view /*label*/) { return {}; }
  void end_choice(const Nothing& /*choice*/) {}

  /// Returns the object's number if it was met before.
  std::optional<std::uint32_t> meet_shared(std::shared_ptr<const void> object, const std::type_info& type) {
    return self().memory().shared_objects.meet(std::move(object), type);
  }
  template <class Walk>
  void on_shared(const Walk& walk) {
    walk();
  }
  Deferments& deferments() { return self().memory().deferments; }
  static bool walks_unordered() { return true; }

  using Apart = void (*)(Derived& ar, const void* object);
  template <auto job, bool may_recurse>
  static void run_apart(Derived& ar, const void* object) {
    job(ar, object);
  }
  template <auto job>
  static void run_apart_unflattened(Derived& ar, const void* object) {
    job(ar, object);
  }
  template <auto job>
  void without_flattening(const void* object) {
    job(self(), object);
  }
  /// Calls `job` in a function that is never inlined, in the middle of an open structure.
  template <auto job>
  STEPLOG_NOINLINE void call_alone(const void* object) {
    job(self(), object);
  }
  void call_apart(Apart function, const void* object) { function(self(), object); }

 protected:
  using ArchiveCalls<Derived, true>::self;

  /// Calls `job(archive, object)`. An archive that hashes does that in a function of its own.
  template <auto job, bool may_recurse = true>
  STEPLOG_INLINE void apart(const void* object) {
    self().call_apart(&Derived::template run_apart<job, may_recurse>, object);
  }
};

}  // namespace steplog::detail
