#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

using Signal = std::function<double(double step)>;

struct Signals {
  double x = 0;
  std::uint64_t count = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(count));
  }
};

double wobble(double step) { return std::sin(step / 9) + std::sin(step / 23); }

void record_signal(const Path& path, const Signal& x, Options options = {.watch = {"x"}},
                   const Signal& input = {}) {
  options.game = "signal";
  options.clock = toy::clock;
  options.overwrite = true;
  Recorder recorder(path, options);
  Signals state;
  recorder.start(state);
  for (Clock clock(toy::clock); clock.index() < 2000; recorder.end_step(state)) {
    const auto step = static_cast<double>(clock.index());
    recorder.begin_step(clock.command_step(), input ? input(step) : 0.0);
    state = {x(step), state.count + 1};
  }
  recorder.finish();
}

Json diff_signals(const Shell& shell, const Signal& a, const Signal& b,
                  const Options& options = {.watch = {"x"}}) {
  record_signal(shell / "a.steplog", a, options);
  record_signal(shell / "b.steplog", b, options);
  return shell.verdict("diff a.steplog b.steplog", "diverged");
}

}  // namespace

TEST_CASE("diff finds a field that is late or early, from fingerprints or from values") {
  const Shell shell;
  const int shift = GENERATE(1, -1, 7, -250);
  const Options options{.detail = GENERATE(Detail::fields, Detail::full)};
  const Json result = diff_signals(
      shell, wobble, [=](double step) { return wobble(step < 500 ? step : step - shift); }, options);
  CHECK(result.at("shift") == shift);
  CHECK(result.at("slips").size() == 1);
  CHECK(result.at("slips")[0].at("path") == "x");
  CHECK(!result.contains("drifts"));
}

TEST_CASE("diff finds a field that stood still and fell behind, and inputs that were moved") {
  const Shell shell;
  CHECK(diff_signals(shell, wobble, [](double step) {
          return wobble(std::max(std::min(step, 499.0), step - 5));
        }).at("shift") == 5);
  CHECK_HAS(shell.run("steplog diff a.steplog b.steplog").out, "a slip: x in B is that of A, 5 steps late");

  const auto presses = [](double first, double second) {
    return [=](double step) { return step == first || step == second ? 1.0 : 0.0; };
  };
  record_signal(shell / "a.steplog", wobble, {}, presses(100, 900));
  record_signal(shell / "b.steplog", wobble, {}, presses(102, 902));
  const Json moved = shell.verdict("diff a.steplog b.steplog", "inputs-differ");
  CHECK((moved.at("shift") == 2 && moved.at("slips")[0].at("what") == "inputs"));
  CHECK(shell.verdict("diff b.steplog a.steplog", "inputs-differ").at("shift") == -2);
  record_signal(shell / "b.steplog", wobble, {}, presses(102, 900));
  CHECK(shell.verdict("diff a.steplog b.steplog", "inputs-differ").at("shift").is_null());
}

TEST_CASE("diff finds a whole stage that is late, at the least detail") {
  const Shell shell;
  for (const std::uint64_t lag : {0U, 3U}) {
    Session session(
        {.game = "signal", .clock = toy::clock, .record = shell / cat(lag), .detail = Detail::hash});
    std::array<Signals, 2> states;
    std::array stages{session.add_stage("video", states[0]), session.add_stage("audio", states[1])};
    session.start_stages();
    for (std::uint64_t step = 0; step < 200; ++step) {
      bool input = false;
      session.begin_step(input);
      states = {{{0, step}, {1, step < 50 ? step : step - lag}}};
      for (Stage& stage : stages) stage.end_step(step);
    }
    session.finish();
  }
  CHECK_HAS(shell.run("steplog diff 0 3").out, "a slip: stage 'audio' in B is that of A, 3 steps late");
}

TEST_CASE("diff sees no slip in a blip, in a value that sticks, or in another signal") {
  const Shell shell;
  const auto saw = [](double step) { return std::fmod(step, 10); };
  CHECK(diff_signals(shell, saw, [&](double step) { return step == 300 ? -1 : saw(step); })
            .at("shift")
            .is_null());
  CHECK(diff_signals(
            shell, [](double) { return 1; }, [](double step) { return step < 1990 ? 1 : 2; })
            .at("shift")
            .is_null());
  CHECK(diff_signals(shell, wobble, [](double step) { return wobble(std::min(step, 700.0)); })
            .at("shift")
            .is_null());
  CHECK(diff_signals(shell, wobble, saw).at("shift").is_null());
}

