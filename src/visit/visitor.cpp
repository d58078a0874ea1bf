#include "steplog/visitor.hpp"

#include "steplog/detail/visit/visited_value.hpp"
#include "visit/engine_base.hpp"

namespace steplog {
namespace detail {
namespace {

template <bool is_list>
constexpr ValueFunctions number_functions() {
  constexpr auto save = [](auto& ar, void* object) {
    const auto [tag, first, count] = *static_cast<NumberSpan*>(object);
    if (is_list) ar.on_count(count);
    is_list || count == 0 ? ar.on_number_list(tag, first, count) : ar.on_number_array(tag, first, count);
  };
  return {save, save, save, save, [](Loader& loader, const Field& field, void* numbers) {
            load_numbers(loader.source(), field, *static_cast<NumberSpan*>(numbers));
          }};
}

ErasedValue erased(const void* visited) { return {const_cast<void*>(visited), &visited_value_functions}; }

}  // namespace

constinit const ValueFunctions number_array_functions = number_functions<false>();
constinit const ValueFunctions number_list_functions = number_functions<true>();

constinit const ValueFunctions visited_value_functions = [] {
  constexpr auto save = [](auto& ar, void* object) {
    const auto& value = *static_cast<const VisitedValue*>(object);
    run_visit_of_value(ar, value.object, value.visit);
  };
  return ValueFunctions{save, save, save, save, [](Loader& loader, const Field& field, void* object) {
                          const auto& value = *static_cast<const VisitedValue*>(object);
                          run_visit_of_value(loader, field, value.object, value.visit);
                        }};
}();

constinit const StateFunctions visited_state_functions{
    [](const void* object, HashStream& stream, Buffer* sink) {
      const ErasedValue state = erased(object);
      return hash_typed<ErasedValue>(&state, stream, sink);
    },
    [](const void* object, HashStream& stream, Place& root) {
      const ErasedValue state = erased(object);
      return hash_typed_fields<ErasedValue>(&state, stream, root);
    },
    [](const void* object, Encoder& encoder, Value& into, Fields fields) {
      const ErasedValue state = erased(object);
      encode_state<ErasedValue>(&state, encoder, into, fields);
    }};

void load_visited_state(const VisitedValue& state, Loader& loader, const Field& from, Fit fit,
                        std::uint64_t budget) {
  ErasedValue value = erased(&state);
  load_state<ErasedValue>(&value, loader, from, fit, budget);
}

std::uint64_t hash_visited_once(const VisitedValue& state) { return hash_once(erased(&state)); }

void encode_visited_input(const VisitedValue& input, Encoder& encoder, Value& into, Fields fields) {
  encoder.encode(erased(&input), into, fields);
}

void load_visited_input(const VisitedValue& input, Loader& loader, const Field& from, Fit fit,
                        std::uint64_t budget) {
  ErasedValue value = erased(&input);
  loader.load(from, value, fit, budget);
}

}  // namespace detail

void Visitor::text(const char* name, char* letters, std::size_t room) {
  const std::string_view now(letters,
                             static_cast<std::size_t>(std::find(letters, letters + room, '\0') - letters));
  const std::string_view saved = engine_->text(name, now, room);
  if (!loading()) return;
  std::copy(saved.begin(), saved.end(), letters);
  if (saved.size() < room) letters[saved.size()] = '\0';
}

void Visitor::bytes(const char* name, void* block, std::size_t size) {
  detail::NumberSpan numbers{detail::Tag::u8, block, size};
  engine_->value(name, {&numbers, &detail::number_array_functions});
}

}  // namespace steplog
