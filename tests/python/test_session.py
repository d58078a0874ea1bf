import copy
import dataclasses
import json
import os
import re
import signal
import sys
import threading
from pathlib import Path

import numpy
import pygame
import pytest
from zoo import Cell, Weapon

import steplog
from steplog import _session

pytestmark = pytest.mark.usefixtures("shell")


@dataclasses.dataclass
class Hands:
    fire: bool = False
    aim: tuple = (0.0, 0.0)
    weapon: Weapon = Weapon.pistol


def play(inputs, change=lambda state, index: None, **options):
    """Returns the Session, and the inputs that the game was given."""
    used = []
    with steplog.Session("toy", 30, **options) as session:
        state = {"steps": 0, "seed": session.seed}
        session.start(state)
        while session.running and len(used) < len(inputs):
            used.append(session.begin_step(inputs[len(used)]))
            state["steps"] += 1
            change(state, session.step.index)
            session.end_step(state)
    return session, used


def test_a_replay_gives_the_logged_inputs_with_their_types():
    inputs = [
        None,
        3,
        "jump",
        (1, 2.5),
        {"left": True, 5: [b"x"]},
        {"a", "b"},
        Hands(True, (0.5, 1.0), Weapon.rocket),
        [Cell(1, 2), Hands()],
        numpy.float32(0.5),
        [pygame.event.Event(pygame.KEYDOWN, key=97, unicode="a")],
    ]
    assert play(inputs, record="a.steplog", seed=2**64 - 1)[1] == inputs
    session, used = play([None] * 99, replay="a.steplog")
    assert (used, list(map(type, used))) == (inputs, list(map(type, inputs)))
    assert (session.seed, session.replaying, session.result.verdict, session.result.steps_checked) == (
        2**64 - 1,
        True,
        "match",
        10,
    )


