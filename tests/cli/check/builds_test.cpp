#include "cli/report/builds.hpp"
#include "cli/check/variations.hpp"
#include "support/compiler.hpp"

namespace steplog::test {
namespace {

// tests/bugs/builds.cpp, built again as "other".
struct OtherBuild : Shell {
  void build(std::string_view compile) const {
    const std::string tests = shell_word(source_path("tests").string());
    must(cat(compile, " -I", tests, ' ', tests, "/bugs/builds.cpp ", tests, "/bugs/main.cpp ",
             shell_word(STEPLOG_LIBRARY), " -Wl,-rpath,",
             shell_word(Path(STEPLOG_LIBRARY).parent_path().string()), " -lzstd -ldl -pthread -o other"));
  }

  [[nodiscard]] Json compare(const std::string& game) const {
    must(cat("steplog record --game 'bugs ", game, "' --steps 100 --force -o a.steplog"));
    return verdict(cat("verify --game './other ", game, "' --reference 'bugs ", game, "' a.steplog"),
                   "diverged");
  }
};

}  // namespace

TEST_CASE_METHOD(OtherBuild, "a report names a fused multiply-add or an unsigned char in the other build") {
  if (run("grep -qw fma /proc/cpuinfo").code != 0) {
    skip_test("this needs an x86 CPU with FMA");
    return;
  }
  build(compiler() + " -O2 -mfma -ffp-contract=fast -funsigned-char");
  const Json fused = compare("fused_step");
  CHECK(fused.at("step").is_number());
  REQUIRE(paths_of(fused) == Strings{"x"});
  CHECK(fused.at("fields")[0].at("ulps") == 1);
  CHECK(fused.at("fields")[0].at("expected_bits") != fused.at("fields")[0].at("actual_bits"));
  CHECK_HAS(fused.at("builds").at("differences").dump(),
            R"("key":"fused_multiply_add","expected":"no","actual":"yes")");
  CHECK_HAS(fused.at("builds").at("differences").dump(), "arithmetic_fingerprint");

  const Json widened = compare("plain_char");
  CHECK(widened.at("step") == 27);
  CHECK(widened.at("fields")[0].at("summary") == "expected -1, actual 255");
  CHECK_HAS(widened.at("builds").at("differences").dump(),
            R"("key":"char_sign","expected":"signed","actual":"unsigned")");
}

TEST_CASE_METHOD(OtherBuild, "two draws in one call are swapped between GCC and Clang") {
  if (is_sanitized) return skip_test("one compiler cannot link what the other has instrumented");
#ifdef __clang__
  build(compiler("g++"));
#else
  build(compiler("clang++"));
#endif
  const Json result = compare("two_draws_one_call");
  CHECK(result.at("step") == 18);
  REQUIRE(paths_of(result) == Strings{"x", "y"});
  CHECK(result.at("fields")[0].at("expected") == result.at("fields")[1].at("actual"));
  CHECK(result.at("fields")[1].at("expected") == result.at("fields")[0].at("actual"));
  CHECK_HAS(result.at("builds").at("differences").dump(), "the order that they evaluate arguments");
}

TEST_CASE("a sine that is one ULP off for one argument fails at its first use, and libm is a suspect") {
  const Shell shell;
  write_text(shell / "sine.cpp", R"(
    #include <dlfcn.h>
    extern "C" double nextafter(double, double);
    extern "C" double sin(double x) {
      const double right = reinterpret_cast<double (*)(double)>(dlsym(RTLD_NEXT, "sin"))(x);
      return x == 37 ? nextafter(right, 2) : right;
    }
  )");
  shell.must(shell_word(STEPLOG_COMPILER) + " -shared -fPIC -fno-builtin sine.cpp -o sine.so");
  shell.must("LD_PRELOAD=$PWD/sine.so steplog record --game 'bugs compass' --steps 100 -o a.steplog");
  const Json result = shell.verdict("check --game 'bugs compass' a.steplog", "diverged");
  CHECK(result.at("step") == 37);
  CHECK(paths_of(result) == Strings{"heading"});
  CHECK_HAS(result.at("notes").dump(), "libm is a suspect: step 37 calls sin in");
}

TEST_CASE("a log from a comma locale starts differently, and the report shows the locale") {
  const Shell shell;
  write_comma_locale(shell.path());
  shell.must(
      "env -u LC_ALL LOCPATH=$PWD LANG=C LC_NUMERIC=comma steplog record --game 'bugs parsed_tuning' --steps "
      "9 -o a.steplog");
  const Json result =
      shell.verdict("verify --game 'env LC_ALL=C bugs parsed_tuning' a.steplog", "start-differs");
  CHECK(result.at("fields")[0].at("expected") == 9);
  CHECK(result.at("fields")[0].at("actual") == 9.81);
  CHECK(shell.verdict("check --game 'bugs parsed_tuning' a.steplog", "nondeterministic").at("causes") ==
        Json{"locale"});
}

TEST_CASE("two versions of one compiler get no hint about the order of arguments") {
  const auto hint = [](const char* expected, const char* actual) {
    Header a;
    Header b;
    a.build["compiler"] = expected;
    b.build["compiler"] = actual;
    return builds_json(a, b).at("differences").at(0).at("hint").get<std::string>();
  };
  CHECK(hint("gcc 12.2.0", "gcc 13.1.0").empty());
  CHECK_HAS(hint("gcc 12.2.0", "clang 14.0.6"), "arguments");
}

}  // namespace steplog::test
