"""A Gymnasium environment that FuzzyQ can learn, or the reason why it cannot."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.wrappers import TimeLimit

MAX_INPUTS, MAX_ACTIONS = 8, 16
DEFAULT_EPISODE_STEPS = 1000  # or a policy that never fails would never finish a trial


class UnfitError(Exception):
    """The message says why an environment cannot be used, and what would help."""


def _faults(observations: gymnasium.Space, actions: gymnasium.Space) -> list[str]:
    faults = []
    if not isinstance(observations, Box):
        faults.append(
            f"Its observations are {type(observations).__name__}, and must be a Box of numbers: "
            "convert them with an ObservationWrapper."
        )
    elif not 1 <= (count := observations.low.size) <= MAX_INPUTS:
        faults.append(
            f"It has {count:,} observations, and a model takes 1 to {MAX_INPUTS}: "
            "choose among them with an ObservationWrapper."
        )
    if not isinstance(actions, Discrete):
        faults.append(
            f"Its actions are {type(actions).__name__}, and must be Discrete: "
            "offer a few with an ActionWrapper."
        )
    elif actions.n > MAX_ACTIONS:
        faults.append(f"It has {actions.n:,} actions, and a model takes up to {MAX_ACTIONS}.")
    return faults


class Task:
    """Observations are flat lists of finite numbers, actions count from 0, and episodes end."""

    def __init__(self, name: str) -> None:
        try:
            env: Any = gymnasium.make(name)
        except (gymnasium.error.Error, ImportError, TypeError, ValueError) as fault:
            raise UnfitError(f"Gymnasium cannot make {name}: {fault}") from None
        if faults := _faults(env.observation_space, env.action_space):
            env.close()
            raise UnfitError(" ".join([f"{name} does not fit.", *faults]))
        self.name = name
        self.inputs: int = env.observation_space.low.size
        self.actions, self.first_action = int(env.action_space.n), int(env.action_space.start)
        self.threshold: float | None = env.spec.reward_threshold
        self._env = env if env.spec.max_episode_steps else TimeLimit(env, DEFAULT_EPISODE_STEPS)

    def _numbers(self, observation: np.ndarray, reward: float = 0) -> list[float]:
        numbers = np.ravel(observation).tolist()
        if not math.isfinite(sum(numbers, reward)):
            raise UnfitError(
                f"{self.name} gave a number that is not finite: "
                f"observation {numbers}, reward {reward}."
            )
        return numbers

    def reset(self, seed: int) -> list[float]:
        return self._numbers(self._env.reset(seed=seed)[0])

    def step(self, action: int) -> tuple[list[float], float, bool, bool]:
        """The observation and the reward, and whether the episode ended or was cut short."""
        observation, earned, ended, cut, _ = self._env.step(self.first_action + action)
        reward = float(earned)
        return self._numbers(observation, reward), reward, ended, cut

    def close(self) -> None:
        self._env.close()
