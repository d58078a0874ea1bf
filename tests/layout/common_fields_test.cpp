#include "cli/report/layout_json.hpp"
#include "layout/replays.hpp"
#include "layout/state_comparer.hpp"

namespace steplog::test {
namespace {

constexpr std::uint64_t no_bug = ~std::uint64_t{0};

// A game whose state is whatever `describe` gives for a step. It cannot be loaded.
struct Scripted {
  std::function<void(Visitor&, std::int32_t step)> describe;
  std::int32_t now = 0;

  void update(std::uint64_t step) { now = static_cast<std::int32_t>(step + 1); }
  void visit(Visitor& visitor) const { describe(visitor, now); }
};

// Named numbers, each a function of the step.
using Numbers = std::vector<std::pair<const char*, std::function<std::int32_t(std::int32_t)>>>;
Scripted numbers(Numbers all) {
  return {[all = std::move(all)](Visitor& v, std::int32_t step) {
    for (const auto& [name, value] : all) v.field(name, value(step));
  }};
}
std::int32_t zero(std::int32_t /*step*/) { return 0; }
std::int32_t once(std::int32_t step) { return step; }
std::int32_t twice(std::int32_t step) { return 2 * step; }
std::int32_t thrice(std::int32_t step) { return 3 * step; }
// It goes wrong in step 20.
std::int32_t slips(std::int32_t step) { return step > 20 ? 2 * step + 1 : 2 * step; }

std::string warnings_of(const Finding& finding) {
  std::string all;
  for (const Warning& warning : finding.warnings) all += warning.text + '\n';
  return all;
}

void check_harmless(const Finding& finding, const Strings& changes, bool is_by_hash = true) {
  INFO(finding.message);
  CHECK(finding.verdict == Verdict::match);
  CHECK(changes_of(finding) == changes);
  CHECK((finding.coverage.value().by_fingerprints == 0) == is_by_hash);
}

void check_regression(const Finding& finding, std::uint64_t step) {
  CHECK(finding.verdict == Verdict::diverged);
  CHECK(finding.step == step);
}

struct Cell {
  std::int32_t x = 0;
  std::int32_t y = 0;
  bool operator==(const Cell&) const = default;
};
struct WideCell {
  std::int64_t y = 0;
  std::int32_t x = 0;
  bool operator==(const WideCell&) const = default;
};
struct HashCell {
  std::size_t operator()(const auto& cell) const { return static_cast<std::size_t>(cell.x); }
};

template <class Key>
Scripted visited_cells() {
  return {[](Visitor& v, std::int32_t step) {
    std::unordered_map<Key, std::int32_t, HashCell> cells;
    for (std::int32_t i = 0; i < step % 9; ++i) {
      Key key;
      key.y = (key.x = i) * 3;
      cells[key] = step;
    }
    v.field("cells", cells);
  }};
}

struct Hero {
  std::int32_t hp = 0;
};

template <bool leader_is_first>
struct Party {
  std::vector<std::shared_ptr<Hero>> heroes{std::make_shared<Hero>(), std::make_shared<Hero>()};
  std::shared_ptr<Hero> leader = heroes[1];
  std::shared_ptr<Hero> guide = std::make_shared<Hero>();
  std::uint64_t bug = no_bug;

  void update(std::uint64_t step) {
    leader = heroes[(step / 5 + (step == bug ? 1 : 0)) % 2];
    ++heroes[step % 2]->hp;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    leader_is_first ? ar(CEREAL_NVP(guide), CEREAL_NVP(leader), CEREAL_NVP(heroes))
                    : ar(CEREAL_NVP(heroes), CEREAL_NVP(leader));
  }
};

struct Beast {
  std::int32_t hp = 0;
};

template <bool has_changed>
struct Herds {
  std::vector<Beast> calves{{}, {}};
  std::vector<Beast> cows{{1}, {2}};
  std::vector<Beast> bulls{{3}, {4}, {5}};
  Beast* loudest = nullptr;
  std::uint64_t bug = no_bug;

  void update(std::uint64_t step) {
    loudest = step == bug ? &bulls[2] : step < 10 ? nullptr : step % 3 == 0 ? &cows[1] : &bulls[step % 2];
    if (step == 25) calves.resize(3);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    has_changed ? ar(CEREAL_NVP(calves), CEREAL_NVP(bulls), CEREAL_NVP(cows))
                : ar(CEREAL_NVP(cows), CEREAL_NVP(bulls));
    ar(ref(CEREAL_NVP(loudest)));
  }
};

// Its route has a stop only now and then, and never in a keyframe of the last two seconds.
template <bool has_height>
struct Patrol {
  struct Stop {
    std::int32_t x = 1;
    std::int32_t height = 2;

