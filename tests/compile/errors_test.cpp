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

}  // namespace steplog::test
