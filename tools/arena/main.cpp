#include <algorithm>

#include "arena.hpp"

int main(int argc, char** argv) {
  // steplog leaves alone the arguments that it does not know.
  arena::Arena::planted_bug = std::find(argv, argv + argc, std::string_view("--bug")) != argv + argc;
  return steplog::run<arena::Arena>(argc, argv);
}