    template <class Archive>
    void serialize(Archive& ar) {
      has_height ? ar(CEREAL_NVP(x), CEREAL_NVP(height)) : ar(CEREAL_NVP(x));
    }
  };
  struct Walk {
    std::vector<Stop> route;

    template <class Archive>
    void serialize(Archive& ar) {
      ar(CEREAL_NVP(route));
    }
  };

  std::variant<Walk, bool> plan;

  void update(std::uint64_t step) { std::get<Walk>(plan).route.resize(step == 2 || step == 36 ? 1 : 0); }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(plan));
  }
};

}  // namespace

TEST_CASE_METHOD(Commit, "a flight recorder's paths show a list within a variant that no saved state shows") {
  options.keep_last_seconds = 2;
  const Finding finding = judge(Patrol<true>(), Patrol<false>());
  CHECK(finding.verdict == Verdict::match);
  CHECK(changes_of(finding) == Strings{"-plan.route[].height"});
}

TEST_CASE_METHOD(Commit,
                 "pointers keep the log's hash when objects are added or moved before their targets") {
  options.detail = GENERATE(Detail::hash, Detail::fields, Detail::full);
  check_harmless(judge(Herds<false>(), Herds<true>()), {"+calves", "state reordered"});
  for (const std::uint64_t step : {5U, 20U})
    check_regression(judge(Herds<false>(), Herds<true>{.bug = step}), step);
  if (options.detail == Detail::hash) return;
  const Finding removed = judge(Herds<true>(), Herds<false>());
  check_harmless(removed, {"-calves", "state reordered"}, options.detail == Detail::full);
  CHECK(removed.coverage->not_compared.contains("loudest"));
}

TEST_CASE_METHOD(Commit, "a key or a count that changes is data, with and without common fields") {
  const auto table = [](std::int32_t key_comes) {
    return Scripted{[=](Visitor& v, std::int32_t step) {
      v.field("a", step);
      if (step > key_comes) v.field("b", 1);
    }};
  };
  const auto counted_items = [](std::int32_t item_comes) {
    return Scripted{[=](Visitor& v, std::int32_t step) {
      const std::int32_t count = step > item_comes ? 3 : 2;
      v.field(nullptr, count);
      for (std::int32_t i = 0; i < count; ++i) v.field(nullptr, step + 7);
    }};
  };
  options.detail = GENERATE(Detail::hash, Detail::fields, Detail::full);
  const LayoutOptions layout{GENERATE(false, true)};
  for (const auto& [logged, played] : {std::pair(99, 20), std::pair(20, 99), std::pair(30, 20)}) {
    for (const Finding& finding : {judge(table(logged), table(played), layout),
                                   judge(counted_items(logged), counted_items(played), layout)}) {
      check_regression(finding, 20);
      CHECK(!finding.has_other_layout());
      CHECK_LACKS(finding.message, "layout");
    }
  }
  const Finding at_start = judge(counted_items(99), counted_items(-1), layout);
  CHECK(at_start.verdict == Verdict::start_differs);
  CHECK(!at_start.has_other_layout());
  const auto slots = [](auto array) {
    return Scripted{[=](Visitor& v, std::int32_t /*step*/) { v.field("slots", array); }};
  };
  const Finding longer = judge(slots(std::array{1, 2}), slots(std::array{1, 2, 0}), layout);
  CHECK(longer.verdict == Verdict::start_differs);
  CHECK(!longer.has_other_layout());
}

TEST_CASE_METHOD(Commit, "a member that only one kind of element has can be added") {
  const auto things = [](bool has_range) {
    return Scripted{[=](Visitor& v, std::int32_t step) {
      v.begin_list("things", step > 10 ? 2 : 1);
      for (std::int32_t kind = 0; kind < (step > 10 ? 2 : 1); ++kind) {
        v.begin_object(nullptr);
        v.field("kind", kind);
        v.field(kind == 0 ? "hp" : "ammo", step);
        if (kind == 1 && has_range) v.field("range", 9);
        v.end();
      }
      v.end();
    }};
  };
  check_harmless(judge(things(false), things(true)), {"+things[].range"});
  check_harmless(judge(things(true), things(false)), {"-things[].range"}, false);
}

