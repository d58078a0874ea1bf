"""Records the episodes of a Gymnasium environment, and replays them.

`python -m steplog.gymnasium CartPole-v1` is a game for the steplog command, which replays without any agent.
"""

from __future__ import annotations

import argparse
import os
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeVar

import gymnasium

from ._errors import Error
from ._session import Options, Result, Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["RecordEpisodes", "replay"]

Observation = TypeVar("Observation")
Action = TypeVar("Action")
StateOf = Callable[[Any], object]


class _Episode:
    """One episode in one Session. It makes the calls on the environment, so that a replay can make the same."""

    def __init__(self, env: gymnasium.Env[Any, Any], state_of: StateOf | None, options: Options) -> None:
        name = env.spec.id if env.spec else type(env.unwrapped).__name__
        # The clock is only a label, since an environment is never paced.
        self.session = Session(name, max(round(env.metadata.get("render_fps") or 1), 1), **options)
        self.log = options.get("record")
        self._options: dict[str, Any] | None = None
        self._env = env
        self._state_of = state_of

    def reset(self, options: dict[str, Any] | None) -> tuple[Any, dict[str, Any]]:
        self._options = self.session.capture("options", lambda: options)
        observation, info = self.reset_again()
        self.session.start(self._state(observation, 0.0, False, False), loadable=False)
        return observation, info

    def reset_again(self) -> tuple[Any, dict[str, Any]]:
        return self._env.reset(seed=self.session.seed, options=self._options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        outcome = self._env.step(self.session.begin_step({"action": action})["action"])
        self.session.end_step(self._state(*outcome[:4]))
        return outcome

    def _state(self, observation: Any, reward: SupportsFloat, terminated: bool, truncated: bool) -> object:
        env = self._env.unwrapped
        own = self._state_of(env) if self._state_of else {"state": getattr(env, "state", None)}
        return {
            "observation": observation,
            "reward": float(reward),
            "terminated": bool(terminated),
            "truncated": bool(truncated),
            "env": own,
            "np_random": env.np_random,
        }


class RecordEpisodes(gymnasium.Wrapper[Observation, Action, Observation, Action]):
    """Writes each episode to `folder`, as episode-000000.steplog and so on. It never replaces a file, and keeps
    none for an episode that has no steps.

    Each episode has a seed of its own, so that it replays alone. That is the one given to `reset`, or else the next
    from a generator that the last given seed has started.

    A log hashes the environment's generator, its attribute `state`, and all that `step` returns except for `info`.
    To hash something else in place of that attribute, pass a function `state` that takes the unwrapped environment.
    `options` are those of a Session.

    If the steplog command has started the program, the first episode takes its seed and its actions from the command's
    log, whatever the agent chooses. The program then exits.
    """

    def __init__(
        self,
        env: gymnasium.Env[Observation, Action],
        folder: str | os.PathLike[str],
        state: StateOf | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(env)
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._state_of = state
        self._options = options
        self._number = sum(1 for _ in self._folder.glob("episode-*.steplog"))
        self._seeds = random.Random()
        self._episode: _Episode | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        # A script may reset once before its loop. The log's episode is the first that has steps.
        if self._episode and self._episode.session.replaying and self._episode.session.next_index == 0:
            return self._episode.reset_again()
        self._end_episode()
        if seed is not None:
            self._seeds.seed(seed)
        self._episode = self._open(self._seeds.getrandbits(32) if seed is None else seed)
        outcome = self._episode.reset(options)
        if not self._episode.session.running:
            self._end_episode()
        return outcome

    def step(self, action: Action) -> tuple[Observation, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._episode is None:
            return self.env.step(action)
        outcome = self._episode.step(action)
        if outcome[2] or outcome[3] or not self._episode.session.running:
            self._end_episode()
        return outcome

    def close(self) -> None:
        self._end_episode()
        super().close()

    # Other environments may be writing to the same folder.
    def _open(self, seed: int) -> _Episode:
        while True:
            path = self._folder / f"episode-{self._number:06}.steplog"
            self._number += 1
            try:
                options: Options = {**self._options, "seed": seed, "record": path, "overwrite": False}
                return _Episode(self.env, self._state_of, options)
            except Error as error:
                if error.code not in ("exists", "busy") or path.name not in str(error):
                    raise

    def _end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            result = episode.session.finish()
            if episode.session.replaying:
                sys.exit(result.exit_code)
            # A log with no steps has nothing to verify, and would fail a check of the whole folder.
            if episode.session.next_index == 0 and episode.log:
                Path(episode.log).unlink(missing_ok=True)
                self._number -= 1


def replay(
    env: gymnasium.Env[Any, Any], log: str | os.PathLike[str] | None = None, state: StateOf | None = None
) -> Result:
    """Replays one episode in `env`, and returns how it came out. Without `log`, the steplog command must give one.

    `env` and `state` must be what RecordEpisodes was given.
    """
    episode = _Episode(env, state, {"replay": log, "use_environment": log is None})
    with episode.session as session:
        if not session.replaying:
            raise Error("there is nothing to replay; run this with `steplog verify --game`, or give it a log")
        episode.reset(None)
        example = env.action_space.sample()
        while session.running:
            episode.step(example)
    return session.result


def _main() -> int:
    parser = argparse.ArgumentParser("python -m steplog.gymnasium", description="A game for the steplog command.")
    parser.add_argument("id", help="the environment, as gymnasium.make takes it")
    try:
        return replay(gymnasium.make(parser.parse_args().id)).exit_code
    except (Error, gymnasium.error.Error) as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(_main())
