// Less common Cereal code, which must do here what it does with Cereal's binary archive.

#include <cereal/types/queue.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/vector.hpp>

#include "archive/round_trip.hpp"
#include "session/restore_state.hpp"

namespace idioms {

struct Orders : std::queue<int> {
  int gold = 0;
  template <class Archive>
  void save(Archive& ar) const {
    ar(c, gold);
  }
  template <class Archive>
  void load(Archive& ar) {
    ar(c, gold);
  }
};

// A block of mixed members is given by the address of its first.
template <class First>
struct Block {
  First first = 0;
  std::int32_t target = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::binary_data(&first, sizeof first + sizeof target));
  }
};

struct Flagged {
  bool alive = false;
  std::uint8_t lives = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::binary_data(&alive, sizeof *this));
  }
};

struct NearestFirst {
  int goal = 0;
  bool operator()(int a, int b) const { return std::abs(a - goal) > std::abs(b - goal); }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(goal);
  }
};
using Errands = std::priority_queue<int, std::vector<int>, NearestFirst>;

struct Inventory : std::unordered_map<int, int> {};

// It has all that steplog recognizes a std::chrono::duration by.
struct Cooldown {
  using period = std::milli;
  using rep = int;
  int left = 0;
  int charges = 0;
  [[nodiscard]] int count() const { return left; }
};
template <class Archive>
void serialize(Archive& ar, Cooldown& it) {
  ar(it.left, it.charges);
}

template <class Kind>
struct Asset {
  std::string name;
};
template <class Kind>
const auto the_asset = std::make_shared<Asset<Kind>>(Asset<Kind>{"tank"});
template <class Archive, class Kind>
void save(Archive& ar, const std::shared_ptr<Asset<Kind>>& asset) {
  ar(asset->name);
}
template <class Archive, class Kind>
void load(Archive& ar, std::shared_ptr<Asset<Kind>>& asset) {
  std::string name;
  ar(name);
  asset = the_asset<Kind>;
}

struct Tile {
  int kind = 0;
  int sprite = 0;
};

struct Hooked {
  int hp = 0;
  int tag = 0;
  int cached_hp = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(hp);
  }
};
template <class Archive>
void prologue(Archive& ar, const Hooked& it) {
  ar(cereal::make_nvp("tag", const_cast<Hooked&>(it).tag));
}
template <class Archive>
void epilogue(Archive& /*ar*/, const Hooked& it) {
  if (Archive::is_loading::value) const_cast<Hooked&>(it).cached_hp = it.hp;
}

struct Town {
  int id = 0;
  std::weak_ptr<Town> road;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(id), cereal::defer(road));
  }
};
using Towns = std::vector<std::shared_ptr<Town>>;

template <bool finishes_itself>
struct Atlas {
  Towns towns;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(towns));
    if (finishes_itself) ar.serializeDeferments();
  }
};

struct Parent : std::enable_shared_from_this<Parent> {
  explicit Parent(int number) : id(number) {}
  int id;
  std::weak_ptr<Parent> child_points_to;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(id, child_points_to);
  }
  template <class Archive>
  static void load_and_construct(Archive& ar, cereal::construct<Parent>& construct) {
    int id = 0;
    ar(id);
    construct(id);
    ar(construct->child_points_to);
  }
};

// Each form writes the same bytes to a binary archive as every other.
enum class Form { container, items, binary, raw };
template <Form form, class Archive>
void transfer(Archive& ar, std::vector<std::int32_t>& numbers) {
  if constexpr (form == Form::container) return void(ar(numbers));
  cereal::size_type size = numbers.size();
  ar(cereal::make_size_tag(size));
  numbers.resize(size);
  if constexpr (form == Form::items) {
    for (std::int32_t& number : numbers) ar(number);
  } else if constexpr (form == Form::binary) {
    ar(cereal::binary_data(numbers.data(), 4 * size));
  } else if constexpr (form == Form::raw && Archive::is_saving::value) {
    ar.saveBinary(numbers.data(), static_cast<std::streamsize>(4 * size));
  } else if constexpr (form == Form::raw) {
    ar.loadBinary(numbers.data(), static_cast<std::streamsize>(4 * size));
  }
}
template <Form saved, Form loaded>
struct Lopsided {
  mutable std::vector<std::int32_t> numbers;
  mutable std::int32_t after = 0;
  template <class Archive>
  void save(Archive& ar) const {
    transfer<saved>(ar, numbers);
    ar(CEREAL_NVP(after));
  }
  template <class Archive>
  void load(Archive& ar) {
    transfer<loaded>(ar, numbers);
    ar(CEREAL_NVP(after));
  }
};

