#pragma once

#include <exception>
#include <new>
#include <utility>

#include "steplog/error.hpp"
#include "steplog/visitor.hpp"

namespace steplog::detail {

/// Says that a visit's calls go to the SavingEngine of a Hasher or of a FieldHasher, and may take its short
/// paths. The C API then makes no virtual call.
enum class Shortcut : std::uint8_t { none, hasher, field_hasher };

/// Stands in for another engine while a part of the state is passed over, and for good after an error. To the
/// game it looks like saving, so the game changes nothing.
class SkippingEngine final : public VisitEngine {
 public:
  SkippingEngine(Visitor& visitor, Shortcut& shortcut) : visitor_(visitor), shortcut_(shortcut) {
    reads_values = false;
  }

  /// Takes over until the value that was begun has ended, and then gives the visitor back to `engine`.
  void skip_until_end(VisitEngine& engine) { take_over(&engine, 1); }
  /// Takes over for the one value that comes next.
  void skip_value(VisitEngine& engine) { take_over(&engine, 0); }
  void skip_all() { take_over(nullptr, 1); }

  void number(const char* /*name*/, Tag /*tag*/, void* /*number*/) override { end_value(); }
  void enumeration(const char* /*name*/, Tag /*tag*/, void* /*number*/, const Names& /*names*/) override {
    end_value();
  }
  std::string_view text(const char* /*name*/, std::string_view text, std::size_t /*max_size*/) override {
    end_value();
    return text;
  }
  void reference(const char* /*name*/, void* /*pointer*/, TargetKey /*type*/) override { end_value(); }
  void value(const char* /*name*/, const ErasedValue& /*value*/) override { end_value(); }
  bool whole_list(const ErasedValue& /*list*/, std::size_t /*count*/) override { return true; }
  bool flat_rows(const FlatRows& /*rows*/) override { return true; }
  bool begin_object(const char* /*name*/) override { return begin_unhashed(); }
  void target(const void* /*object*/, TargetKey /*type*/) override {}
  std::size_t begin_list(const char* /*name*/, ListKind /*kind*/, std::size_t count) override {
    ++depth_;
    return unchanged(count);
  }
  std::size_t begin_choice(const char* /*name*/, std::size_t index, std::size_t /*count*/,
                           const Names& /*names*/, bool opens_object) override {
    depth_ += opens_object ? 1 : 0;
    return index;
  }
  bool optional(const char* /*name*/, bool is_present) override {
    if (!is_present) end_value();
    return is_present;
  }
  bool begin_unhashed() override {
    ++depth_;
    return false;
  }
  void end() override {
    --depth_;
    end_value();
  }
  std::uint32_t entity_order(std::uint32_t order, std::uint64_t /*rank*/) override { return order; }
  void fail(std::string_view /*problem*/) override {}

  /// What `begin_list` returns when nothing is loaded.
  static std::size_t unchanged(std::size_t count) { return count == uncounted ? 0 : count; }

 private:
  void take_over(VisitEngine* resumes, std::size_t depth) {
    resumes_ = resumes;
    depth_ = depth;
    VisitorAccess::engine(visitor_) = this;
    resumed_shortcut_ = std::exchange(shortcut_, Shortcut::none);
  }
  void end_value() {
    if (depth_ != 0 || resumes_ == nullptr) return;
    VisitorAccess::engine(visitor_) = resumes_;
    shortcut_ = resumed_shortcut_;
  }

  Visitor& visitor_;
  Shortcut& shortcut_;
  VisitEngine* resumes_ = nullptr;
  Shortcut resumed_shortcut_ = Shortcut::none;
  std::size_t depth_ = 0;
};

/// What the engines that save and the one that loads have in common: a visitor, and the keeping of errors.
class GuardedEngine : public VisitEngine {
 public:
  /// Returns the engine of a visit that has just begun.
  static GuardedEngine& of(Visitor& visitor) { return static_cast<GuardedEngine&>(engine_of(visitor)); }

  Visitor& visitor() { return visitor_; }

  Shortcut shortcut = Shortcut::none;
  /// The C API keeps its tables here.
  void* context = nullptr;

 protected:
  GuardedEngine() = default;
  ~GuardedEngine() = default;

