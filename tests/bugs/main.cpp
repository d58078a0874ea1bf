#include <cstdio>

#include "bugs/game.hpp"

namespace {

std::map<std::string, GameMain>& games() {
  static std::map<std::string, GameMain> all;
  return all;
}

}  // namespace

bool add_game(const char* name, GameMain run) { return games().emplace(name, run).second; }

int main(int argc, char** argv) {
  if (argc > 1 && games().contains(argv[1])) return games().at(argv[1])(argc, argv);
  for (const auto& game : games()) std::puts(game.first.c_str());
  return 2;
}
