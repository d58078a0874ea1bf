#include "support/states.hpp"

namespace steplog::test {
namespace {

struct ChainNode {
  int weight = 0;
  ChainNode* next = nullptr;
  ChainNode* buddy = nullptr;
};

constexpr std::array<const char*, 2> shape_names{"circle", "box"};
constexpr std::array<const char*, 3> weather_names{"sun", "rain", "snow"};

// It has one of each thing that a visitor can do.
struct Level {
  std::deque<ChainNode> pool;
  ChainNode* first = nullptr;
  std::vector<float> heights;
  std::vector<std::pair<std::string, int>> scores;
  std::vector<std::pair<std::uint16_t, int>> doors;
  bool is_box = false;
  union {
    float radius = 0;
    std::int32_t width;
  };
  std::array<char, 4> title{};
  std::array<std::uint8_t, 3> block{};
  int weather = 0;
  std::optional<std::int8_t> bonus;
  int camera = 0;
  std::map<int, std::string> notes;

  void add_nodes(std::size_t count) {
    while (count-- > 0) first = &pool.emplace_back(ChainNode{0, first});
  }

  void visit(Visitor& v) {
    const std::size_t saved = v.begin_list("chain");
    if (v.loading()) {
      first = nullptr;
      add_nodes(saved);
    }
    for (ChainNode* node = first; node != nullptr; node = node->next) {
      v.begin_object(nullptr);
      v.target(*node);
      v.field("weight", node->weight);
      v.field("buddy", steplog::ref(node->buddy));
      v.end();
    }
    v.end();

    heights.resize(v.begin_list("heights", heights.size()));
    v.elements(heights.data(), heights.size());
    v.end();
    scores.resize(v.begin_map("scores", scores.size()));
    visit_pairs(v, scores);
    doors.resize(v.begin_keyed("doors", doors.size()));
    visit_pairs(v, doors);

    is_box = v.begin_choice("shape", is_box ? 1 : 0, shape_names) == 1;
    is_box ? v.field("width", width) : v.field("radius", radius);
    v.end();
    v.text("title", title.data(), title.size());
    v.bytes("block", block.data(), block.size());
    v.enumeration("weather", weather, weather_names);
    const bool has_bonus = v.optional("bonus", bonus.has_value());
    if (v.loading()) bonus = has_bonus ? std::optional<std::int8_t>(0) : std::nullopt;
    if (has_bonus) v.element(*bonus);
    v.begin_unhashed();
    v.field("camera", camera);
    v.begin_list("empty", 0);
    v.end();
    v.end();
    v.field("notes", notes);
  }

  static void visit_pairs(Visitor& v, auto& pairs) {
    for (auto& [key, value] : pairs) {
      v.element(key);
      v.element(value);
    }
    v.end();
  }
};

void fill(Level& level) {
  level.add_nodes(3);
  level.first->buddy = level.first->next->next;
  level.first->next->weight = 5;
  level.heights = {1, 2};
  level.scores = {{"ann", 1}};
  level.doors = {{7, 0}, {3, 1}};
  level.is_box = true;
  level.width = 8;
  level.title = {'f', 'u', 'l', 'l'};
  level.block = {1, 2, 3};
  level.weather = 2;
  level.bonus = 4;
  level.camera = 9;
  level.notes = {{1, "one"}};
}

struct Scripted {
  std::function<void(Visitor&)> script;

