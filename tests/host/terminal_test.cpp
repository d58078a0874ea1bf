#include "host/playhouse.hpp"

namespace steplog::test {
namespace {

// tmux is the terminal. `start` runs a game in it, and `stopped` requires that the game left it as it was.
struct InTerminal : Playhouse {
  void play(const std::string& script) const {
    Playhouse::play(R"sh(
      t() { tmux -u -f /dev/null -S socket "$@"; }
      trap 't kill-server' EXIT
      shows() { await "t capture-pane -p | grep -F -- '$1'"; }
      start() {
        rm -f code
        echo "trap : INT; stty -g >before; sh -c 'echo \$\$ >pid; exec $1' 2>err; code=\$?; stty -g >after; echo \$code >code; sleep 99" >run
        t new-session -d -x 100 -y 30 'sh run'
      }
      stopped() {
        await 'test -s code'
        cmp before after
        test "$(t display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}')" = 010
      }
    )sh",
                    script);
  }
};

}  // namespace

TEST_CASE_METHOD(InTerminal, "arena is played in a terminal, and the recording verifies with none") {
  play(R"sh(
    start 'arena --terminal --record a.steplog'
    shows ▀
    t send-keys d Up
    await_input '"released":\["d","up"\]\|"released":\["up"\]'
    t resize-window -x 60 -y 20
    await_input '"width":60,"height":40'
    t send-keys Escape
    stopped
    test "$(cat code)" = 0
  )sh");
  CHECK(inputs().front().at("window").at("width") == 100);
  verdict("verify --game arena a.steplog", "match");
  CHECK(Json::parse(must(cat("steplog dump a.steplog --json --game arena --state ", inputs().size() - 1)))
            .at("player")
            .at("position")
            .at("x") > 320);
}

TEST_CASE_METHOD(InTerminal, "the terminal is restored on a signal and on a crash") {
  const auto [signal, expected] = GENERATE(table<std::string, std::string>(
      {{"INT", "match"}, {"TERM", "match"}, {"SEGV", "incomplete"}, {"ABRT", "incomplete"}}));
  play(cat("start 'arena --terminal --record a.steplog'; await_input '\"index\":9,'; kill -", signal,
           " $(cat pid); stopped"));
  verdict("verify --game arena a.steplog", expected);
}

TEST_CASE_METHOD(InTerminal, "a stall in the middle of play drops steps, and the recording still verifies") {
  play(R"sh(
    start 'arena --terminal --record a.steplog'
    await_input '"index":9,'
    kill -STOP $(cat pid); sleep 1; kill -CONT $(cat pid)
    t send-keys e
    await_input '"released":\["e"\]'
    t send-keys Escape
    stopped
  )sh");
  CHECK(Json::parse(must("steplog info --json a.steplog")).at("dropped_steps") >= 50);
  verdict("verify --game arena a.steplog", "match");
}

TEST_CASE_METHOD(InTerminal, "the viewer steps both ways, finds the divergence, and hands over to a player") {
  must("steplog record --game arena --random --seed 7 --steps 5000 -o old.steplog");
  const std::string step = verdict("verify --game 'arena --bug' old.steplog", "diverged").at("step").dump();
  play(cat("step=", step, R"sh(
    start 'arena --bug --terminal --replay old.steplog'
    shows "diverged at step $step"
    t send-keys d;            shows "paused  step $step of 4999"; shows 'enemies[].velocity'
    shows 'enemies[26].velocity.y  expected 7.773833, actual 7.7738323'
    t send-keys Left;         shows "step $((step - 1)) of"
    t send-keys Home;         shows 'paused  start of'
    t send-keys Right Right;  shows 'step 1 of 4999  x1  [wave 1]'
    t send-keys m;            shows '[wave 2]'
    t send-keys Up Up;        shows 'x4'
    t send-keys End;          shows 'step 4999 of'; shows 'input {'
    t send-keys Escape
    stopped
    test "$(cat code)" = 1
    t kill-session

    await '! t has-session'
    start 'arena --terminal --replay old.steplog --record a.steplog'
    shows playing
    t send-keys Space Home NPage; shows 'step 599 of'
    t send-keys t
    await_input '"index":605,'
    t send-keys Escape
    stopped
  )sh"));
  CHECK(verdict("verify --game arena a.steplog", "match").at("first_step") == 600);
}

TEST_CASE_METHOD(InTerminal, "the viewer stamps a field on the picture, where it is told to") {
  must("steplog record --game arena --steps 50 -o old.steplog");
  play(R"sh(
    for field in score wave; do
      if t kill-session; then await '! t has-session'; fi
      start "arena --terminal --replay old.steplog --stamp $field@0,20"
      shows 'paused  step 49'; shows match
      t capture-pane -pe | head -n 9 > $field.above
      t capture-pane -pe > $field.all
    done
    cmp score.above wave.above
    if cmp score.all wave.all; then false; fi
  )sh");
}

TEST_CASE_METHOD(InTerminal, "a scope shows in live play") {
  play(R"sh(
    start "env COLORTERM=truecolor arena --terminal --scope player.position.x"
    await "t capture-pane -pe | grep '2;90;255;130m'"
  )sh");
}

TEST_CASE_METHOD(Playhouse, "a terminal of unknown size counts as 80 by 24, and no terminal is an error") {
  play("", R"sh(
    { await_input '"index":3,'; printf '\033'; await 'steplog verify --game arena a.steplog'; } |
      script -qec 'stty rows 0 cols 0; arena --terminal --record a.steplog' /dev/null >/dev/null
  )sh");
  CHECK(inputs().front().at("window").at("height") == 48);
  const Ran ran = run("arena --terminal");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "not a terminal");
}

}  // namespace steplog::test