TEST_CASE("diff tells a drift from a jump") {
  const Shell shell;
  const auto gap = [&](const Signal& added) {
    return diff_signals(shell, wobble,
                        [&](double step) { return wobble(step) + (step < 400 ? 0 : added(step - 400)); })
        .at("drifts")
        .at(0);
  };
  const Json jump = gap([](double) { return -0.5; });
  CHECK((jump.at("kind") == "jump" && jump.at("jump_step") == 400 &&
         std::abs(jump.at("jump").get<double>() + 0.5) < 1e-9));
  CHECK(gap([](double since) { return since == 0 ? 3 : 0; }).at("jump") == 3);

  const Json steady = gap([](double since) { return (since + 1) * 1e-6; });
  CHECK((steady.at("kind") == "drift" && steady.at("began") == 400 && steady.at("doubling_steps").is_null()));
  CHECK(std::abs(steady.at("rate").get<double>() / 1e-6 - 1) < 0.01);
  CHECK(gap([](double since) { return (since + 1) * (since + 1) * 1e-6; }).at("doubling_steps").is_null());
  CHECK(
      std::abs(
          gap([](double since) { return 1e-12 * std::exp2(since / 50); }).at("doubling_steps").get<double>() -
          50) < 1);

  const auto phase = [](double rate) { return [=](double step) { return std::fmod(step * rate, 1.0); }; };
  const Json wrapping = diff_signals(shell, phase(0.1), phase(0.1 + 1e-5)).at("drifts").at(0);
  CHECK((wrapping.at("kind") == "drift" && std::abs(wrapping.at("rate").get<double>() / 1e-5 - 1) < 0.01));
  CHECK(!diff_signals(shell, phase(0.1), phase(0.1 + 1e-5), {}).contains("drifts"));
}

TEST_CASE("plot gives the same values from a full log, from a watched field and from a replay") {
  const Shell shell;
  const std::string record = "steplog record --game toy --random --steps 300 ";
  shell.must(cat(record, "-o plain.steplog && ", record, "--detail full -o full.steplog && ", record,
                 "-o watched.steplog --watch 'units[1].x' units.size timer"));
  const std::string fields = " --csv --field 'units[1].x' units.size --field timer --from 10";
  const std::string csv = shell.must("steplog plot full.steplog" + fields);
  CHECK(lines_of(csv).size() == 291);
  CHECK(lines_of(csv)[0] == R"(step,"units[1].x","units.size","timer")");
  CHECK((lines_of(csv)[1].starts_with("10,") && lines_of(csv)[1].ends_with(",40,11")));
  CHECK(shell.must("steplog plot watched.steplog" + fields) == csv);
  CHECK(shell.must("steplog plot plain.steplog --game toy" + fields) == csv);

  CHECK_HAS(shell.run(record + "-o typo.steplog --watch scor").err, "no step had the watched field 'scor'");

  const auto refusal = [&](const std::string& arguments) {
    const Ran ran = shell.run("steplog plot " + arguments);
    CHECK((ran.code == 2 && ran.out.empty()));
    return ran.err;
  };
  CHECK_HAS(refusal("plain.steplog --field score"),
            "plain.steplog: holds no numbers for 'score'; give --game");
  CHECK_HAS(refusal("full.steplog --field units --csv"), "'units' is no number");
  CHECK_HAS(refusal("full.steplog --field score --from 300"), "has no step 300");
  CHECK_HAS(refusal("full.steplog --field score -o a.png"), ".svg or .csv");
  CHECK_HAS(refusal("full.steplog --field score --csv --force -o full.steplog"), "full.steplog");
}

TEST_CASE("plot overlays two runs, marks where they part, and keeps a spike of one step") {
  const Shell shell;
  diff_signals(shell, wobble, [](double step) { return step == 1234 ? 9 : wobble(step); });
  const Strings text = lines_of(shell.must("COLUMNS=60 steplog plot a.steplog b.steplog --field x"));
  CHECK(text.at(1) == cat("     9 ┤", std::string(32, ' '), 'B'));
  CHECK_HAS(text.back(), "the runs part at step 1234");
  shell.must(
      "steplog plot a.steplog b.steplog --field x -o x.svg && python3 -c 'import xml.dom.minidom as d; "
      "d.parse(\"x.svg\")'");
  CHECK_HAS(read_text(shell / "x.svg"), "the runs part at step 1234");

  record_signal(shell / "nan.steplog", [](double step) { return step < 77 ? 1 : NAN; });
  CHECK_HAS(shell.must("steplog plot nan.steplog --field x"), "(not finite at step 77)");

  CHECK(shell.run("steplog diff a.steplog b.steplog --html r.html --json > r.json").code == 1);
  CHECK(shell.run("steplog report r.json --html merged.html").code == 1);
  CHECK_HAS(read_text(shell / "r.html"), "<svg");
  CHECK(read_text(shell / "merged.html") == read_text(shell / "r.html"));
}

TEST_CASE("the report of a replay plots the fields that differ, in both builds") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 300 -o a.steplog");
  const Json plot =
      shell.verdict("verify --game 'toy wound=200' --reference toy a.steplog --html r.html", "diverged")
          .at("plots")
          .at(0);
  CHECK((plot.at("path") == "units[17].hp" && plot.at("divergence") == 200));
  CHECK(plot.at("runs")[0].at("points").back() == Json{299, 40});
  CHECK(plot.at("runs")[1].at("points").back() == Json{299, 39});
}

TEST_CASE("plot takes a number inside a variant") {
  const Shell shell;
  shell.must("steplog record --game 'bugs saves_copy' --steps 2 --detail full -o a.steplog");
  CHECK_HAS(shell.must("steplog plot a.steplog --field mood --csv"), "1,0.5");
}

}  // namespace steplog::test
