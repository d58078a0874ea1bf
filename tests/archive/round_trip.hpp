#pragma once

#include "cli/json/writer.hpp"
#include "support/common.hpp"
#include "value/describe.hpp"

namespace steplog::test {

template <class T>
std::string json_of(const T& item) {
  std::string text;
  JsonWriter json([&text](std::string_view more) { text += more; });
  json.field(Tree(encode(item)).root());
  json.end_line();
  text.pop_back();
  return text;
}

/// Restores `item` from its snapshot and from its JSON, requires both to equal it, and returns the first.
template <class T>
std::unique_ptr<T> round_trip(const T& item) {
  INFO(json_of(item));
  auto from_script = std::make_unique<T>();
  decode(from_json(parse_json(json_of(item))), *from_script, Fit::script);
  CHECK(json_of(*from_script) == json_of(item));
  auto restored = std::make_unique<T>();
  decode(encode(item), *restored);
  CHECK(encode(*restored) == encode(item));
  CHECK(hash_state(*restored) == hash_state(item));
  return restored;
}

/// `item` reads as `json`, comes back whole, and does not hash like a default one.
template <class T>
void check_type(const T& item, std::string_view json) {
  CHECK(json_of(item) == json);
  CHECK(hash_state(*round_trip(item)) != hash_state(T()));
}

}  // namespace steplog::test
