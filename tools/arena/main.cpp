#include <algorithm>

#include "arena.hpp"

#ifdef ARENA_HAS_WINDOW
#include <steplog/sdl.hpp>
namespace host = steplog::sdl;
#else
#include <steplog/terminal.hpp>
namespace host = steplog::terminal;
#endif

int main(int argc, char** argv) {
  // steplog leaves alone the arguments that it does not know.
  arena::Arena::planted_bug = std::find(argv, argv + argc, std::string_view("--bug")) != argv + argc;
  return host::run<arena::Arena>(argc, argv);
}
