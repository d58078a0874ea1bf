#!/usr/bin/env python3
"""Records five episodes of CartPole into the folder `episodes`.

    python cartpole.py
    steplog verify --game 'python -m steplog.gymnasium CartPole-v1' episodes
    steplog why --game 'python cartpole.py --bug' episodes/episode-000000.steplog

With `--bug`, the cart is held to a speed limit.
"""

import sys
from typing import Any

import gymnasium

from steplog.gymnasium import RecordEpisodes


class SpeedLimit(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        outcome = self.env.step(action)
        cart: Any = self.unwrapped
        cart.state[1] = min(cart.state[1], 0.1)
        return outcome


def main() -> None:
    env = gymnasium.make("CartPole-v1")
    env = RecordEpisodes(SpeedLimit(env) if "--bug" in sys.argv else env, "episodes", watch=["reward", "observation"])
    env.reset(seed=7)
    for _episode in range(5):
        observation, _ = env.reset()
        is_over = False
        while not is_over:
            leans_right = observation[2] + observation[3] > 0
            observation, _, terminated, truncated, _ = env.step(int(leans_right))
            is_over = terminated or truncated
    env.close()


if __name__ == "__main__":
    main()
