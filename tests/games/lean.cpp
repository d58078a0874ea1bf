// A game that is built twice: as usual, and without exceptions and RTTI. The two must record the same.
// `--bug` makes a pointer go wrong at step 40.

#include <cstdio>
#include <deque>
#include <limits>
#include <steplog/steplog.hpp>
#include <unordered_map>
#include <variant>

namespace {

enum class Mood : std::uint8_t { calm, wild };

struct Spot {
  float x = 0, y = 0;
};

struct Critter {
  std::uint32_t id = 0;
  Mood mood = Mood::calm;
  Spot spot;
  std::optional<std::string> nickname;
  std::variant<std::monostate, int, Spot> plan;
};

class Weather {
 public:
  void turn() {
    wind_.advance();
    gusts_ = (gusts_ + 1) & 7U;
  }

 private:
  friend STEPLOG_FIELDS(Weather, wind_, gusts_)

      steplog::Oscillator wind_{1, 50};
  unsigned gusts_ : 3 = 0;
};

// It has padding, a NaN, an array and an enum.
struct Puddle {
  Mood mood = Mood::calm;
  double depth = -std::numeric_limits<double>::quiet_NaN();
  std::array<std::int16_t, 3> frogs{};
  Spot spot;
};

struct Post {
  std::uint32_t height : 5 = 0;
  std::uint32_t lean = 0;
};
STEPLOG_FIELDS(Post, height, lean)

// It has padding and no float.
struct Stone {
  std::uint8_t moss = 1;
  std::uint16_t weight = 2;
};

struct Land {
  // These grow long enough to take vector code.
  std::vector<Puddle> puddles;
  std::vector<Spot> trail;
  std::vector<Post> fence;
  std::vector<std::array<Spot, 1>> pegs;
  std::array<Spot, 30> flowers;
  std::array<Stone, 30> stones;
  std::array<Spot, 2> gates;
  std::uint8_t soil[2][3] = {};  // NOLINT(modernize-avoid-c-arrays)
  std::vector<float> rain;
  std::vector<bool> seen;
  std::unordered_map<std::string, std::pair<int, steplog::Key>> signs;
  std::map<int, std::unique_ptr<std::optional<Spot>>> nests;
  std::tuple<int, bool> record;
  Weather weather;
};

struct Meadow {
  steplog::Random random;
  std::deque<Critter> critters;
  Critter* leader = nullptr;
  Land land;
  Stone* seat = nullptr;
  std::vector<Spot>* route = nullptr;
  std::string* call = nullptr;
  std::array<std::int16_t, 3>* chorus = nullptr;
  int camera = 0;

  void visit(steplog::Visitor& v) {
    v.field("random", random);
    v.field("leader", steplog::ref(leader));
    v.field("critters", steplog::keyed(critters, &Critter::id));
    v.field("land", land);
    v.field("seat", steplog::ref(seat));
    v.field("route", steplog::ref(route));
    v.field("call", steplog::ref(call));
    v.field("chorus", steplog::ref(chorus));
    v.field("camera", steplog::unhashed(camera));
  }

  void update(std::uint32_t step, const steplog::Input& input) {
    const Spot spot{random.unit(), input.mouse.x};
    Critter& born =
        critters.emplace_front(Critter{step, random.chance(1, 2) ? Mood::wild : Mood::calm, spot, {}, {}});
    if (step % 3 == 0) born.nickname = "tiny";
    step % 2 == 0 ? born.plan = spot : born.plan = 4;
    if (critters.size() > 30) critters.pop_back();
    leader = &critters[critters.size() / 2];
    land.puddles.resize(land.puddles.size() + 9);
    land.puddles[step] = {born.mood, spot.x, {1, 2, static_cast<std::int16_t>(step)}, spot};
    land.trail.push_back(spot);
    land.fence.push_back({step & 31U, step});
    land.pegs.push_back({spot});
    land.flowers[step % 30] = spot;
    route = &land.trail;
    call = born.nickname ? &*born.nickname : nullptr;
    chorus = &land.puddles[step].frogs;
    seat = &land.stones[step % 30];
    land.gates[step % 2] = spot;
    ++land.soil[1][step % 3];
    land.rain.push_back(spot.x);
    land.seen.push_back(input.keys.down.empty());
    land.signs[std::to_string(step % 9)] = {static_cast<int>(step), steplog::Key::a};
    land.nests[static_cast<int>(step % 4)] =
        step % 3 == 0 ? nullptr : std::make_unique<std::optional<Spot>>(spot);
    land.weather.turn();
    ++camera;
  }
};

}  // namespace

int main(int argc, char** argv) {
  const bool has_bug = argc > 1 && std::string_view(argv[1]) == "--bug";
  steplog::Session session(steplog::Options::from_environment("meadow", {60, 60}));
  Meadow meadow{steplog::Random(session.seed()), {}, nullptr, {}};
  session.start(meadow, steplog::with_loading);
  if (const std::optional<steplog::Error> error = session.error()) std::printf("kept: %s\n", error->what());
  while (session.running() && (session.replaying() || session.clock().index() < 100)) {
    steplog::Input input;
    const steplog::Step step = session.begin_step(input);
    meadow.update(static_cast<std::uint32_t>(step.index), input);
    if (has_bug && step.index == 40) meadow.leader = nullptr;
    session.end_step(meadow);
  }
  return session.finish(meadow).exit_code();
}