  void visit(Visitor& v) const { script(v); }
};

std::string refusal_of(const std::function<void(Visitor&)>& script) {
  return error_of([&] { static_cast<void>(hash_state(Scripted{script})); }).what();
}

}  // namespace

TEST_CASE("one visit hashes, saves, loads, diffs and gives addresses") {
  Level expected;
  fill(expected);
  Level actual;
  copy_state(StateRef::to(expected), StateRef::loadable(actual));
  CHECK((actual.first->buddy == actual.first->next->next && actual.camera == 9));
  actual.camera = 0;
  CHECK(hash_state(actual) == hash_state(expected));
  CHECK(address_of(StateRef::to(actual), "chain[1].weight") == &actual.first->next->weight);
  CHECK(address_of(StateRef::to(actual), "heights[1]") == &actual.heights[1]);
  CHECK(address_of(StateRef::to(actual), "doors[#3]") == &actual.doors[1].second);
  CHECK(address_of(StateRef::to(actual), "shape.width") == &actual.width);

  actual.first->buddy = actual.first;
  actual.scores.emplace_back("bo", 2);
  actual.doors.erase(actual.doors.begin());
  actual.is_box = false;
  actual.radius = 1;
  actual.weather = 1;
  actual.bonus.reset();
  CHECK(differences(expected, actual) ==
        Strings{"chain[0].buddy expected chain[2], actual chain[0]", "scores.size expected 1, actual 2",
                R"(scores["bo"] inserted: 2)", "doors[#7] #7 was removed: 0",
                "shape expected <box> {width: 8}, actual <circle> {radius: 1.0}",
                "weather expected snow, actual rain", "bonus expected 4, actual null"});
  copy_state(StateRef::to(actual), StateRef::loadable(expected));
}

TEST_CASE("a visit hashes as the like C++ types do, however it gives a list") {
  std::array<std::int16_t, 40> numbers{1, 2, 3};
  const std::size_t first_part = GENERATE(0U, 7U, 40U);
  const Scripted scripted{[&](Visitor& v) {
    v.begin_list("numbers", numbers.size());
    v.elements(numbers.data(), first_part);
    if (first_part != numbers.size()) v.elements(numbers.data() + first_part, numbers.size() - first_part);
    v.end();
    v.field("name", std::string("ann"));
  }};
  CHECK(hash_state(scripted) ==
        hash_state(std::pair(std::vector(numbers.begin(), numbers.end()), std::string("ann"))));
  check_one_walk(StateRef::to(scripted));
}

TEST_CASE("a visit may give a constant, and ids that come twice") {
  static const int limit = 5;
  std::array<ChainNode, 3> nodes;
  ChainNode* chosen = nodes.data();
  Scripted scripted{[&](Visitor& v) {
    v.field("limit", limit);
    v.field("chosen", steplog::ref(chosen));
    v.begin_keyed("nodes", nodes.size());
    for (ChainNode& node : nodes) {
      v.element(&node == &nodes[1] ? 5 : 0);
      v.begin_object(nullptr);
      v.target(node);
      v.end();
    }
    v.end();
  }};
  const Value saved = saved_state(StateRef::to(scripted));
  const std::uint64_t hash = hash_state(scripted);
  chosen = &nodes[2];
  CHECK(hash_state(scripted) != hash);
  restore_state(saved, StateRef::loadable(scripted), mebibyte);
  CHECK(chosen == nodes.data());
}

TEST_CASE("lists of unknown length cannot be mistaken for one another") {
  const auto hash_of_split = [](int in_first) {
    return hash_state(Scripted{[in_first](Visitor& v) {
      for (const int count : {in_first, 2 - in_first}) {
        v.begin_list("list");
        for (int i = 0; i < count; ++i) v.element(std::uint8_t{0});
        v.end();
      }
    }});
  };
  CHECK(std::set{hash_of_split(0), hash_of_split(1), hash_of_split(2)}.size() == 3);
}

TEST_CASE("a mistake in a visit is reported once it has returned") {
  bool returned = false;
  CHECK_HAS(refusal_of([&](Visitor& v) {
              v.begin_list("units", 2);
              v.element(1);
              v.end();
              v.field("later", 1);
              returned = true;
            }),
            "a visit said that a list has 2 elements, and gave 1");
  CHECK(returned);
  CHECK_HAS(refusal_of([](Visitor& v) { v.begin_object("open"); }), "must end just what it has begun");
  CHECK_HAS(refusal_of([](Visitor& v) { v.begin_unhashed(); }), "must end just what it has begun");
  CHECK_HAS(refusal_of([](Visitor& v) { v.end(); }), "must end just what it has begun");
  CHECK_HAS(refusal_of([](Visitor& v) { v.begin_choice("shape", 2, shape_names); }),
            "case 2 of a choice that has 2");
  CHECK_HAS(refusal_of([](Visitor& v) { v.fail("no level is loaded"); }), "no level is loaded");
}

TEST_CASE("a visit that recurses is told to stop before the stack overflows") {
  int depth = 0;
  std::function<void(Visitor&)> descend = [&](Visitor& v) {
    ++depth;
    if (v.begin_object("next")) descend(v);
    v.end();
  };
  CHECK_HAS(refusal_of(descend), "nests more than 256 levels");
  CHECK(depth < 1000);
}

TEST_CASE("objects that visit one another in a ring are stopped before the stack overflows") {
  Scripted ring;
  ring.script = [&](Visitor& v) { v.field("next", ring); };
  CHECK_HAS(error_of([&] { static_cast<void>(hash_state(ring)); }).what(), "too deeply for the stack");
}

TEST_CASE("loading through a visit refuses what does not fit, and names the field") {
  const auto refusal = [](const auto& saved, const std::function<void(Visitor&)>& script) {
    Scripted game{script};
    return std::string(
        error_of([&] { restore_state(encode(saved), StateRef::loadable(game), mebibyte); }).what());
  };
  struct Saved {
    std::string title;
  };
  std::array<char, 4> title{};
  CHECK_HAS(refusal(Saved{"longer"}, [&](Visitor& v) { v.text("title", title.data(), title.size()); }),
            "title: there is room for 4 letters");
  CHECK_HAS(refusal(Saved{"a"},
                    [&](Visitor& v) {
                      CHECK(v.begin_choice("title", 1, shape_names) == 1);
                      CHECK(!v.loading());
                    }),
            "title: the game has no such case");
  CHECK_HAS(refusal(std::pair(std::vector{1, 2}, 0),
                    [](Visitor& v) {
                      v.begin_list("first", 0);
                      v.end();
                    }),
            "first: more elements were saved than the game has visited");
}

TEST_CASE("what an input's visit asks for and the log lacks keeps its default") {
  Level input;
  fill(input);
  const std::uint64_t before = hash_state(input.heights) + hash_state(input.doors) + hash_state(input.bonus);
  struct Older {
    int weather;
  };
  decode(encode(Older{1}), input, Fit::recorded);
  CHECK(input.weather == 1);
  CHECK((input.first != nullptr && input.is_box && input.title[0] == 'f'));
  CHECK(hash_state(input.heights) + hash_state(input.doors) + hash_state(input.bonus) == before);
}

TEST_CASE("a linked list of a million nodes is hashed, saved and loaded") {
  Level level;
  level.add_nodes(1'000'000);
  level.pool.front().buddy = level.first;
  Level loaded;
  restore_state(saved_state(StateRef::to(level)), StateRef::loadable(loaded), default_max_snapshot_bytes);
  CHECK(loaded.pool.front().buddy == loaded.first);
  CHECK(hash_state(loaded) == hash_state(level));
}

}  // namespace steplog::test
