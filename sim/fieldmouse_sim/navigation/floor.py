"""Robots' bodies in a room, for whole boards to drive: motors in, encoders and sonars out.

The wheels slip and are not quite of one size. So a robot that reckons its pose from them drifts.
"""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.navigation.view import COLLIDED, SONARS

from ..numerics.records import Record
from . import physics
from .body import Body
from .maps import Map

SIZE_ERROR = 0.001  # of each wheel, as a standard deviation
STEP_S = 0.005


@compiled
def _step(room: Record, blocks: np.ndarray, robots: np.ndarray, powers: np.ndarray) -> None:
    for index in range(len(robots)):
        robot = robots[index]
        left, right = powers[index, 0] * room.top_speed, powers[index, 1] * room.top_speed
        speed, spin = physics.turn_wheels(room, robot, left, right)
        if robot.status != COLLIDED:
            physics.roll(robot, speed * STEP_S, spin * STEP_S)
            if physics.touches(room, blocks, robots, index):
                robot.status = COLLIDED


@compiled
def _ping(room: Record, blocks: np.ndarray, robots: np.ndarray, ranges_mm: np.ndarray) -> None:
    physics.place_all(room, robots)
    for index in range(len(robots)):
        physics.lift(room, index)
        for k in range(room.sonars):
            range_m = physics.ping_m(room, blocks, robots[index], room.mounts[k])
            ranges_mm[index, room.mounts[k].sector] = 1000 * range_m
        physics.put_down(room, robots[index], index)


class Floor:
    """Each array has a row for each robot of the map. Wheels are left and then right."""

    def __init__(self, room: Map, body: Body, seed: int) -> None:
        self._room, self._robots = physics.new_world(room, body, STEP_S, seed)
        self._world = self._room, room.grid.blocks, self._robots
        gains = self._robots["gains"]
        gains[:] = np.random.default_rng(seed).normal(1, SIZE_ERROR, gains.shape)
        physics.place_all(self._room, self._robots)

    @property
    def rolled_mm(self) -> np.ndarray:
        """As the encoders have it."""
        return 1000 * self._robots["rolled"]

    def pose(self, index: int) -> tuple[float, float, float]:
        return self._robots[["x", "y", "heading"]][index].item()

    def collided(self, index: int) -> bool:
        return self._robots["status"][index] == COLLIDED

    def ranges_mm(self) -> list[list[float]]:
        """What each sector's sonar would read now. It is infinite for no echo."""
        ranges_mm = np.full((len(self._robots), SONARS), math.inf)
        _ping(*self._world, ranges_mm)
        return ranges_mm.tolist()

    def step(self, powers: list[list[float]]) -> None:
        """Go on by STEP_S. Power is from -1 to 1. A robot that touches anything stays there."""
        _step(*self._world, np.array(powers, float))
