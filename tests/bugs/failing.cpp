// Games that fail for certain inputs, for `minimize` and `debug`.

#include <csignal>
#include <cstdio>
#include <thread>

#include "bugs/game.hpp"

namespace {

// Dropping the torch while mounted, and then dismounting, uses a torch that is gone. All other play is noise.
struct TorchAndHorse : SmallGame {
  using SmallGame::SmallGame;
  using Input = steplog::Input;
  static inline bool hangs = false;

  void update(const Step& /*step*/, const Input& input) {
    using steplog::Key;
    x += input.keys.is_down(Key::d) ? 1 : 0;
    if (input.keys.was_pressed(Key::j) && !mounted) {
      std::fputs("there is no horse to feed\n", stderr);
      std::abort();
    }
    if (input.keys.was_pressed(Key::h)) mounted = true;
    if (input.keys.was_pressed(Key::t) && mounted) has_torch = false;
    if (!input.keys.was_pressed(Key::g) || !std::exchange(mounted, false) || has_torch) return;
    while (hangs) std::this_thread::sleep_for(std::chrono::seconds(1));
    std::fprintf(stderr, "no torch at x = %d\n", x);
    std::abort();
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(mounted), CEREAL_NVP(has_torch));
  }
  std::int32_t x = 0;
  bool mounted = false;
  bool has_torch = true;
};

const bool added_torch = add_game("torch", [](int argc, char** argv) {
  TorchAndHorse::hangs = argc > 2 && std::string_view(argv[2]) == "hangs";
  return steplog::run<TorchAndHorse>(argc, argv);
});

// A shot fired while moving left crashes, but only once the gun has had 500 steps to warm up.
struct WarmGun : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& step, const Pad& pad) {
    if (step.index >= 500 && pad.fire && pad.move < 0) std::abort();
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random));
  }
};
ADD_GAME(warm_gun, WarmGun);

// Firing crashes in one place while the shield is down, and in another while it is up. Moving raises it.
struct TwoCrashes : SmallGame {
  using SmallGame::SmallGame;
  enum class Way { fault, null_call, assertion, script_error, silent_exit, recursion };
  static inline Way way = Way::fault;
  static inline int hits = 0;

  [[gnu::noinline]] void hit_hull() const {
    if (way == Way::fault) *nothing = 1;
    if (way == Way::null_call) no_function();
    if (way == Way::silent_exit) std::exit(1);
    ++hits;
  }
  [[gnu::noinline]] void hit_shield() const {
    if (way == Way::fault) *nothing = 2;        // site: hit_shield by fault
    if (way == Way::null_call) no_function();   // site: hit_shield by null_call
    if (way == Way::silent_exit) std::exit(1);  // site: hit_shield by silent_exit
    if (way == Way::recursion) hit_shield();
    hits += 2;
  }
  void update(const Step& /*step*/, const Pad& pad) {
    shielded = shielded || pad.move != 0;
    if (!pad.fire) return;
    shielded ? hit_shield() : hit_hull();
    // The two messages differ only in a letter that is a hexadecimal digit too.
    std::fprintf(way == Way::assertion ? stderr : stdout, "check %c failed\n", shielded ? 'b' : 'a');
    way == Way::assertion ? std::abort() : std::exit(1);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(shielded));
  }
  bool shielded = false;
  volatile int* volatile nothing = nullptr;
  void (*volatile no_function)() = nullptr;
};

const bool added_two_crashes = add_game("two_crashes", [](int argc, char** argv) {
  const std::string_view way = argc > 2 ? argv[2] : "";
  if (way == "assertion") TwoCrashes::way = TwoCrashes::Way::assertion;
  if (way == "script_error") TwoCrashes::way = TwoCrashes::Way::script_error;
  if (way == "null_call") TwoCrashes::way = TwoCrashes::Way::null_call;
  if (way == "silent_exit") TwoCrashes::way = TwoCrashes::Way::silent_exit;
  if (way == "recursion") TwoCrashes::way = TwoCrashes::Way::recursion;
  const std::string_view handler = argc > 3 ? argv[3] : "";
  if (handler == "exits") std::signal(SIGSEGV, [](int /*signal*/) { std::_Exit(70); });
  if (handler == "aborts") std::signal(SIGSEGV, [](int /*signal*/) { std::abort(); });
  if (handler == "raises") {
    std::signal(SIGSEGV, [](int signal) {
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    });
  }
  return steplog::run<TwoCrashes>(argc, argv);
});

// Its `save` hands over a copy of the list, which is freed before any watchpoint could fire.
struct SavesCopy : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& /*step*/, const Pad& /*pad*/) { ++stock[1]; }
  template <class Archive>
  void save(Archive& ar) const {
    ar(cereal::make_nvp("stock", std::vector<std::int32_t>(stock.begin(), stock.end())), CEREAL_NVP(mood));
  }
  template <class Archive>
  void load(Archive& ar) {
    std::vector<std::int32_t> list;
    ar(cereal::make_nvp("stock", list), CEREAL_NVP(mood));
    std::copy_n(list.begin(), std::min(list.size(), stock.size()), stock.begin());
  }
  std::array<std::int32_t, 3> stock{};
  std::variant<bool, float> mood = 0.5F;
};
ADD_GAME(saves_copy, SavesCopy);

}  // namespace

// gdb takes a name of one letter in quotes for a character.
struct R : SmallGame {
  using SmallGame::SmallGame;

  void update(const Step& /*step*/, const Pad& /*pad*/) { random.next(); }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random));
  }
};
ADD_GAME(one_letter, R);
