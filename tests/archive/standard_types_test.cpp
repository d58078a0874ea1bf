#include <atomic>
#include <cereal/types/complex.hpp>
#include <cereal/types/unordered_map.hpp>
#include <queue>
#include <random>
#include <stack>
#include <valarray>

#include "archive/round_trip.hpp"

namespace steplog::test {

TEST_CASE("numbers and strings keep every bit") {
  enum class Suit : std::uint8_t { none, hearts };
  check_type(std::tuple(true, '\xff', std::int8_t{-128}, Suit::hearts, std::byte{9}),
             R"({"value0":true,"value1":255,"value2":-128,"value3":1,"value4":9})");
  check_type(std::pair(INT64_MIN, UINT64_MAX),
             R"({"first":"-9223372036854775808","second":"18446744073709551615"})");
  check_type(std::array{0.1F, -0.0F, INFINITY, NAN, std::bit_cast<float>(0xffc00001U), 7.038531e-26F, 1e-45F},
             R"([0.1,-0.0,"inf","nan","nan:0xffc00001",7.038530691851209e-26,1e-45])");
  check_type(std::vector{0.1, 1e300, -HUGE_VAL}, R"([0.1,1e+300,"-inf"])");
  check_type(Strings{"a\"\\\x1b\x7fé", "\xff", std::string(1, '\0')},
             R"(["a\"\\\u001b\u007fé",[255],"\u0000"])");
  check_type(std::u16string(u"hi"), "[104,105]");
}

TEST_CASE("standard sequences are saved and restored") {
  check_type(std::vector{true, false}, "[true,false]");
  check_type(std::vector<std::vector<int>>{{}, {1}, {}, {2, 3}}, "[[],[1],[],[2,3]]");
  check_type(std::deque{1, 2}, "[1,2]");
  check_type(std::list{1, 2}, "[1,2]");
  check_type(std::forward_list{1, 2}, "[1,2]");
  check_type(std::valarray{1, 2}, "[1,2]");
  check_type(std::array<std::string, 2>{"a", "b"}, R"(["a","b"])");
  check_type(std::stack(std::deque{1, 2}), "[1,2]");
  check_type(std::queue(std::deque{1, 2}), "[1,2]");
  check_type(std::bitset<5>(6), R"("00110")");
}

TEST_CASE("standard maps and sets are saved and restored") {
  check_type(std::set{2, 1}, "[1,2]");
  check_type(std::multiset{1, 1}, "[1,1]");
  check_type(std::unordered_set{5, -1, 3}, "[-1,3,5]");
  check_type(std::unordered_multiset{5, 5, 3}, "[3,5,5]");
  check_type(std::map<std::string, int>{{"a", 1}}, R"([{"key":"a","value":1}])");
  check_type(std::multimap<int, int>{{1, 3}, {1, 2}}, R"([{"key":1,"value":3},{"key":1,"value":2}])");
  check_type(std::unordered_map<int, int>{{1, 2}, {0, 3}}, R"([{"key":0,"value":3},{"key":1,"value":2}])");
  check_type(std::unordered_multimap<int, int>{{1, 2}, {1, 2}},
             R"([{"key":1,"value":2},{"key":1,"value":2}])");
}

TEST_CASE("standard wrappers are saved and restored") {
  check_type(std::vector<std::optional<int>>{1, {}, 2}, "[1,null,2]");
  check_type(std::optional<std::optional<int>>(std::in_place), R"({"value":null})");
  check_type(std::vector<std::variant<std::monostate, int, std::string>>{{}, 4, "x"},
             R"([{"type":0,"value":{}},{"type":1,"value":4},{"type":2,"value":"x"}])");
  check_type(std::make_unique<int>(3), "3");
  check_type(std::chrono::milliseconds(12), "12");
  check_type(std::chrono::steady_clock::time_point(std::chrono::nanoseconds(5)), "5");
  check_type(std::atomic<int>(4), "4");
  check_type(std::complex<float>(1, 2), R"({"real":1.0,"imag":2.0})");
}

TEST_CASE("a restored priority queue pops ties as the original does") {
  using Job = std::pair<int, int>;
  struct ByFirst {
    bool operator()(const Job& a, const Job& b) const { return a.first < b.first; }
  };
  std::priority_queue<Job, std::vector<Job>, ByFirst> queue;
  for (int i = 0; i < 50; ++i) queue.emplace(i % 3, i);
  for (const auto restored = round_trip(queue); !queue.empty(); queue.pop(), restored->pop()) {
    REQUIRE(restored->top() == queue.top());
  }
}

TEMPLATE_TEST_CASE("a restored Mersenne engine goes on as the original does", "", std::mt19937,
                   std::mt19937_64) {
  for (const unsigned drawn : {0U, 1U, 311U, 312U, 623U, 624U, 2000U}) {
    TestType engine(42);
    engine.discard(drawn);
    const auto restored = round_trip(engine);
    CHECK(hash_state(engine) != hash_state(TestType(43)));
    bool same = true;
    for (int i = 0; i < 2000; ++i) same = same && (*restored)() == engine();
    CHECK(same);
  }
}

TEST_CASE("the order of an unordered container changes neither the hash nor the snapshot") {
  SEEDED_RANDOM(random);
  std::vector<std::pair<std::string, int>> items;
  items.reserve(200);
  for (int i = 0; i < 200; ++i) items.emplace_back(cat("key", i % 150), i);
  const std::unordered_multimap<std::string, int> a(items.begin(), items.end());
  random.shuffle(items);
  std::unordered_multimap<std::string, int> b(items.begin(), items.end(), 4096);
  REQUIRE(!std::equal(a.begin(), a.end(), b.begin()));
  CHECK(hash_state(a) == hash_state(b));
  CHECK(encode(a) == encode(b));
  std::swap(b.find("key100")->second, b.find("key101")->second);
  CHECK(hash_state(a) != hash_state(b));
}

}  // namespace steplog::test