TEST_CASE_METHOD(Commit, "members with no names are lined up by the log's hashes") {
  const Scripted before = numbers({{nullptr, once}, {nullptr, twice}});
  check_harmless(judge(before, numbers({{nullptr, once}, {nullptr, twice}, {nullptr, thrice}})), {"+value2"});
  check_harmless(judge(before, numbers({{nullptr, once}, {nullptr, thrice}, {nullptr, twice}})), {"+value1"});
  check_harmless(judge(before, numbers({{nullptr, twice}})), {"-value0"}, false);
  check_regression(judge(before, numbers({{nullptr, thrice}, {nullptr, once}, {nullptr, slips}})), 20);
  // The value that goes wrong is now that of the member which is gone, but it was not a step earlier.
  const auto resets = [](std::int32_t step) { return step > 20 ? 0 : step; };
  check_regression(judge(numbers({{nullptr, once}, {nullptr, zero}}), numbers({{nullptr, resets}})), 20);
}

TEST_CASE_METHOD(Commit, "an unnamed member can be added to a case that no saved state shows") {
  const auto effects = [](bool has_source) {
    return Scripted{[=](Visitor& v, std::int32_t step) {
      const bool is_slow = v.begin_choice("effect", step > 10 ? 1 : 0, std::array{"burn", "slow"}) == 1;
      v.field(nullptr, step);
      if (has_source) v.field(nullptr, 7);
      is_slow ? v.field(nullptr, 0.5F) : v.field(nullptr, twice(step));
      v.end();
    }};
  };
  check_harmless(judge(effects(false), effects(true)), {"+effect.value1"});
}

TEST_CASE_METHOD(Commit,
                 "a field in the place of another is the same field only once they have shared real values") {
  const Scripted before = numbers({{"time", once}, {"hp", twice}});
  check_harmless(judge(before, numbers({{"lives", thrice}, {"time", once}, {"health", twice}})),
                 {"+lives", "hp=health"});
  const Finding regression = judge(before, numbers({{"time", once}, {"health", slips}}));
  check_regression(regression, 20);
  CHECK_HAS(warnings_of(regression), "--removed 'hp'");

  const Finding replaced = judge(before, numbers({{"time", once}, {"mana", thrice}}));
  check_harmless(replaced, {"+mana", "-hp"}, false);
  CHECK_HAS(warnings_of(replaced), "--rename 'hp=mana'");
  check_regression(judge(before, numbers({{"time", once}, {"mana", thrice}}), {true, {{{"hp", "mana"}}, {}}}),
                   0);
  check_harmless(judge(before, numbers({{"time", once}, {"health", slips}}), {true, {{}, {"hp"}}}),
                 {"+health", "-hp"}, false);

  const Scripted grouped{[](Visitor& v, std::int32_t step) { v.field("cell", Cell{step, slips(step)}); }};
  check_regression(judge(before, grouped), 20);
  const Finding wrong = judge(before, numbers({{"time", once}}), {true, {{{"hp", "helth"}}, {}}});
  CHECK(wrong.verdict == Verdict::error);
  CHECK_HAS(wrong.message, "helth");
}

TEST_CASE("a second log's state is checked against its shape before it is read") {
  const Value whole = encode(std::vector<std::string>{"one", "two"});
  Value cut = whole;
  cut.data.truncate(cut.data.size() - 1);
  const Error error = error_of([&] { StateComparer({}).compare({.hash = 0}, {1, &cut}, 0); });
  CHECK(error.code() == Errc::damaged);
}

TEST_CASE("a second pointer to an object that a state lacks is damage") {
  const auto hero = std::make_shared<Hero>();
  Encoder encoder;
  encoder.note_framing(false);
  Value state;
  encoder.encode(std::pair(hero, hero), state);
  state.data.data()[state.data.size() - sizeof(std::uint32_t)] = 9;
  CHECK(error_of([&] { StateComparer({}).compare({.hash = 0}, {1, &state}, 0); }).code() == Errc::damaged);
}

TEST_CASE("a list that a file marks as a script's table is not taken for a list of entities") {
  const auto empty = [](Tag tag, Mark mark) {
    Node node;
    node.tag = tag;
    node.mark = mark;
    return node;
  };
  StateLayout log;
  StateLayout game;
  log.merge(empty(Tag::list, Mark::dynamic), 0);
  game.merge(empty(Tag::map, Mark::keyed), 0);
  CHECK(FieldMap(log, game, {}, {}).changes.empty());
}