struct Regrouped {
  std::pair<int, int> first;
  std::pair<int, int> second;
  template <class Archive>
  void save(Archive& ar) const {
    ar(first, second.first, second.second);
  }
  template <class Archive>
  void load(Archive& ar) {
    ar(first.first, first.second, second);
  }
};

// It is guarded as adapters for Eigen are.
struct Matrix {
  std::array<double, 4> cells{};
};
template <class Archive>
std::enable_if_t<cereal::traits::is_output_serializable<cereal::BinaryData<double>, Archive>::value> save(
    Archive& ar, const Matrix& it) {
  ar(cereal::binary_data(it.cells.data(), sizeof it.cells));
}
template <class Archive>
std::enable_if_t<cereal::traits::is_input_serializable<cereal::BinaryData<double>, Archive>::value> load(
    Archive& ar, Matrix& it) {
  ar(cereal::binary_data(it.cells.data(), sizeof it.cells));
}

struct Soldier {
  int hp = 9;
  std::weak_ptr<Soldier> buddy;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(hp), CEREAL_NVP(buddy));
  }
};
struct Squad {
  std::shared_ptr<Soldier> selected;
  std::shared_ptr<Soldier> ghost;
  std::vector<std::shared_ptr<Soldier>> soldiers;
  std::shared_ptr<Soldier> ghost_again;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(steplog::unhashed(CEREAL_NVP(selected)), steplog::unhashed(CEREAL_NVP(ghost)), CEREAL_NVP(soldiers),
       steplog::unhashed(CEREAL_NVP(ghost_again)));
  }
};

}  // namespace idioms

namespace cereal {

template <class Archive>
struct specialize<Archive, idioms::Orders, specialization::member_load_save> {};

template <class Archive>
void serialize(Archive& ar, std::array<idioms::Tile, 2>& tiles) {
  ar(tiles[0].kind, tiles[1].kind);
}

}  // namespace cereal

