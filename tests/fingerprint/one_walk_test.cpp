// One walk of the live state must give the fingerprints that docs/format.md defines for the saved value.
// Every round trip of the archive tests checks that too.

#include "archive/round_trip.hpp"
#include "archive/rows.hpp"
#include "archive/zoo.hpp"
#include "fingerprint/optimized_states.hpp"

namespace steplog::test {
namespace {

// Its members depend on a mask, and some of them share a name or have none.
struct Moody {
  std::uint32_t mask = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    for (std::uint32_t bit = 0; bit < 12; ++bit) {
      const std::uint32_t value = mask + bit;
      if ((mask >> bit & 1U) == 0) continue;
      bit % 3 == 0 ? ar(value) : ar(cereal::make_nvp(bit % 3 == 1 ? "x" : "value1", value));
    }
  }
};

// It makes its names at run time, in one buffer.
struct Nicknames {
  std::string first;
  std::uint32_t count = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    std::array<char, 64> name{};
    for (std::uint32_t i = 0; i < count; ++i) {
      cat(first, i, '\0').copy(name.data(), name.size());
      ar(cereal::make_nvp(name.data(), i));
    }
  }
};

template <class... Optionals>
struct Sparse {
  std::tuple<std::optional<Optionals>...> parts;
};

}  // namespace

TEST_CASE("one walk: random states of most types, with a table that grows or is too small") {
  SEEDED_RANDOM(random);
  Fingerprinter fingerprinter(GENERATE(1U, 12U, 128U, 4096U));
  for (int trial = 0; trial < 60; ++trial) check_one_walk(StateRef::to(Zoo::make(random)), fingerprinter);
}

TEST_CASE("one walk: a state that is compiled with optimization, as it changes") {
  SEEDED_RANDOM(random);
  Fingerprinter fingerprinter(max_paths);
  with_optimized_states(random, [&](const StateRef& state) { check_one_walk(state, fingerprinter); });
  CHECK(std::count(fingerprinter.paths().begin(), fingerprinter.paths().end(), "beasts[].speed#2") == 1);
}

TEMPLATE_TEST_CASE("one walk: rows that take vector code, in vectors and in hash maps", "", Packed, Doubles,
                   Padded, Branching, PartlyHashed) {
  SEEDED_RANDOM(random);
  Fingerprinter fingerprinter(128);
  for (const std::size_t count : {0U, 1U, 23U, 24U, 130U, 1500U, 1500U, 1400U}) {
    std::pair<std::vector<TestType>, std::unordered_map<std::uint64_t, TestType>> state;
    state.first = make_rows<TestType>(random, count, count % 100 == 0);
    for (const TestType& row : state.first) state.second[random.next() >> random.below(64)] = row;
    for (int change = 0; change < 3; ++change) {
      check_one_walk(StateRef::to(state), fingerprinter);
      if (count != 0) state.first[random.below(count)] = TestType::make(random, true);
    }
  }
}

