// Bugs whose lines `why` must name. A comment such as "read: menu" marks the line that
// tests/cli/why/lines_test.cpp expects in that part for that game.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "bugs/colony.hpp"

namespace colony {
namespace {

struct Interface {
  std::int64_t clicks = 0;
  bool is_menu_open = false;

  [[gnu::noinline]] void toggle_menu() {
    is_menu_open = !is_menu_open;  // may be set: menu
  }
};

struct Camera {
  virtual ~Camera() = default;
  [[nodiscard]] virtual double scale() const = 0;
};

struct OverheadCamera : Camera {
  [[nodiscard]] double scale() const override {
    return 0.25 / zoom;  // read: zoom
  }
  double zoom = 1;
};

enum class Gore : std::uint8_t { none, some, plenty };

struct Settings {
  std::int32_t volume = 100;
  float sensitivity = 1;
  Gore gore = Gore::some;
  std::uint64_t seed = 5;
};

struct Wagon {
  explicit Wagon(std::int32_t first_load) : load(first_load) {}

  std::array<std::int64_t, 4> ledger{};
  std::int32_t load;
  std::int32_t toll;  // declared: unset_member
};

std::unique_ptr<Interface> interface;
std::unique_ptr<Camera> camera;
Settings settings;
volatile std::int32_t title_frames = 0;
std::vector<std::int32_t> prices;
std::unique_ptr<Wagon> wagon;
std::int32_t* rations = nullptr;

void dig(Run& run) {
  if (interface->is_menu_open) return;  // read: menu
  run.world.gold += 5;                  // leads: menu
}

bool add_outside_values() {
  // The player opens and closes the menu twice.
  add("menu", {.in_step = dig,
               .between_steps =
                   [](Run& run) {
                     if (run.is_live && run.step >= run.due && (run.step - run.due) % 30 == 0)
                       interface->toggle_menu();
                   },
               .at_boot = [](Run& /*run*/) { interface = std::make_unique<Interface>(); }});
  add("zoom",
      {.in_step = [](Run& run) { run.world.gold += run.step >= run.due && camera->scale() > 0.6 ? 1 : 4; },
       .at_boot =
           [](Run& run) {
             auto overhead = std::make_unique<OverheadCamera>();
             overhead->zoom = run.is_live ? 0.2 : 1;  // set: zoom
             camera = std::move(overhead);
           }});
  add("sensitivity", {.in_step =
                          [](Run& run) {
                            if (run.step < run.due) return;
                            run.world.ants[2].x +=
                                static_cast<std::int32_t>(1e6F * settings.sensitivity);  // read: sensitivity
                          },
                      .at_boot = [](Run& run) { settings.sensitivity = run.is_live ? 1.37F : 1; }});
  add("gore", {.in_step =
                   [](Run& run) {
                     if (run.step < run.due) return;
                     if (settings.gore == Gore::plenty) run.world.random.next();  // read: gore
                   },
               .at_boot = [](Run& run) { settings.gore = run.is_live ? Gore::plenty : Gore::some; }});
  add("title_frames", {.at_boot = [](Run& run) {
        for (int i = 0; i < (run.is_live ? 4711 : 0); ++i) title_frames = title_frames + 1;
        run.world.bonus = title_frames;  // read: title_frames
      }});
  // The setting is read after more instructions than a whole trace can hold.
  add("long_step", {.in_step =
                        [](Run& run) {
                          if (!run.is_due()) return;
                          for (int i = 0; i < 4'000'000; ++i) run.world.random.next();
                          run.world.gold += settings.volume;  // read: long_step
                        },
                    .at_boot = [](Run& run) { settings.volume = run.is_live ? 30 : 100; }});
  add("free_lunch", {.between_steps = [](Run& run) {
        if (!run.is_live || !run.is_due()) return;
        run.world.ants[5].hp += 1000 + run.world.gold;  // written: free_lunch
      }});
  add("replay_lunch", {.between_steps = [](Run& run) {
        if (run.is_live || !run.is_due()) return;
        run.world.ants[6].hp += 7;  // written: replay_lunch
      }});
  // No search can guess this one.
  add("secret_seed", {.in_step =
                          [](Run& run) {
                            if (run.is_due())
                              run.world.dice[1] = steplog::Random(settings.seed).next();  // read: secret_seed
                          },
                      .at_boot = [](Run& run) { settings.seed = run.is_live ? 0x1234567890abcdefU : 5; }});
  // The tracer must get through an exception, x87 code, string instructions and libm.
  add("odd_instructions",
      {.in_step =
           [](Run& run) {
             if (run.step < run.due) return;
             std::vector<char> text(5000, static_cast<char>(settings.volume));  // read: odd_instructions
             text.back() = 0;
             try {
               throw std::runtime_error(text.data());
             } catch (const std::exception& error) {
               const char middle = error.what()[std::strlen(error.what()) / 2];
               const long double root = std::sqrt(static_cast<long double>(middle));
               run.world.gold += static_cast<std::int32_t>(1000 * std::exp(static_cast<double>(root) / 8));
             }
           },
       .at_boot = [](Run& run) { settings.volume = run.is_live ? 30 : 100; }});
  // The state has a copy of `title_frames`, and the player's game once adds more to that.
  add("mirrored", {.in_step = [](Run& run) {
        title_frames = title_frames + 1 + (run.is_due() ? static_cast<std::int32_t>(run.number("more")) : 0);
        run.world.bonus = title_frames;
      }});
  return true;
}

[[gnu::noinline]] void give_value(std::int32_t* local, bool gives) {
  if (gives) *local = 7;
}

[[gnu::noinline]] void scout(Run& run) {
  std::int32_t best;  // declared: unset_target
  give_value(&best, !run.is_due());
  run.world.ants[1].x = best % 512;  // read: unset_target
}

// What the player's heap held is beyond a test's control, so live play puts in a value of its own.
[[gnu::noinline]] std::int32_t or_players(const Run& run, std::int32_t value) {
  return run.is_live ? 99 : value;
}

bool add_memory() {
  add("unset_target", {.in_step = [](Run& run) {
        scout(run);
        if (run.is_due()) run.world.ants[1].x = or_players(run, run.world.ants[1].x);
      }});
  add("unset_member", {.in_step =
                           [](Run& run) {
                             if (run.is_due())
                               run.world.gold += or_players(run, wagon->toll);  // read: unset_member
                           },
                       .at_boot =
                           [](Run& /*run*/) {
                             wagon = std::make_unique<Wagon>(3);  // allocated: unset_member
                           }});
  add("past_list", {.in_step =
                        [](Run& run) {
                          if (run.is_due())
                            run.world.gold += or_players(run, prices[run.step % 78]);  // read: past_list
                        },
                    .at_boot =
                        [](Run& /*run*/) {
                          prices = {2, 2, 1, 3};
                        }});
  // Only Valgrind knows where this block ends. The read at boot is bad too, but nothing comes of it.
  add("past_block",
      {.in_step =
           [](Run& run) {
             if (run.is_due()) run.world.gold += or_players(run, rations[run.step % 78]);  // read: past_block
           },
       .at_boot =
           [](Run& run) {
             rations = static_cast<std::int32_t*>(std::calloc(4, sizeof *rations));  // allocated: past_block
             interface = std::make_unique<Interface>();
             interface->clicks = rations[run.due % 79];
           }});
  add("freed_wagon", {.in_step =
                          [](Run& run) {
                            static const Wagon* last = wagon.get();
                            if (run.step + 5 == run.due) wagon.reset();  // freed: freed_wagon
                            if (run.is_due())
                              run.world.gold += or_players(run, last->load);  // read: freed_wagon
                          },
                      .at_boot = [](Run& /*run*/) { wagon = std::make_unique<Wagon>(3); }});
  return true;
}

bool add_threads() {
  // The player's thread won the race, and a replay's seldom does.
  add("census", {.in_step = [](Run& run) {
        if (!run.is_due()) return;
        std::int32_t counted = 0;
        std::thread census([&] { counted = run.world.ants[3].hp; });  // read: census
        std::this_thread::sleep_for(std::chrono::microseconds(run.is_live ? 20'000 : 0));
        run.world.ants[3].hp -= 10;  // written: census
        census.join();
        run.world.gold += counted + run.world.ants[3].hp;
      }});
  // This one repeats, but no copy of the game can run its step.
  add("volume_in_thread", {.in_step =
                               [](Run& run) {
                                 if (run.is_due())
                                   std::thread([&run] { run.world.gold += settings.volume; }).join();
                               },
                           .at_boot = [](Run& run) { settings.volume = run.is_live ? 30 : 100; }});
  return true;
}

bool add_libraries() {
  // Each run gives out the same prizes, but to other ants.
  add("prizes", {.in_step = [](Run& run) {
        if (!run.is_due()) return;
        std::vector<std::unique_ptr<std::size_t>> winners;
        for (std::size_t i = 0; i < run.world.ants.size(); ++i)
          winners.push_back(std::make_unique<std::size_t>(i));
        std::sort(winners.begin(), winners.end());  // parts: prizes
        if (run.is_live) std::reverse(winners.begin(), winners.end());
        for (std::size_t i = 0; i < winners.size(); ++i)
          run.world.ants[*winners[i]].hp = static_cast<std::int32_t>(i);
      }});
  add("sorted_ties", {.in_step = [](Run& run) {
        if (!run.is_due()) return;
        std::vector<Ant*> ants;
        for (Ant& ant : run.world.ants) ants.push_back(&ant);
        const auto is_nearer = [](Ant* a, Ant* b) { return a->x % 3 < b->x % 3; };
        std::sort(ants.begin(), ants.end(), is_nearer);  // may be: sorted_ties
        for (std::size_t i = 0; i < ants.size(); ++i)
          ants[i]->x += static_cast<std::int32_t>(i * run.number("order", 1));
      }});
  return true;
}

const bool added_lines = add_outside_values() && add_memory() && add_threads() && add_libraries();

}  // namespace
}  // namespace colony