TEST_CASE_METHOD(Commit, "a widened number is never cut or rounded to match") {
  const auto one = [](auto value) {
    return Scripted{[=](Visitor& v, std::int32_t step) { v.field("x", value(step)); }};
  };
  const auto overflows = [](std::int32_t step) { return step + (step > 20 ? std::int64_t{1} << 32 : 0); };
  check_regression(judge(one(once), one(overflows)), 20);
  const auto single = [](std::int32_t step) { return static_cast<float>(step); };
  check_regression(judge(one(single), one([](std::int32_t step) { return step + (step > 20 ? 1e-12 : 0); })),
                   20);
  check_harmless(judge(one([](std::int32_t) { return 9.8F; }), one([](std::int32_t) { return 9.8; })),
                 {"x:float32"});
  // These two have one fingerprint, and the hash is lost with the member that is gone.
  const Scripted before{[](Visitor& v, std::int32_t step) {
    v.field("x", static_cast<std::int8_t>(-1));
    v.field("gone", step);
  }};
  check_regression(
      judge(before, one([](std::int32_t step) { return static_cast<std::int16_t>(step > 20 ? 255 : -1); })),
      20);
}

TEST_CASE_METHOD(Commit, "containers and pointers keep the log's hash when what they hold has moved") {
  check_harmless(judge(visited_cells<Cell>(), visited_cells<WideCell>()),
                 {"cells.keys reordered", "cells.keys.y:int32"});
  check_harmless(judge(Party<false>(), Party<true>()), {"+guide", "state reordered"});
  check_regression(judge(Party<false>(), Party<true>{.bug = 20}), 20);

  const auto holder = [](auto make) {
    return Scripted{[=](Visitor& v, std::int32_t step) { v.field("it", make(step)); }};
  };
  const Scripted array = holder([](std::int32_t step) { return std::array<std::int32_t, 2>{step, 1}; });
  const Scripted list = holder([](std::int32_t step) { return std::vector<std::int64_t>{step, 1}; });
  check_harmless(judge(array, list), {"it:array", "it[]:int32"});
  check_harmless(judge(list, array), {"it:list", "it[]:int64"});
  check_harmless(judge(holder([](std::int32_t step) { return std::optional(step); }), holder(once)),
                 {"hashing"}, false);
}

TEST_CASE_METHOD(Commit, "what a log cannot show is an error, and never a pass") {
  const Scripted before = numbers({{"time", once}, {"hp", twice}});
  const Scripted text{[](Visitor& v, std::int32_t step) { v.field("name", cat(step)); }};
  const Finding apart = judge(before, text);
  CHECK(apart.verdict == Verdict::error);
  CHECK_HAS(apart.message, "no field in common");

  options.detail = Detail::hash;
  options.keyframe_every = 16;
  check_harmless(judge(before, numbers({{"hp", twice}, {"lives", thrice}, {"time", once}})),
                 {"+lives", "state reordered"});
  const Finding hash_alone = judge(before, numbers({{"hp", twice}}));
  CHECK(hash_alone.verdict == Verdict::error);
  CHECK_HAS(hash_alone.message, "the last 8 steps cannot be judged");
  const Finding by_keyframe = judge(before, numbers({{"hp", slips}}));
  check_regression(by_keyframe, 31);
  CHECK(by_keyframe.earliest_step == 16);
}

TEST_CASE_METHOD(Commit, "a log with no saved state is judged by its paths, or by its hashes alone") {
  const Scripted before = numbers({{"time", once}, {"hp", twice}});
  const Scripted after{[](Visitor& v, std::int32_t step) {
    v.field("time", std::int64_t{step});
    v.field("lives", 3);
    v.field("hp", twice(step));
  }};
  options.keyframe_every = 0;
  options.detail = GENERATE(Detail::hash, Detail::fields);
  check_harmless(judge(before, after), {"+lives", "time:int32"});
  check_regression(
      judge(before, numbers({{"lives", [](std::int32_t) { return 3; }}, {"time", once}, {"hp", slips}})), 20);
}

TEST_CASE_METHOD(Commit,
                 "fields that share a fingerprint with one that is gone are compared in saved states") {
  const auto state = [](bool has_armor, std::int32_t (*hp)(std::int32_t)) {
    return Scripted{[=](Visitor& v, std::int32_t step) {
      v.field("time", step);
      v.begin_object("player");
      v.field("x", 1);
      v.field("hp", hp(step));
      if (has_armor) v.field("armor", step);
      v.end();
    }};
  };
  options.max_field_paths = 3;
  options.keyframe_every = 16;
  const Finding harmless = judge(state(true, twice), state(false, twice));
  check_harmless(harmless, {"-player.armor"}, false);
  CHECK(harmless.coverage->compared == std::vector{FieldPath("time")});
  CHECK(harmless.coverage->not_compared.contains("player.hp"));
  CHECK_HAS(cli::shared_fields_summary(harmless), "except that 2 could not be compared");
  const Finding regression = judge(state(true, twice), state(false, slips));
  check_regression(regression, 31);
  CHECK(regression.earliest_step == 16);
}

}  // namespace steplog::test
