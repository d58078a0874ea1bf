#include "support/compiler.hpp"

namespace steplog::test {

TEST_CASE("a type that cannot be hashed safely gets a readable compile error") {
  const Shell shell;
  write_text(shell / "bad.cpp", R"(
    #include <steplog/steplog.hpp>
    template <class T> struct Holder { T field; template <class A> void serialize(A& ar) { ar(field); } };
    struct Silent {};
    auto a = steplog::hash_state(Holder<long double>());
    auto b = steplog::hash_state(Holder<int*>());
    auto c = steplog::hash_state(Holder<Silent>());
  )");
  const Ran ran = shell.run(compiler() + " -fsyntax-only bad.cpp");
  CHECK(ran.code != 0);
  CHECK_HAS(ran.err, "long double and 128-bit integers differ in width");
  CHECK_HAS(ran.err, "a raw pointer cannot be hashed");
  CHECK_HAS(ran.err, "needs exactly one Cereal function");
}

TEST_CASE("a serialize may be defined in a file of its own, and min and max may be macros") {
  const Shell shell;
  write_text(shell / "world.hpp", R"(
    #include <steplog/steplog.hpp>
    struct Unit { int hp = 3; template <class A> void serialize(A& ar); };
  )");
  write_text(shell / "world.cpp", R"(
    #include "world.hpp"
    template <class A> void Unit::serialize(A& ar) { ar(CEREAL_NVP(hp)); }
    STEPLOG_INSTANTIATE_SERIALIZE(Unit)
  )");
  write_text(shell / "main.cpp", R"(
    #include "world.hpp"
    int main() {
      steplog::Session session(steplog::Options::from_environment("units", {60, 60}));
      std::vector<Unit> units(100);
      session.start(units, steplog::with_loading);
      return steplog::hash_state(units) == steplog::hash_state(std::vector<int>(100, 3)) ? 0 : 1;
    }
  )");
  shell.must(
      cat(compiler(), " main.cpp world.cpp ", shell_word(STEPLOG_LIBRARY), " -lzstd -o game && ./game"));
  // <windows.h> defines these two. A name in brackets is safe from them.
  CHECK(shell.run(cat("grep -rnE '\\b(min|max)\\(' ", shell_word(source_path("src/include").string()))).out ==
        std::string());
}

}  // namespace steplog::test
