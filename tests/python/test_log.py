import numpy
import pytest
from zoo import Weapon

import steplog


def test_inputs_and_watched_fields_are_arrays(shell):
    with steplog.Session("toy", 30, record="a.steplog", seed=9, first_index=10, watch=["ball", "units[1]"]) as session:
        session.start(state := {"ball": {"at": numpy.zeros((1, 2), "float32")}, "units": [0]})
        for i in range(3):
            session.begin_step({"stick": {"x": i / 2}, "weapon": Weapon.rocket, "keys": [7] * i, "cell": (i, 1)})
            state["ball"]["at"] += 1
            state["units"] = [0, 5 * i][: 1 + (i > 0)]
            session.end_step(state)
    log = steplog.read_log("a.steplog")
    assert (log.game, log.seed, log.steps_per_second, log.steps.tolist()) == ("toy", 9, 30, [10, 11, 12])
    assert {name: array.tolist() for name, array in (log.inputs | log.watched).items()} == {
        "stick.x": [0, 0.5, 1],
        "weapon": ["rocket"] * 3,
        "keys": [[], [7], [7, 7]],
        "cell": [[0, 1], [1, 1], [2, 1]],
        "ball.at": [[[1, 1]], [[2, 2]], [[3, 3]]],
        "units[1]": [None, 5, 10],
    }
    assert (log.watched["ball.at"].dtype, log.inputs["cell"].dtype) == ("float32", "int64")


def test_the_log_of_a_game_in_cpp_is_read(shell):
    shell.must("steplog record --game example_c_game --random --steps 200 --watch score -o a.steplog")
    log = steplog.read_log("a.steplog")
    assert log.inputs["left"].tolist() == [each["left"] for each in shell.inputs("a.steplog")]
    assert (log.inputs["left"].any(), log.watched["score"].shape) == (True, (200,))


def test_a_damaged_log_is_an_error_that_names_the_file(shell):
    shell.must("steplog record --game arena --random --steps 200 -o a.steplog")
    data = bytearray((shell.folder / "a.steplog").read_bytes())
    data[len(data) // 2] ^= 1
    (shell.folder / "a.steplog").write_bytes(data)
    with pytest.raises(steplog.Error, match=r"a\.steplog") as raised:
        steplog.read_log("a.steplog")
    assert raised.value.code == "damaged"
