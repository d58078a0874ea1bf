#include "support/compiler.hpp"

namespace steplog::test {

TEST_CASE("a type that cannot be hashed safely gets a readable compile error") {
  const Shell shell;
  write_text(shell / "bad.cpp", R"(
    #include <steplog/steplog.hpp>
    template <class T> struct Holder { T field; template <class A> void serialize(A& ar) { ar(field); } };
    class Silent { int hidden; };
    struct Flags { unsigned open : 1; };
    struct Derived : Flags { int more; };
    union Either { int a; float b; };
    struct Referring { int& other; };
    namespace far { struct Spring { int length; }; }
    namespace elsewhere { STEPLOG_FIELDS(far::Spring, length) }
    auto a = steplog::hash_state(Holder<long double>());
    auto b = steplog::hash_state(Holder<int*>());
    auto c = steplog::hash_state(Holder<Silent>());
    auto d = steplog::hash_state(Flags());
    auto e = steplog::hash_state(Derived());
    auto f = steplog::hash_state(Either());
    int number;
    auto g = steplog::hash_state(Referring{number});
  )");
  const Ran ran = shell.run(compiler(GENERATE(as<std::string>(), STEPLOG_COMPILER, "clang++")) +
                            " -fsyntax-only bad.cpp");
  CHECK(ran.code != 0);
  CHECK_HAS(ran.err, "long double and 128-bit integers differ in width");
  CHECK_HAS(ran.err, "a raw pointer cannot be hashed");
  CHECK_HAS(ran.err, "list the members of this class: STEPLOG_FIELDS(Type, a, b)");
  CHECK_HAS(ran.err, "this struct has bit-fields");
  CHECK_HAS(ran.err, "has a base class, so list its members: STEPLOG_FIELDS");
  CHECK_HAS(ran.err, "which member of a union is in use");
  CHECK_HAS(ran.err, "or a reference among them");
  CHECK_HAS(ran.err, "write STEPLOG_FIELDS in the namespace of the type");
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