  /// Calls `visit`, and then throws the error that was kept, if there is one.
  void run(void* object, void (*visit)(void* object, Visitor& visitor)) {
    visit(object, visitor_);
    if (error_) std::rethrow_exception(error_);
    if (VisitorAccess::engine(visitor_) != this) throw_unbalanced();
  }

  /// Returns whether `work` came to its end.
  template <class Work>
  bool guarded(const Work& work) {
    try {
      work();
      return true;
    } catch (...) {
      keep_error();
      return false;
    }
  }

  /// False once there is an error.
  [[nodiscard]] bool is_running() const { return !error_; }
  SkippingEngine& skipper() { return skipper_; }

  [[noreturn]] STEPLOG_NOINLINE static void throw_misuse(std::string_view problem) {
    throw Error(Errc::misuse, std::string("a visit ").append(problem));
  }
  [[noreturn]] static void throw_unbalanced() { throw_misuse("must end just what it has begun"); }

 private:
  STEPLOG_NOINLINE void keep_error() {
    error_ = std::current_exception();
    if (!error_) throw;  // It is no C++ exception, but the thread being cancelled.
    skipper_.skip_all();
  }

  Visitor visitor_ = VisitorAccess::make(*this);
  SkippingEngine skipper_{visitor_, shortcut};
  std::exception_ptr error_;
};

[[noreturn]] STEPLOG_NOINLINE inline void throw_no_number() {
  throw Error(Errc::invalid_argument, "a number has no known type");
}

/// Calls `use` with a pointer to the C++ type of a number. The number may not be aligned.
template <class Use>
void as_number(Tag tag, void* at, const Use& use) {
  switch (tag) {
    case Tag::boolean: return use(static_cast<bool*>(at));
    case Tag::character: return use(static_cast<char*>(at));
    case Tag::u8: return use(static_cast<std::uint8_t*>(at));
    case Tag::i8: return use(static_cast<std::int8_t*>(at));
    case Tag::u16: return use(static_cast<std::uint16_t*>(at));
    case Tag::i16: return use(static_cast<std::int16_t*>(at));
    case Tag::u32: return use(static_cast<std::uint32_t*>(at));
    case Tag::i32: return use(static_cast<std::int32_t*>(at));
    case Tag::u64: return use(static_cast<std::uint64_t*>(at));
    case Tag::i64: return use(static_cast<std::int64_t*>(at));
    case Tag::f32: return use(static_cast<float*>(at));
    case Tag::f64: return use(static_cast<double*>(at));
    default: throw_no_number();
  }
}

/// Tells `ar` of the number at `at`.
template <class Archive>
void save_number(Archive& ar, Tag tag, void* at) {
  as_number(tag, at, [&]<class T>(T* /*typed*/) {
    // A bool with other bits than 0 or 1 must keep them.
    alignas(T) std::array<unsigned char, sizeof(T)> copy;
    std::memcpy(copy.data(), at, sizeof(T));
    ar.on_number(*reinterpret_cast<const T*>(copy.data()));
  });
  if constexpr (std::is_same_v<Archive, Encoder>) ar.correct_address(at);
}

void load_number(const FieldSource& source, const Field& field, Tag tag, void* at);
/// Loads exactly `count` of them.
void load_numbers(const FieldSource& source, const Field& field, const NumberSpan& numbers);

/// Makes the functions of a `Walker`, which has `template <class Archive> void save(Archive&)` and
/// `void load(Loader&, const Field&)`.
template <class Walker>
constexpr ValueFunctions functions_of_walker() {
  constexpr auto save = [](auto& ar, void* walker) { static_cast<Walker*>(walker)->save(ar); };
  return {save, save, save, save, [](Loader& loader, const Field& field, void* walker) {
            static_cast<Walker*>(walker)->load(loader, field);
          }};
}

/// Walks a VisitedValue.
extern const ValueFunctions visited_value_functions;

/// Does what `run_visit` does, for a function that visits one value and not the members of an object.
template <class Archive>
void run_visit_of_value(Archive& ar, void* object, void (*visit)(void* object, Visitor& visitor));
void run_visit_of_value(Loader& loader, const Field& field, void* object,
                        void (*visit)(void* object, Visitor& visitor));

}  // namespace steplog::detail
