#include "cli/frames/png.hpp"
#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("the pipeline gives one log at any depth and timing, across a reload and an inserted stage") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=series.steplog example_pipeline --depth 0 --bloom 170");
  CHECK(Json::parse(shell.must("steplog dump series.steplog --state 199 --json")).contains("bloom"));
  for (const int depth : {1, 2, 8}) {
    const std::string game =
        cat("example_pipeline --depth ", depth, " --jitter ", test_seed() + 1, " --bloom 170 --reload 77");
    shell.must(cat("STEPLOG_OVERWRITE=1 STEPLOG_RECORD=threads.steplog ", game));
    CHECK(shell.verdict("diff series.steplog threads.steplog", "match").at("hashes_checked") == 300);
    CHECK(read_text(shell / "series.steplog") == read_text(shell / "threads.steplog"));
    shell.verdict(cat("verify --game '", game, "' series.steplog"), "match");
  }
  shell.must("steplog trim series.steplog --from 200 -o late.steplog");
  CHECK(shell.verdict("verify --game example_pipeline late.steplog", "match").at("steps_checked") == 100);
}

TEST_CASE("a stop loses none of the inputs that the command line makes up") {
  const Shell shell;
  shell.must("steplog record --game 'example_pipeline --depth 0' --random --steps 200 -o a.steplog");
  shell.must(
      "steplog record --game 'example_pipeline --depth 8 --reload 50' --random --steps 200 -o b.steplog");
  shell.verdict("diff a.steplog b.steplog", "match");
  CHECK(shell.verdict("check --game example_pipeline a.steplog", "match").at("causes").empty());
}

TEST_CASE("a naive save of the pipeline slips, and diff says by how much") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=good.steplog example_pipeline --depth 3 --reload 77");
  std::istringstream said(shell.must(
      "STEPLOG_RECORD=naive.steplog example_pipeline --depth 3 --reload 77 --naive | tr -dc '0-9 '"));
  std::map<std::string, int> lead;
  said >> lead["source.lfo"] >> lead["warp.lfo"];
  const Json result = shell.verdict("diff good.steplog naive.steplog", "diverged");
  CHECK(result.at("step") == 77);
  CHECK(result.at("shift") <= -3);
  lead["source.checksum"] = lead["source.lfo"];
  REQUIRE(result.at("slips").size() == lead.size());
  for (const Json& slip : result.at("slips")) CHECK(slip.at("shift") == 77 - lead.at(slip.at("path")));
}

TEST_CASE(
    "a stage that crashes gives the steps in flight, one that stalls is a hang, and both keep their logs") {
  const Shell shell;
  shell.must("steplog record --game relay --steps 200 -o a.steplog");
  const Json crash = shell.verdict("verify --game 'relay abort 100' a.steplog", "crashed");
  CHECK(crash.at("step_range") == Json{100, 107});
  shell.must("steplog minimize --game 'relay abort 100' a.steplog -o small.steplog");
  shell.verdict("verify --game 'relay abort 100' small.steplog", "crashed");

  const Json stall = shell.verdict("verify --game 'relay stall 100' a.steplog", "timed-out");
  CHECK((stall.at("step") == 100 && stall.at("steps_checked") == 100));
  CHECK_HAS(stall.at("message").get<std::string>(), "stage 'second' has not ended step 100");
  CHECK(shell.run("steplog record --game 'relay stall 100' --steps 200 -o b.steplog").code == 1);
  CHECK(shell.verdict("verify --game relay b.steplog", "incomplete").at("steps_checked") == 100);
}

TEST_CASE("a stamp has the value that the field had for that frame, and stamps do not overlap") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=a.steplog example_pipeline");
  write_text(
      shell / "frames.json",
      R"({"frames": [{"name": "f", "recording": "a.steplog", "step": 41, "size": [320, 240], "shows": "x"}]})");
  const std::string frames = "steplog frames --game 'example_pipeline --depth 8' frames.json --record";
  shell.must(frames);
  Image expected = read_png(shell / "f.png");
  const auto label = [&expected](int x, int y, std::string_view text) {
    expected.fill_rect(x, y, static_cast<int>(text.size()) * Image::letter_width + 3, 11, {0, 0, 0});
    expected.draw_text(x + 2, y + 2, text, {255, 255, 255});
  };
  label(0, 0, "41: source.lfo.index 42");
  label(0, 11, "41: tint.lfo.index 42");
  label(50, 22, "41: warp.knobs.warp 4");
  label(191, 229, "41: warp.lfo.cycles 1");
  shell.must(frames +
             " --stamp source.lfo.index --stamp tint.lfo.index --stamp warp.knobs.warp@50,5 --stamp "
             "warp.lfo.cycles@999,999");
  CHECK((read_png(shell / "f.png") == expected));
  CHECK_HAS(shell.run(frames + " --stamp nothing").out, "there is no field 'nothing'");
  CHECK_HAS(shell.run(frames + " --stamp a@1").err, "PATH@X,Y");
}

TEST_CASE("a scope on a golden frame ends with that frame's step, though its stage has run ahead") {
  const Shell shell;
  shell.must("STEPLOG_RECORD=a.steplog example_pipeline");
  write_text(shell / "frames.json", R"({"frames": [
      {"name": "early", "recording": "a.steplog", "step": 41, "size": [320, 240], "shows": "x"},
      {"name": "late", "recording": "a.steplog", "step": 200, "size": [320, 240], "shows": "x"}]})");
  const std::string frames = "steplog frames frames.json --scope source.lfo.index@10,20 --game ";
  shell.must(frames + "'example_pipeline --depth 8' --record");
  shell.must(frames + "'example_pipeline --depth 1'");
  // The field counts the steps, so its wave rises from the bottom row, 62, to the top one, 31.
  const Color green{90, 255, 130};
  for (const auto& [name, first_column] : {std::pair("early.png", 130 - 42), std::pair("late.png", 10)}) {
    const Image image = read_png(shell / name);
    CHECK((image.at(first_column, 62) == green && image.at(first_column - 1, 62) != green));
    CHECK((image.at(129, 31) == green && image.at(130, 31) != green && image.at(129, 62) != green));
  }
  const Ran other = shell.run("steplog frames frames.json --scope warp.lfo.phase --game example_pipeline");
  CHECK(other.code == 1);
  CHECK_HAS(other.out, "--record --scope warp.lfo.phase");
}

TEST_CASE("two peers that roll back differently have one log, and a planted desync is found") {
  const Shell shell;
  const std::string match = cat("example_rollback --seed ", test_seed(), " --a a.steplog --b b.steplog");
  CHECK_LACKS(shell.must(match + " --latency 9"), " 0 ");
  CHECK(shell.verdict("diff a.steplog b.steplog", "match").at("hashes_checked") == 600);
  shell.verdict("verify --game example_rollback a.steplog", "match");
  shell.must("mv a.steplog slow.steplog && " + match + " --latency 2");
  shell.verdict("diff slow.steplog b.steplog", "match");

  const Ran desync = shell.run(match + " --desync");
  CHECK(desync.code == 1);
  CHECK_HAS(desync.err, "was run again with the same input, and came out differently: fighters[].damage");
  CHECK(paths_of(shell.verdict("diff a.steplog b.steplog", "diverged")) == Strings{"fighters[].damage"});
}

}  // namespace steplog::test
