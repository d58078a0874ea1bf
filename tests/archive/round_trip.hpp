#pragma once

#include "cli/json/writer.hpp"
#include "layout/framed_hash.hpp"
#include "layout/state_comparer.hpp"
#include "session/current_state.hpp"
#include "session/restore_state.hpp"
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

/// The hash of `item`, taken with no fast path.
template <class T>
std::uint64_t plain_hash(const T& item) {
  HashStream stream;
  return Hasher::hash(item, stream, root_of(item), Hasher::Mode::plain);
}

inline Value saved_state(const StateRef& state, Fields fields = Fields::all) {
  Value value;
  Encoder encoder;
  state.functions->encode(state.object, encoder, value, fields);
  return value;
}

/// Requires that one walk gives the hash, and the fingerprints that docs/format.md defines for the saved
/// value. `fingerprinter` may have seen other states before.
inline void check_one_walk(const StateRef& state, Fingerprinter& fingerprinter) {
  CurrentState walked;
  walked.reset(state);
  const std::span<const std::uint16_t> taken = walked.fingerprints(fingerprinter);
  Fingerprinter from_value(0, nullptr);
  from_value.follow(fingerprinter.paths());
  const std::span<const std::uint16_t> defined = from_value.take(saved_state(state, Fields::hashed));
  REQUIRE(taken.size() == defined.size());
  for (std::size_t i = 0; i < taken.size(); ++i) {
    if (taken[i] != defined[i]) FAIL("the fingerprint of '" << fingerprinter.paths()[i] << "' differs");
  }
  CurrentState hashed;
  hashed.reset(state);
  REQUIRE(walked.hash() == hashed.hash());
}

/// Requires that the hash can be worked out from a framed value, also after that was taken apart and put
/// together.
inline void check_framing(const StateRef& state) {
  Value framed;
  Encoder encoder;
  encoder.note_framing(false);
  state.functions->encode(state.object, encoder, framed, Fields::hashed);
  CurrentState own;
  own.reset(state);
  Buffer scratch;
  REQUIRE(framed_hash(Tree(framed).root(), scratch) == own.hash());
  StateComparer comparer({});
  comparer.note_logged(saved_state(state), 0);
  REQUIRE(comparer.compare({own.hash()}, {0, &framed, true}, 0).by == Trial::By::hash);
}

/// Does both, the first twice, and requires that the walk has found the paths that the saved value has.
inline void check_one_walk(const StateRef& state) {
  Fingerprinter fingerprinter(max_paths);
  check_one_walk(state, fingerprinter);
  check_one_walk(state, fingerprinter);
  Fingerprinter from_value(max_paths);
  from_value.take(saved_state(state, Fields::hashed));
  REQUIRE(fingerprinter.paths() == from_value.paths());
  check_framing(state);
}

/// Restores `item` from its snapshot and from its JSON, requires both to equal it, and returns the first.
template <class T>
std::unique_ptr<T> round_trip(const T& item) {
  INFO(json_of(item));
  check_one_walk(StateRef::to(item));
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
