from pathlib import Path

import gymnasium
import pytest

import steplog
from steplog.gymnasium import RecordEpisodes, replay


def run_episodes(env, seeds, steps=30):
    for seed in seeds:
        env.reset(seed=seed)
        for _ in range(steps):
            if any(env.step(env.action_space.sample())[2:4]):
                break
    env.close()


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "FrozenLake-v1", "Blackjack-v1"])
def test_each_episode_replays_alone_with_its_own_seed(shell, name):
    run_episodes(RecordEpisodes(gymnasium.make(name), "episodes"), [4, None, None])
    run_episodes(RecordEpisodes(gymnasium.make(name), "episodes"), [4, None])
    paths = sorted(Path("episodes").iterdir())
    seeds = [steplog.read_log(path).seed for path in paths]
    assert (len(set(seeds)), seeds[0], seeds[3:]) == (3, 4, seeds[:2])
    env = gymnasium.make(name)
    for path in reversed(paths):
        result = replay(env, path)
        assert (result.verdict, result.steps_checked) == ("match", len(steplog.read_log(path).inputs["action"]))


def test_the_options_of_reset_are_replayed_and_a_state_function_names_more(shell):
    def state(env):
        return {"gravity": env.gravity}

    env = RecordEpisodes(gymnasium.make("CartPole-v1"), ".", state)
    env.reset(options={"low": 0.01, "high": 0.02})
    env.step(0)
    env.reset()
    env.close()
    assert len(list(Path().iterdir())) == 1
    other = gymnasium.make("CartPole-v1")
    assert replay(other, "episode-000000.steplog", state).verdict == "match"
    other.unwrapped.gravity = 9.81
    assert replay(other, "episode-000000.steplog", state).fields == ("env.gravity",)


def test_environments_can_share_a_folder(shell):
    envs = gymnasium.vector.SyncVectorEnv([lambda: RecordEpisodes(gymnasium.make("CartPole-v1"), "episodes")] * 3)
    envs.reset(seed=1)
    for _ in range(80):
        envs.step(envs.action_space.sample())
    envs.close()
    paths = list(Path("episodes").iterdir())
    assert len(paths) > 3
    assert {replay(gymnasium.make("CartPole-v1"), path).verdict for path in paths} == {"match"}


def test_the_example_verifies_and_its_bug_is_named(shell):
    example = shell.checkout / "tools/examples/gymnasium/cartpole.py"
    shell.must(f"python {example}")
    assert "5 recordings: 5 match" in shell.must(
        "steplog verify --game 'python -m steplog.gymnasium CartPole-v1' episodes"
    )
    shell.result(f"verify --game 'python {example}' episodes/episode-000003.steplog", "match")
    result = shell.result(f"verify --game 'python {example} --bug' episodes/episode-000000.steplog", "diverged")
    assert [field["path"] for field in result["fields"]] == ["env.state[]"]
    shell.result("verify --game 'python -m steplog.gymnasium Acrobot-v1' episodes/episode-000000.steplog", "wrong-game")
    assert len(list(Path("episodes").iterdir())) == 5
