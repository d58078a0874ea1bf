#pragma once

#include <span>
#include <string>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/reflect/enum_names.hpp"
#include "steplog/detail/reflect/members.hpp"
#include "steplog/detail/visit/engine.hpp"

#if STEPLOG_HAS_CEREAL
#include "steplog/detail/archive/typed_functions.hpp"
#else
#include "steplog/detail/visit/library_types.hpp"
#endif

namespace steplog {

class Visitor;

namespace detail {
template <class T>
void visit_value(Visitor& visitor, const char* name, T& value);
struct VisitorAccess;

/// It is const, and does not stand for something else that is not.
template <class T>
concept IsConstant =
    std::is_const_v<T> && !KeyedSource<T> && !Spreads<T> && !is_reference<std::remove_const_t<T>>;
}  // namespace detail

/// Walks a state that no list of members can describe, such as one with linked lists, unions or globals. Give
/// the type a member `void visit(steplog::Visitor&)`. That one function hashes, saves and loads, and works on
/// the live state with no copy. docs/state.md has recipes.
///
/// `visit` may be called several times a step, and must change nothing unless `loading` is true. What is
/// loaded comes from a recording, so check any number that is used as an index or a size.
///
/// `visit` begins inside the type's own object. Each `begin_` call needs an `end`. Inside a list or a map,
/// names are ignored and may be null. No call throws: after an error the calls do nothing, and the error is
/// reported once `visit` has returned.
class Visitor {
 public:
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;

  /// Returns whether the saved values are being written into the game.
  [[nodiscard]] bool loading() const { return engine_->is_loading; }

  /// Visits a value of any type that a state may hold, or the result of `keyed`, `ref` or `unhashed`. A
  /// constant keeps its value when loading.
  template <class T>
  void field(const char* name, T&& value) {
    if (detail::IsConstant<std::remove_reference_t<T>> && loading()) return engine_->skip(name);
    detail::visit_value(*this, name, const_cast<std::remove_cvref_t<T>&>(value));
  }
  /// Visits the next element of the open list. In a map these are a key and its value in turn.
  template <class T>
  void element(T&& value) {
    field(nullptr, value);
  }
  /// Visits `count` elements of the open list. If they are all of them, this is as fast as a vector.
  template <class T>
  void elements(T* first, std::size_t count);

  /// Visits the text in an array of `room` chars, up to its first zero.
  void text(const char* name, char* letters, std::size_t room);
  /// Visits a block of memory whose size never changes.
  void bytes(const char* name, void* block, std::size_t size);
  /// Visits an integer whose values from 0 up have names. A C++ enum needs only `field`.
  template <std::integral T>
  void enumeration(const char* name, T& value, std::span<const char* const> names) {
    engine_->enumeration(name, detail::tag_of<T>(), &value, {names});
  }

  /// Opens an object. Returns false if its members are not wanted, as after an error. They may then be left
  /// out, and a visit that recurses must leave them out.
  bool begin_object(const char* name) { return engine_->begin_object(name); }
  /// Says that the open object is `object`, so that a `ref` to a T can point to it.
  template <class T>
  void target(const T& object) {
    engine_->target(std::addressof(object), detail::key_of_target<T>());
  }

  /// Opens a list. Leave `count` out if it is not known. When loading, it returns how many elements were
  /// saved, and the game must make and visit exactly those.
  std::size_t begin_list(const char* name, std::size_t count = detail::uncounted) {
    return engine_->begin_list(name, detail::ListKind::list, count);
  }
  /// Does the same for a map. The order of its entries is hashed, so it must not depend on addresses.
  std::size_t begin_map(const char* name, std::size_t count = detail::uncounted) {
    return engine_->begin_list(name, detail::ListKind::map, count);
  }
  /// Does the same for entities, whose keys are their ids: integers, enums or strings.
  std::size_t begin_keyed(const char* name, std::size_t count = detail::uncounted) {
    return engine_->begin_list(name, detail::ListKind::keyed, count);
  }

  /// Opens an object that is case number `index` of those in `names`, as for a union or a function pointer.
  /// It returns the saved case when loading, which is always one of them, and otherwise `index`.
  std::size_t begin_choice(const char* name, std::size_t index, std::span<const char* const> names) {
    return engine_->begin_choice(name, index, names.size(), {names}, true);
  }
  /// Visits a value that may be absent. It returns whether the saved one was there when loading, and
  /// otherwise `is_present`. If that is true, visit the value next, under any name. It needs no `end`.
  bool optional(const char* name, bool is_present) { return engine_->optional(name, is_present); }

  /// The members from here to the matching `end` are saved and loaded, but not hashed. Returns false if they
  /// are not wanted now.
  bool begin_unhashed() { return engine_->begin_unhashed(); }

  /// Closes what was opened last.
  void end() { engine_->end(); }

  /// Makes the visit fail with this message, as for a loaded number that makes no sense.
  void fail(std::string_view problem) { engine_->fail(problem); }

 private:
  friend struct detail::VisitorAccess;

  explicit Visitor(detail::VisitEngine& engine) : engine_(&engine) {}

  detail::VisitEngine* engine_;
};

}  // namespace steplog

#include "steplog/detail/visit/visit_value.hpp"

#if !STEPLOG_HAS_CEREAL
#include "steplog/detail/visit/flat_rows.hpp"
#include "steplog/detail/visit/visit_standard.hpp"
#endif
