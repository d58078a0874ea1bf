// What can go wrong on a player's machine, while the developer's replay repeats itself.

#include <dirent.h>
#include <glob.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <clocale>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>

#include "bugs/colony.hpp"

namespace colony {
namespace {

// A bug keeps here what is no part of the state.
std::int32_t hidden = 0;

std::int32_t number_in(const std::filesystem::path& file, std::int32_t otherwise) {
  std::int32_t number = 0;
  return std::ifstream(file) >> number ? number : otherwise;
}

void wound_by_hidden(Run& run) {
  if (run.is_due()) run.world.ants[4].hp -= hidden;
}

void roll(std::array<std::uint64_t, 3>& dice) {
  dice = {dice[1] * 0x9fb21c651e98df25U + 1, std::rotl(dice[0] ^ dice[2], 23) + 0x51ed270b1U,
          dice[2] + (dice[0] >> 7U) + 9};
}

// The setting `by` chooses the call that lists the folder, and `sorted=1` has that call sort it.
std::vector<std::filesystem::path> list_mods(const Run& run) {
  const std::string call = run.settings.contains("by") ? run.settings.at("by") : "";
  const bool sorts = run.number("sorted") != 0;
  std::vector<std::filesystem::path> mods;
  if (call == "glob") {
    glob_t found{};
    ::glob("mods/*", sorts ? 0 : GLOB_NOSORT, nullptr, &found);
    mods.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
  } else if (call == "scandir") {
    dirent** entries = nullptr;
    const auto is_shown = [](const dirent* entry) { return entry->d_name[0] != '.' ? 1 : 0; };
    const int count = ::scandir("mods", &entries, is_shown, sorts ? alphasort : nullptr);
    for (int i = 0; i < count; std::free(entries[i++]))
      mods.emplace_back(std::string("mods/") + entries[i]->d_name);
    std::free(entries);
  } else {
    mods.assign(std::filesystem::directory_iterator("mods"), {});
  }
  return mods;
}

bool add_changes() {
  add("colony", {});
  add("preview_rolls", {.between_steps = [](Run& run) {
        if (run.is_live && run.is_due()) run.world.random.next();
      }});
  // The player's machine is slow, and skips the frame in which the bonus is worked out.
  add("bonus_in_frame", {.between_steps = [](Run& run) {
        if (!run.is_live && run.is_due()) run.world.bonus = 3;
      }});
  add("bonus_and_wound", {.between_steps = [](Run& run) {
        run.world.bonus = static_cast<std::int32_t>(run.step % 5);
        if (run.is_live && run.is_due()) run.world.ants.erase(run.world.ants.begin() + 3);
      }});
  add("tween_stays", {.between_steps = [](Run& run) {
        for (Ant& ant : run.world.ants) ant.x += run.is_live && run.is_due() ? 1000 * (ant.x % 97) + 5000 : 0;
      }});
  // Nobody knows this generator, and no step makes just one draw from it.
  add("own_dice", {.in_step = [](Run& run) {
        for (std::uint64_t draws = 3 + run.step % 4; draws != 0; --draws) roll(run.world.dice);
        if (run.is_live && run.is_due()) roll(run.world.dice);
      }});
  add("sparks_for_player", {.in_frame = [](Run& run) {
        if (run.is_due()) run.world.random.next();
      }});
  add("autofire", {.in_step = [](Run& run) {
        if (run.is_live && run.step >= run.due) run.pad.fire = false;
      }});
  add("clean_tween", {.between_steps = [](Run& run) {
        for (const int by : {5, -5}) {
          for (Ant& ant : run.world.ants) ant.x += by;
        }
      }});
  // The step eats its input and the loop sets a bonus, in the same way on both sides. The bug is the menu.
  add("open_menu", {.in_step =
                        [](Run& run) {
                          run.pad = {};
                          wound_by_hidden(run);
                        },
                    .between_steps =
                        [](Run& run) {
                          run.world.bonus = static_cast<std::int32_t>(run.step % 5);
                          hidden = run.is_live ? 7 : 0;
                        }});
  // The cursor is kept in a field that each step clears before using it.
  return add("harmless_cursor",
             {.in_step =
                  [](Run& run) {
                    run.world.bonus = 0;
                    wound_by_hidden(run);
                  },
              .between_steps = [](Run& run) { run.world.bonus = hidden = run.is_live ? 7 : 0; }});
}

bool add_files() {
  // With `disk=1` it acts as on a file system that lists the other way round.
  add("last_mod_wins", {.in_step = wound_by_hidden, .at_boot = [](Run& run) {
                          const std::vector<std::filesystem::path> mods = list_mods(run);
                          hidden = number_in(run.number("disk") != 0 ? mods.front() : mods.back(), 0);
                        }});
  add("all_mods_count", {.in_step = wound_by_hidden, .at_boot = [](Run& run) {
                           hidden = 0;
                           for (const auto& mod : list_mods(run)) hidden += number_in(mod, 0);
                         }});
  add("named_rule", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                       std::string name;
                       std::ifstream("rules.txt") >> name >> hidden;
                       if (name != "damage") std::exit(9);
                     }});
  // It is clean, as long as only one of it runs at a time.
  add("saves_settings", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                           hidden = number_in("rules.txt", 0);
                           std::ofstream settings("rules.txt");
                           const timespec moment{0, 3'000'000};
                           ::syscall(SYS_nanosleep, &moment, nullptr);
                           settings << hidden;
                         }});
  add("waits_for_rule", {.in_step = [](Run& run) {
        while (run.is_due() && number_in("rules.txt", 0) == 0) ::pause();
      }});
  add("needs_no_rule", {.in_step = [](Run& run) {
        if (run.is_due() && number_in("rules.txt", 0) != 0) run.crash();
      }});
  return add("profile", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                           hidden = number_in("profile.sav", 0);
                           if (hidden == 0) std::ofstream("profile.sav") << 0;
                         }});
}

