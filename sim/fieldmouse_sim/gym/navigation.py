"""One robot crossing a random room, as a Gymnasium environment."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from fieldmouse import ONE
from fieldmouse.fixed import whole_number
from fieldmouse.navigation import view
from fieldmouse.navigation.motion import act
from fieldmouse.navigation.navigator import COLLISION_Q12
from fieldmouse.navigation.view import View

from ..navigation import world
from ..navigation.episode import STATUSES, Episode
from ..navigation.maps import SIZE_M, generate

ACTIONS = 64
RANGE_M = 2.0
LOWEST = np.array([0] * view.SONARS + [0, -math.pi], np.float32)
HIGHEST = np.array([RANGE_M] * view.SONARS + [SIZE_M * 2**0.5, math.pi], np.float32)


class Navigation(gymnasium.Env):
    """It sees its sonars' ranges, and its goal's distance and bearing, in metres and radians.

    Any other robots follow the potential field.
    """

    def __init__(self, robots: int = 3) -> None:
        self.observation_space = Box(LOWEST, HIGHEST)
        self.action_space = Discrete(ACTIONS)
        self._robots = whole_number("robots", robots, 1, view.MAX_ROBOTS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        room_seed = int(self.np_random.integers(1 << 62))
        self.episode = Episode(generate(self._robots, room_seed), "potential", room_seed)
        self.episode.robots["driver"][0] = world.EXTERNAL
        self.episode.robots["reflex"][0] = False
        self._view = self.episode.views[0]
        self._view[View.actions] = ACTIONS
        return self._sense(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        act(self._view, whole_number("action", action, 0, ACTIONS - 1))
        self.episode.finish_step()
        observation = self._sense()
        status = int(self._view[View.status])
        reward_q12 = COLLISION_Q12 if status == view.COLLIDED else int(self._view[View.reward_q12])
        terminated = status in (view.ARRIVED, view.COLLIDED)
        truncated = status == view.HALTED
        return observation, reward_q12 / ONE, terminated, truncated, {"status": STATUSES[status]}

    def _sense(self) -> np.ndarray:
        self.episode.sense()
        view.perceive(self._view)
        ranges = self.episode.robots["readings_mm"][0] / 1000
        goal = self._view[View.goal_mm] / 1000, self._view[View.goal_bearing] * math.tau / 4096
        return np.clip(np.array([*ranges, *goal], np.float32), LOWEST, HIGHEST)