def test_the_keys_of_pygame_are_an_input(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    idle = pygame.key.get_pressed()
    play([type(idle)(i == pygame.KSCAN_LEFT for i in range(len(idle)))], record="a.steplog")
    (keys,) = play([idle], replay="a.steplog")[1]
    assert (keys[pygame.K_LEFT], keys[pygame.K_RIGHT]) == (True, False)


def test_a_state_may_keep_an_input_that_the_game_gives_again():
    def run(**options):
        idle = {"keys": []}
        with steplog.Session("toy", 30, **options) as session:
            session.start(history := [])
            for _ in range(3):
                history.append(session.begin_step(idle))
                session.end_step(history)
        return session.result.verdict

    assert run(record="a.steplog") == run(replay="a.steplog") == "match"


def test_a_divergence_stops_the_replay_and_names_the_key():
    play([0] * 20, record="a.steplog")
    session, used = play([0] * 20, lambda state, index: state.update(seed=index // 7), replay="a.steplog")
    assert (session.result.verdict, session.result.exit_code, session.result.step) == ("diverged", 1, 7)
    assert (session.result.fields, len(used), session.divergence.step) == (("seed",), 8, 7)


def test_captures_and_markers_are_logged():
    def run(read, **options):
        with steplog.Session("toy", 30, **options) as session:
            state = {"level": session.capture("level", read)}
            session.start(state)
            session.begin_step(0)
            state["rolls"] = session.capture("rolls", read)
            session.mark("boss")
            session.end_step(state)
        return session.result.verdict, state

    live = run(lambda: (Weapon.rocket, os.urandom(8)), record="a.steplog")
    assert run(pytest.fail, replay="a.steplog") == live
    assert steplog.read_log("a.steplog").markers == [(0, "boss")]
    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0)


@pytest.mark.parametrize(("restores", "verdict"), [(True, "match"), (False, "nondeterministic")])
def test_a_rewind_is_checked(restores, verdict):
    with steplog.Session("toy", 30, record="a.steplog") as session:
        session.start(state := {"steps": 0, "seed": 0})
        for count in range(12):
            if count == 4:
                saved = copy.deepcopy(state)
            if count == 8:
                state = saved if restores else state
                session.rewind(4, state)
            session.begin_step(count)
            state["steps"] += 1
            session.end_step(state)
    assert session.result.verdict == verdict
    assert play([0] * 20, replay="a.steplog")[1] == [0, 1, 2, 3, 8, 9, 10, 11][: 8 if restores else 5]


def test_a_replay_seeks_to_a_keyframe_and_a_flight_recorder_loads_its_first_state():
    play([0] * 100, record="a.steplog", keyframe_every=10)
    with steplog.Session("toy", 30, replay="a.steplog") as session:
        session.start(state := {"steps": 0, "seed": 0})
        session.seek(55, state)
        assert (session.next_index, state["steps"]) == (50, 50)
    play([0] * 500, record="b.steplog", keep_last_seconds=1)
    session, used = play([0] * 500, replay="b.steplog")
    assert (session.result.verdict, session.next_index, len(used) < 100) == ("match", 500, True)


def test_every_option_of_the_library_is_offered_and_documented():
    checkout = Path(__file__).parents[2]
    header = (checkout / "src/include/steplog/options.hpp").read_text().partition("struct Options")[2]
    members = set(re.findall(r"^  [\w:<>, ]+ (\w+)(?:\{\}| = .*);$", header, re.MULTILINE))
    assert all(f"| `{name}` |" in (checkout / "docs/options.md").read_text() for name in members - {"clock"})
    of_clock = {"source_frames_per_second", "max_catch_up_steps"}
    assert set(_session.Options.__annotations__) == members - {"game", "clock", "max_lead", "stall_ms"} | of_clock
    steplog.Session("toy", 30, **dict.fromkeys(_session.Options.__annotations__))


def test_options_reach_the_log(shell):
    options = {"tags": {"level": "e1m1"}, "detail": "hash", "hash_every": 2, "source_frames_per_second": 10}
    session, _ = play([0] * 6, record=Path("a.steplog"), recent_steps=4, game_version="1.2", **options)
    info = json.loads(shell.must("steplog info --json a.steplog"))
    assert all(json.dumps(value) in json.dumps(info) for value in [*options.values(), "1.2"])
    assert (session.step, session.hash_of(5)) == ((5, 1, 2, 1, 30), steplog.hash_state({"steps": 6, "seed": 0}))
    assert play([], replay="a.steplog", source_frames_per_second=10)[0].tags == {"level": "e1m1"}


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"hash_evry": 2}, TypeError, "no option called 'hash_evry'"),
        ({"seed": -1}, TypeError, "seed cannot be -1"),
        ({"watch": "ball.x"}, TypeError, "watch cannot be 'ball.x'"),
        ({"detail": "all"}, steplog.Error, "hash"),
        ({"hash_every": 0}, steplog.Error, "at least 1"),
        ({"replay": "none.steplog"}, steplog.Error, "none.steplog"),
    ],
)
def test_a_bad_option_is_named(options, kind, text):
    with pytest.raises(kind, match=text):
        steplog.Session("toy", 30, **options)


def test_elapsed_time_becomes_steps():
    session = steplog.Session("toy", 30)
    with pytest.raises(steplog.Error, match="call start first"):
        session.begin_step(0)
    with pytest.raises(steplog.Error, match="result only after"):
        _ = session.result
    session.start(0)
    with pytest.raises(steplog.Error, match="seconds"):
        session.offer_elapsed(float("nan"))
    assert (session.offer_elapsed(0.075), session.blend) == (2, pytest.approx(0.25))


@pytest.mark.parametrize("where", ["state", "input"])
def test_a_value_that_cannot_be_hashed_stops_the_recording_and_not_the_game(where):
    lock = threading.Lock()
    inputs = [0, 0, 0, [lock] if where == "input" else 0, 0, 0]
    session, used = play(
        inputs, lambda state, i: i == 3 and where == "state" and state.update(lock=lock), record="a.steplog"
    )
    assert (used, session.result.verdict, session.recording) == (inputs, "error", False)
    assert re.search(r"(state\.lock|input\[0\]): steplog cannot see", str(session.error))
    assert play([0] * 9, replay="a.steplog")[0].result.steps_checked == 3