TEST_CASE("one walk: integers in a row are one word, in any container") {
  using Seconds = std::chrono::duration<std::int32_t>;
  const std::vector<std::optional<std::int16_t>> gaps{1, 2, std::nullopt, 3, std::nullopt, std::nullopt,
                                                      4, 5};
  check_one_walk(StateRef::to(
      std::tuple(gaps, std::set{3, 1, 2}, std::deque<std::uint8_t>(700, 9), std::vector<Team>(40),
                 std::vector<Seconds>(9000, Seconds(3)), std::vector<bool>(5, true),
                 std::vector{std::list{1, 2}, std::list{3}}, std::map<int, int>{{1, 2}, {3, 4}},
                 std::vector<std::byte>(40'000), std::vector<double>(5000, -NAN), std::array<Team, 3>{},
                 std::vector<std::array<std::int8_t, 3>>(50))));
}

TEST_CASE("one walk: members that come and go, share a name, or are named at run time") {
  SEEDED_RANDOM(random);
  Fingerprinter fingerprinter(max_paths);
  for (int trial = 0; trial < 20; ++trial) {
    std::pair<std::vector<Moody>, std::vector<Nicknames>> state;
    for (int i = 0; i < 30; ++i) {
      state.first.push_back({static_cast<std::uint32_t>(random.next())});
      state.second.push_back({std::string(1, random.between('a', 'e')), random.between(0U, 3U)});
    }
    check_one_walk(StateRef::to(state), fingerprinter);
  }
  CHECK(std::count(fingerprinter.paths().begin(), fingerprinter.paths().end(), "second[].e2") == 1);
}

TEST_CASE("one walk: names that never stop coming do not make each step encode the state") {
  Fingerprinter fingerprinter(16);
  int times_shown = 0;
  HashStream stream;
  for (int step = 0; step < 3000; ++step) {
    const Nicknames state{cat("n", step, "_"), 30};
    REQUIRE(state_functions<Nicknames>.hash_fields(&state, stream, fingerprinter.begin_walk()));
    if (!fingerprinter.end_walk()) continue;
    ++times_shown;
    fingerprinter.grow(encode(state).shape);
  }
  CHECK(times_shown < 100);
  check_one_walk(StateRef::to(Nicknames{"last", 3}), fingerprinter);
}

TEST_CASE("a list with many forms describes each only once") {
  SEEDED_RANDOM(random);
  using Thing = Sparse<int, float, bool, char, short, double, long long>;
  const auto shape_bytes = [&](std::size_t count) {
    std::vector<Thing> things(count);
    for (Thing& thing : things)
      std::apply([&](auto&... part) { ((random.chance(1, 2) ? void(part.emplace()) : void()), ...); },
                 thing.parts);
    round_trip(things);
    return encode(things).shape.size();
  };
  CHECK(shape_bytes(2000) < 128 * encode(Thing()).shape.size() + 8);
}

TEST_CASE("a ranking sorts dense, sparse, clustered and equal ranks, and keeps the order of equal ones") {
  SEEDED_RANDOM(random);
  Ranking ranking;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> expected(random.below(trial % 10 == 0 ? 5000 : 100));
    const std::uint64_t spread = random.below(64);
    const std::uint64_t far = trial % 3 == 0 ? random.next() : 0;
    for (std::uint32_t i = 0; i < expected.size(); ++i)
      expected[i] = {trial % 4 == 1   ? i * (2 + spread % 5) / 2
                     : trial % 8 == 2 ? random.below(expected.size())
                                      : (random.next() >> spread) + (random.chance(1, 2) ? far : 0),
                     0};
    random.shuffle(expected);
    Ranking::Filler filler = ranking.begin(expected.size());
    for (std::uint32_t i = 0; i < expected.size(); ++i) {
      expected[i].second = i;
      filler.add(expected[i].first, nullptr);
    }
    ranking.sort(filler);
    std::sort(expected.begin(), expected.end());
    std::vector<std::pair<std::uint64_t, std::uint32_t>> sorted;
    for (std::size_t i = 0; i < ranking.size(); ++i) sorted.emplace_back(ranking[i].rank, ranking.origin(i));
    REQUIRE(sorted == expected);
  }
}

TEST_CASE("a ranking keeps its last order only for the very same ranks, with no tie to break") {
  Ranking ranking;
  const auto origins = [&](const std::vector<std::uint64_t>& ranks, Ranking::FindTieKey tie_key = nullptr) {
    Ranking::Filler filler = ranking.begin(ranks.size());
    for (const std::uint64_t& rank : ranks) filler.add(rank, &rank);
    ranking.sort(filler, tie_key);
    std::string order;
    for (std::size_t i = 0; i < ranking.size(); ++i) order += cat(ranking.origin(i));
    return order;
  };
  const Ranking::FindTieKey last_first = [](void* /*context*/, const void* item) {
    return Ranking::TieKey(~reinterpret_cast<std::uintptr_t>(item), 0);
  };
  CHECK(origins({7, 7, 2}) == "201");
  CHECK(origins({7, 7, 2}) == "201");
  CHECK(origins({7, 7, 2}, last_first) == "210");
  CHECK(origins({7, 7, 2}) == "201");
  CHECK(origins({7, 7}) == "01");
  CHECK(origins({7, 6}) == "10");
  ranking.begin(2).add(1, nullptr);  // An exception has cut this one short.
  CHECK(origins({1, 6}) == "01");
}

}  // namespace steplog::test
