#include "support/compiler.hpp"

namespace steplog::test {

TEST_CASE(
    "a game without exceptions and RTTI records what it would with them, and names and loads its fields") {
  const Shell shell;
  for (const char* game : {"lean", "lean_with_cereal"})
    shell.must(cat("steplog record --game ", game, " --random --seed 3 --steps 100 --detail full -o ", game,
                   ".steplog"));
  CHECK(shell.must("steplog dump lean.steplog --state 99") ==
        shell.must("steplog dump lean_with_cereal.steplog --state 99"));
  shell.verdict("verify --game lean lean_with_cereal.steplog", "match");
  shell.verdict("verify --game lean_with_cereal lean.steplog", "match");
  CHECK_HAS(shell.run("steplog verify --game 'lean --bug' lean.steplog").out,
            "leader  expected critters[#25], actual null");

  shell.must("steplog record --game lean_with_cereal --random --steps 100 -o plain.steplog");
  CHECK(paths_of(shell.verdict("verify --game 'lean --bug' plain.steplog", "diverged")) == Strings{"leader"});
  shell.must("steplog trim plain.steplog --from 60 --game lean_with_cereal -o late.steplog");
  CHECK(shell.verdict("verify --game lean late.steplog", "match").at("steps_checked") == 40);
}

TEST_CASE("without exceptions, a Session keeps the error of its set-up, and the game goes on to its end") {
  const Shell shell;
  write_text(shell / "taken.steplog", "precious");
  const Ran refused = shell.run("STEPLOG_RECORD=taken.steplog lean");
  CHECK(refused.code == 2);
  CHECK_HAS(refused.out, "kept: taken.steplog");
  CHECK(read_text(shell / "taken.steplog") == "precious");
  CHECK_HAS(shell.run("STEPLOG_REPLAY=none.steplog lean").out, "kept: none.steplog");
  CHECK_HAS(shell.run("steplog verify --game lean taken.steplog").all(), "taken.steplog");
}

TEST_CASE("every header compiles without exceptions, without RTTI and without both, with each compiler") {
  const Shell shell;
  write_text(shell / "game.cpp", R"(
    #include <steplog/steplog.h>
    #include <steplog/sdl.hpp>
    #include <steplog/steplog.hpp>
    #include <steplog/terminal.hpp>
    struct Game {
      static constexpr std::string_view name = "game";
      static constexpr steplog::ClockConfig clock{60, 60};
      using Input = steplog::Input;
      explicit Game(std::uint64_t seed) : random(seed) {}
      void update(const steplog::Step&, const Input&) { x += random.between(1, 6); }
      steplog::Random random;
      int x = 0;
    };
    STEPLOG_FIELDS(Game, random, x)
    int main(int argc, char** argv) { return steplog::run<Game>(argc, argv); }
  )");
  for (const char* flags : {"-fno-exceptions", "-fno-rtti"})
    shell.must(cat(compiler(), " -Wall -Wextra -Werror -fsyntax-only game.cpp ", flags));
  shell.must(compiler("clang++") + " -Wall -Wextra -Werror -fsyntax-only game.cpp -fno-exceptions -fno-rtti");
}

}  // namespace steplog::test