bool add_machines() {
  add("language", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                     const char* language = std::getenv("LANG");
                     hidden = language != nullptr && std::string_view(language).starts_with("tr") ? 3 : 0;
                   }});
  add("parsed_damage", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                          std::setlocale(LC_ALL, "");
                          hidden = static_cast<std::int32_t>(10 * std::strtod("0.5", nullptr));
                        }});
  add("local_hour", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                       const std::time_t founded = 1'000'000'000;
                       hidden = std::localtime(&founded)->tm_hour;
                     }});
  add("silent_machine", {.in_step = [](Run& run) {
        if (run.is_due() && std::getenv("COLONY_NO_SOUND") == nullptr) run.world.random.next();
      }});
  add("counts_cpus", {.in_step = wound_by_hidden, .at_boot = [](Run& /*run*/) {
                        cpu_set_t allowed;
                        hidden =
                            ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
                      }});
  // It acts like a race. With `unlucky=1` only its first run goes wrong, and the experiment that tells it of
  // 7 CPUs changes the same field earlier.
  add("strikes_by_chance", {.in_step = [](Run& run) {
        if (run.step == 5 && std::thread::hardware_concurrency() == 7) run.world.ants[4].hp -= 1;
        if (run.is_due() && run.number("unlucky") != 0 && std::filesystem::create_directory("has_run"))
          run.world.ants[4].hp -= 1;
      }});
  add("halloween",
      {.in_step = wound_by_hidden, .at_boot = [](Run& run) {
         const std::time_t now = std::time(nullptr);
         const std::tm* today = std::gmtime(&now);
         hidden =
             run.is_live || (today->tm_mon == 9 && today->tm_mday == 31 && today->tm_year == 131) ? 13 : 0;
       }});
  return add("new_rule", {.in_step = wound_by_hidden, .at_boot = [](Run& run) {
                            hidden = static_cast<std::int32_t>(run.number("damage"));
                          }});
}

std::int32_t unset_number() {
  const std::unique_ptr<void, void (*)(void*)> block(std::malloc(4000), std::free);
  return static_cast<volatile std::int32_t*>(block.get())[900];
}

bool add_hidden_state() {
  add("seen_by_camera", {.in_step =
                             [](Run& run) {
                               const bool is_seen = run.number("exact") != 0 ? run.world.camera == 333
                                                                             : run.world.camera > 100;
                               if (run.is_due() && is_seen) run.world.ants[4].hp -= 9;
                             },
                         .between_steps =
                             [](Run& run) {
                               if (run.is_live && run.step == 20) run.world.camera = 333;
                             }});
  add("aimed_by_camera", {.in_step =
                              [](Run& run) {
                                if (run.is_due()) run.world.ants[4].hp -= run.world.camera * 31 % 1009;
                              },
                          .between_steps = [](Run& run) { run.world.camera += run.is_live ? 9 : 0; }});
  // A second match in one process would differ from its first step, but that is not what struck the player.
  add("counts_matches", {.in_step = [](Run& run) {
        if (run.step == 5) run.world.ants[4].hp -= ++hidden;
        if (run.is_due() && run.is_live) run.world.ants[4].hp -= 7;
      }});
  add("unsaved_timer", {.in_step =
                            [](Run& run) {
                              if (run.step % 40 == 10) hidden = 25;
                              if (hidden != 0 && --hidden == 0) run.world.ants[4].hp -= 1;
                            },
                        .at_boot = [](Run& /*run*/) { hidden = 0; }});
  add("unset_damage", {.in_step = [](Run& run) {
        if (run.is_due())
          run.world.ants[4].hp -= run.is_live ? static_cast<std::int32_t>(run.number("found"))
                                  : unset_number() == 0x55555555 ? 5
                                                                 : 0;
      }});
  add("unset_pointer", {.in_step = [](Run& run) {
        if (run.is_due() && (run.is_live || unset_number() == 0x55555555)) run.crash();
      }});
  // It needs two moves, which may be far apart.
  return add("two_moves", {.in_step = [](Run& run) {
               if (run.pad.move == 9) run.world.bonus = 1;
               if (run.pad.move == 8 && run.world.bonus == 1) run.crash();
             }});
}

const bool added_players = add_changes() && add_files() && add_machines() && add_hidden_state();

}  // namespace
}  // namespace colony
