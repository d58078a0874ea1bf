#include "archive/round_trip.hpp"
#include "games/toy_world.hpp"

namespace steplog::test {
namespace {

template <class T>
std::string script_error(std::string_view json) {
  T item{};
  return error_of([&] { decode(from_json(parse_json(json)), item, Fit::script); }).what();
}

}  // namespace

TEST_CASE("a value that does not fit its field is refused, with its path") {
  CHECK(script_error<toy::Input>(R"({"turn": 128})") == "turn: 128 is out of range: -128 to 127");
  CHECK(script_error<toy::Input>(R"({"token": -1})") ==
        "token: -1 is out of range: 0 to 18446744073709551615");
  CHECK(script_error<toy::Input>(R"({"left": 2})") == "left: expected true or false, found 2");
  CHECK(script_error<toy::Input>(R"({"lefty": true})") == "lefty: unknown field");
  CHECK_HAS(script_error<toy::Input>(R"({"turn": 1.5})"), "turn: expected a whole number");
  CHECK_HAS(script_error<toy::Input>(R"({"throttle": 1e39})"), "out of range for a 32-bit float");
  CHECK_HAS(script_error<toy::Input>(R"({"throttle": "nan:0x1"})"), "expected a number");
  CHECK_HAS(script_error<toy::Input>(R"({"say": 5})"), "say: expected a string");
  CHECK_HAS(script_error<std::vector<toy::Unit>>(R"([{}, {"hp": true}])"), "[1].hp: expected a whole number");
  CHECK_HAS((script_error<std::array<int, 2>>("[1]")), "expected 2 elements, found 1");
  CHECK_HAS(script_error<std::set<int>>("[1, 1]"), "this key comes twice");
  CHECK_HAS(script_error<std::variant<int>>(R"({"type": 1, "value": 0})"), "expected a variant");
}

TEST_CASE("a bool of 2 is refused") {
  Value value = encode(true);
  value.data.data()[0] = 2;
  bool loaded = false;
  CHECK_HAS(error_of([&] { decode(value, loaded); }).what(), "expected true or false");
}

TEST_CASE("a small value cannot take a lot of memory") {
  Value lying = encode(std::vector<int>{1});
  store_bytes(lying.data.data(), std::uint32_t{1} << 30U);
  store_bytes(lying.data.data() + 4, std::uint32_t{1} << 30U);
  CHECK(error_of([&] { Tree{lying}; }).code() == Errc::damaged);

  std::vector<std::optional<std::array<char, 1'000'000>>> huge;
  CHECK(error_of([&] { decode(encode(std::vector<std::optional<int>>(5000)), huge); }).code() == Errc::limit);
  CHECK(huge.capacity() == 0);
}

TEST_CASE("any change to a snapshot is loaded or refused, and never overruns") {
  SEEDED_RANDOM(random);
  using Mixed = std::map<std::string, std::vector<std::variant<toy::Unit, std::optional<std::string>>>>;
  const Value sound = encode(Mixed{{"a", {toy::Unit(), "x", std::nullopt, toy::Unit()}}, {"b", {}}});
  int refused = 0;
  constexpr int trials = 3000;
  for (int i = 0; i < trials; ++i) {
    Value value = sound;
    Buffer& part = random.chance(1, 2) ? value.shape : value.data;
    part.data()[random.below(part.size())] =
        static_cast<std::uint8_t>(random.below(random.chance(1, 2) ? 40 : 256));
    try {
      Mixed loaded;
      decode(value, loaded);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > trials / 2);
  CHECK(refused < trials);
}

}  // namespace steplog::test