namespace steplog::test {
namespace {

using namespace idioms;

template <class T>
T restored(const T& item) {
  T copy{};
  restore_state(encode(item), StateRef::loadable(copy), default_max_snapshot_bytes);
  CHECK(hash_state(copy) == hash_state(item));
  return copy;
}

Towns road_through(std::size_t count) {
  Towns towns(count);
  for (std::size_t i = 0; i < count; ++i) {
    towns[i] = std::make_shared<Town>();
    if (i != 0) towns[i - 1]->road = towns[i];
  }
  return towns;
}

template <Form saved, Form... loaded>
void check_lopsided() {
  const auto check = []<class Saved>(Saved item) {
    for (const std::vector<std::int32_t>& numbers : {std::vector<std::int32_t>{}, {5}, {1, 2, 200}}) {
      item = {numbers, 9};
      CHECK(restored(item).numbers == numbers);
    }
  };
  (check(Lopsided<saved, loaded>()), ...);
}

}  // namespace

TEST_CASE("the game's own function wins over steplog's walk of a standard type") {
  Orders orders;
  orders.push(1);
  const std::uint64_t without_gold = hash_state(orders);
  orders.gold = 5;
  CHECK(hash_state(orders) != without_gold);
  CHECK(round_trip(orders)->gold == 5);
  check_type(Cooldown{0, 5}, R"({"value0":0,"value1":5})");
  CHECK(restored(the_asset<int>) == the_asset<int>);
  check_type(std::array<Tile, 2>{{{1, 7}, {2, 7}}}, R"({"value0":1,"value1":2})");
}

TEST_CASE("a prologue and an epilogue are called, on the fast paths too") {
  const std::vector<Hooked> many(8, {5, 3, 0});
  const Hooked last = round_trip(many)->back();
  CHECK((last.cached_hp == 5 && last.tag == 3));
  CHECK(hash_state(many) == plain_hash(many));
  CHECK(hash_state(many[0]) != hash_state(Hooked{5, 4, 0}));
  Hooked flat;
  CHECK(read_flat(encode(many[0]).data, flat) == 0);
}

TEST_CASE("deferred members are walked later, so a long chain of them does not nest") {
  const auto follows_road = [](const Towns& towns) {
    return towns.size() == 20'000 && towns[7]->road.lock() == towns[8] && towns.back()->road.expired();
  };
  const Towns towns = road_through(20'000);
  CHECK(follows_road(restored(Atlas<true>{towns}).towns));
  CHECK(follows_road(restored(Atlas<false>{towns}).towns));
  CHECK(follows_road(restored(towns)));
  const std::uint64_t before = hash_state(towns);
  towns[9]->road = towns[0];
  CHECK(hash_state(towns) != before);
  round_trip(Atlas<false>{road_through(3)});
}

TEST_CASE("a deferred member that release 1 saved in its place still loads") {
  const Value saved = from_json(parse_json(R"({"id": 4, "value0": {"id": 5, "value0": {"same_as": 0}}})"));
  Town town;
  decode(saved, town, Fit::script);
  CHECK(town.id == 4);
}

TEST_CASE("an object that load_and_construct makes may be pointed to by its own members") {
  const auto parent = std::make_shared<Parent>(3);
  parent->child_points_to = parent;
  const std::shared_ptr<Parent> copy = restored(parent);
  CHECK(copy->child_points_to.lock() == copy);
  CHECK(copy->shared_from_this() == copy);
  CHECK(copy.use_count() == 1);
}

TEST_CASE("a type may be saved in one form and loaded in another") {
  using enum Form;
  check_lopsided<container, items, binary, raw>();
  check_lopsided<items, container, binary, raw>();
  check_lopsided<binary, container, raw>();
  check_lopsided<raw, raw>();
  CHECK(restored(Regrouped{{1, 2}, {3, 4}}).second == std::pair(3, 4));
  CHECK(round_trip(Matrix{{0, 2, 0, 0}})->cells[1] == 2);
}

TEST_CASE("every byte of binary data is hashed and restored, whatever its pointer points to") {
  const auto check = []<class First>(First /*type*/) {
    CHECK(hash_state(Block<First>{1, -1}) != hash_state(Block<First>{1, -2}));
    CHECK(restored(Block<First>{1, -2}).target == -2);
  };
  check(float{});
  check(double{});
  check(std::uint64_t{});
  const auto with_flag = [](std::uint8_t lives) { return Flagged{true, lives}; };
  CHECK(json_of(with_flag(3)) == R"({"value0":[1,3]})");
  CHECK(restored(with_flag(1)).lives == 1);
  CHECK(restored(with_flag(3)).lives == 3);
  const auto with_nan = [](std::uint32_t bits) { return Block<float>{std::bit_cast<float>(bits), 0}; };
  CHECK(hash_state(with_nan(0x7fc00000)) == hash_state(with_nan(0xffc00000)));
  CHECK(hash_state(with_nan(0x7fc00000)) == hash_state(with_nan(0x7fa00000)));
}

TEST_CASE("the comparator of a priority queue is part of it") {
  Errands errands(NearestFirst{100});
  CHECK(hash_state(errands) != hash_state(Errands()));
  errands.push(1);
  Errands copy = restored(errands);
  copy.push(90);
  CHECK(copy.top() == 90);
  decode(encode(std::vector{5}), copy);  // That is how release 1 saved it.
  CHECK(copy.top() == 5);
}

TEST_CASE("a class that derives from a hash map does not depend on the order of filling") {
  Inventory rising;
  Inventory falling;
  for (int i = 0; i < 9; ++i) rising[i] = falling[8 - i] = 1;
  CHECK(hash_state(rising) == hash_state(falling));
  CHECK(restored(rising) == rising);
}

TEST_CASE("a hash set of pointers to equal objects does not depend on their addresses") {
  using Token = std::shared_ptr<int>;
  std::pair<std::vector<Token>, std::unordered_set<Token>> board;
  for (int i = 0; i < 12; ++i) board.second.insert(board.first.emplace_back(std::make_shared<int>(0)));
  const std::uint64_t hash = hash_state(board);
  std::reverse(board.first.begin(), board.first.end());
  CHECK(hash_state(board) == hash);
  CHECK(restored(board).second.size() == 12);
}

TEST_CASE("an unhashed pointer to a hashed object changes nothing in the hashed part of a state") {
  Squad squad{
      {}, std::make_shared<Soldier>(), {std::make_shared<Soldier>(), std::make_shared<Soldier>()}, {}};
  squad.ghost_again = squad.ghost;
  squad.selected = squad.soldiers[1];
  squad.soldiers[0]->buddy = squad.soldiers[0];
  squad.soldiers[1]->buddy = squad.soldiers[0];

  const std::unique_ptr<Squad> copy = round_trip(squad);
  CHECK(copy->selected == copy->soldiers[1]);
  CHECK(copy->selected->buddy.lock() == copy->soldiers[0]);
  CHECK((copy->ghost == copy->ghost_again && copy->ghost != copy->selected));

  Value hashed;
  Encoder().encode(squad, hashed, Encoder::Fields::hashed);
  const Value whole = encode(squad);
  CHECK(identical(*Tree(hashed).root().member("soldiers"), *Tree(whole).root().member("soldiers")));
}

}  // namespace steplog::test