@pytest.mark.parametrize(("leave", "is_complete"), [(SystemExit, True), (KeyboardInterrupt, True), (KeyError, False)])
def test_quitting_completes_the_log_and_a_crash_does_not(leave, is_complete):
    with pytest.raises(leave), steplog.Session("toy", 30, record="a.steplog") as session:
        session.start(0)
        session.begin_step(1)
        session.end_step(0)
        raise leave
    log = steplog.read_log("a.steplog")
    assert (log.is_complete, list(log.inputs["input"])) == (is_complete, [1])


def test_ctrl_c_during_a_hash_is_raised_after_it(request):
    # A shell starts a background job with SIGINT ignored, and Python then leaves it so.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    class Slow:
        pass

    def save(_):
        if not interrupts:
            interrupts.append(1)
            signal.raise_signal(signal.SIGINT)
        return 1

    interrupts = []
    steplog.register(Slow, save)
    with pytest.raises(KeyboardInterrupt):
        play([0] * 9, lambda state, index: index == 4 and state.update(slow=Slow()), record="a.steplog")
    log = steplog.read_log("a.steplog")
    assert (log.is_complete, len(log.steps)) == (True, 5)


def test_a_session_keeps_no_old_state_alive():
    part = ["a"]
    before = sys.getrefcount(part)
    session, _ = play(
        [0] * 50, lambda state, index: state.update(part=part if index < 49 else None), record="a.steplog"
    )
    assert (sys.getrefcount(part), session.result.verdict) == (before, "match")


GAME = """
import dataclasses, enum, sys, numpy, steplog
Weapon = enum.Enum("Weapon", {"pistol": "bang", "rocket": "boom"})
@dataclasses.dataclass
class Hands:
    fire: bool = True
    aim: tuple = (1.0, 1.0)
    weapon: Weapon = Weapon.rocket
with steplog.Session("toy", 30) as session:
    session.start(0)
    while session.running:
        hands = session.begin_step({"hands": Hands(), "push": numpy.ones(2, "float32"), "events": [Hands()]})
        print(hands, file=open("inputs", "a"))
        assert not (sys.argv[1:] and hands["hands"].fire and hands["push"][0] > 0.9)
        session.end_step(0)
sys.exit(session.result.exit_code)
"""


def test_an_input_script_takes_its_types_from_the_games_own_input(shell):
    Path("game.py").write_text(GAME)
    given = {
        "hands": {"aim": [1, 2], "weapon": "rocket"},
        "push": [0.5, 1],
        "events": [{"type": "Hands", "value": {"fire": True}}],
    }
    Path("a.jsonl").write_text(json.dumps({"input": given}) + '\n{"input": {}}\n')
    shell.must("steplog record --game 'python game.py' --inputs a.jsonl -o a.steplog")
    idle = {"hands": Hands(), "push": numpy.zeros(2, "float32"), "events": []}
    first = {
        "hands": Hands(False, (1.0, 2.0), Weapon.rocket),
        "push": numpy.array([0.5, 1], "float32"),
        "events": [Hands(True, (1.0, 1.0), Weapon.rocket)],
    }
    assert Path("inputs").read_text().splitlines() == [str(first), str(idle)]
    shell.must(
        "steplog dump --json a.steplog >b.jsonl && steplog record --game 'python game.py' --inputs b.jsonl -o b.steplog"
    )
    shell.result("diff a.steplog b.steplog", "match")

    for wrong, problem in (
        ({"hands": {"fier": True}}, "no field called 'fier'"),
        ({"hands": {"aim": "up"}}, "input.hands.aim"),
    ):
        Path("a.jsonl").write_text(json.dumps({"input": wrong}))
        done = shell.run("steplog record --game 'python game.py' --inputs a.jsonl -o c.steplog")
        assert (done.returncode, problem in done.stderr) == (2, True), done.stderr


def test_random_play_and_minimize_work_on_python_inputs(shell):
    Path("game.py").write_text(GAME)
    shell.must("steplog record --game 'python game.py' --random --seed 1 --steps 900 -o a.steplog")
    shell.run("steplog minimize --game 'python game.py fragile' a.steplog -o small.steplog")
    (only,) = shell.inputs("small.steplog")
    assert (only["hands"]["value"]["fire"], only["push"][0] > 0.9) == (True, True)
