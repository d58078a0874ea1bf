// Types that are not hashed or loaded as their author would expect, and similar ones that are.

#include <cereal/types/queue.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include "support/shell.hpp"

namespace doubtful {

struct OnlyForJson {
  int hp = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    if constexpr (cereal::traits::is_text_archive<Archive>::value) ar(hp);
  }
};

struct SometimesEmpty {
  bool alive = true;
  template <class Archive>
  void serialize(Archive& ar) {
    if (alive) ar(alive);
  }
};

struct Backlog : std::queue<int> {
  std::int64_t forgotten = 0;
};

template <class Base>
struct Priced : Base {
  std::int64_t price = 0;
};

// Its function is a template in namespace cereal, which is the hardest kind to tell from Cereal's own.
template <class Item>
struct Route : std::vector<Item> {
  std::int64_t cost = 0;
};

struct Stock : std::unordered_map<int, int> {
  std::int64_t capacity = 0;
};

struct Waypoints : std::vector<int> {
  virtual ~Waypoints() = default;
};

}  // namespace doubtful

namespace cereal {

template <class Archive, class Item>
void save(Archive& ar, const doubtful::Route<Item>& route) {
  ar(static_cast<const std::vector<Item>&>(route), route.cost);
}

}  // namespace cereal

namespace steplog::test {
namespace {

using namespace doubtful;

template <class State>
std::string result_of_recording(const State& state) {
  const Shell shell;
  Session session({.game = "g", .clock = {60, 60}, .record = shell / "a.steplog"});
  session.start(state);
  for (int input = 0; input < 3; session.end_step(state), ++input) session.begin_step(input);
  return session.finish().message;
}

}  // namespace

TEST_CASE("a type whose members go unhashed is named in a warning, once") {
  const std::string silent = result_of_recording(std::vector<OnlyForJson>(5));
  CHECK_HAS(silent, "warning: the Cereal function of doubtful::OnlyForJson gave no fields");
  CHECK(silent.find("OnlyForJson") == silent.rfind("OnlyForJson"));
  CHECK_HAS(result_of_recording(Backlog()), "doubtful::Backlog adds members to a standard container");
  CHECK(result_of_recording(std::vector<SometimesEmpty>{{false}, {true}}).empty());
  CHECK(result_of_recording(std::pair(std::queue<int>(), std::priority_queue<int>())).empty());
}

TEST_CASE("members that are added to any standard container are named in a warning") {
  const auto check = []<class Base>(const Base& /*type*/) {
    CHECK_HAS(result_of_recording(Priced<Base>()), "> adds members to a standard container");
  };
  check(std::vector<int>());
  check(std::unordered_map<int, int>());
  STATIC_REQUIRE(AddsMembersToStandardType<Priced<std::array<int, 2>>>);
  check(std::pair<int, int>());
  CHECK_HAS(result_of_recording(Stock()), "doubtful::Stock adds members");
  CHECK(result_of_recording(Route<int>()).empty());
  CHECK(result_of_recording(Waypoints()).empty());
}

TEST_CASE("an object that would be loaded as two is named in a warning") {
  const auto whole = std::make_shared<std::pair<int, int>>();
  CHECK_HAS(result_of_recording(std::pair(whole, std::shared_ptr<int>(whole, &whole->first))),
            "would be loaded as two objects");
  CHECK(result_of_recording(std::pair(whole, whole)).empty());
}

}  // namespace steplog::test
