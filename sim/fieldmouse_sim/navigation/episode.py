"""Setting up one crossing of a map, running it, and reading how each robot did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fieldmouse.lcs.structs import Mail
from fieldmouse.native import words
from fieldmouse.navigation import Navigator
from fieldmouse.navigation.motion import FAST_MM_S, STEP_HZ
from fieldmouse.navigation.view import View

from ..learners.arrays import mail_of
from . import baselines, onboard, physics, world
from .body import USUAL, Body
from .maps import Map

# A built-in strategy's name, a navigator for each robot, or None to set their wheels from outside.
Team: TypeAlias = str | Sequence[Navigator] | None
STATUSES = ("under way", "arrived", "collided", "out of time")


@dataclass(frozen=True)
class Trip:
    status: str
    metres: float  # driven, plus what was left to the goal's centre
    seconds: float


class Episode:
    def __init__(
        self, room_map: Map, team: Team, *seed: int, share: bool = False, body: Body = USUAL
    ) -> None:
        self.map, self.body, self._blocks = room_map, body, room_map.grid.blocks
        self.room, self.robots = physics.new_world(room_map, body, world.TICK_S, *seed)
        slowness = max(1, FAST_MM_S / body.top_speed_mm_s)
        self.room.last_step = round(room_map.time_limit_s * slowness * STEP_HZ)
        self.room.sharing = share
        robots = self.robots
        robots["goal_x"], robots["goal_y"] = room_map.goals.T
        self._team = team  # keeps alive the buffers that the robots point to
        if team is None or isinstance(team, str):
            robots["driver"] = baselines.STRATEGIES.index(team) if team else world.EXTERNAL
            self.views = [words(View.WORDS) for _ in robots]
        else:
            robots["driver"] = world.LEARNER
            robots["model"] = [one.lcs.model.ctypes.data for one in team]
            robots["episode"] = [one.lcs.episode.ctypes.data for one in team]
            robots["offers"] = [mail_of(one.lcs)[Mail.offers] for one in team]
            self.views = [one.view for one in team]
        robots["seen"] = [seen.ctypes.data for seen in self.views]
        self.boards = [onboard.new_board(body, view) for view in self.views]
        robots["board"] = [board.ctypes.data for board in self.boards]
        robots["reflex"] = robots["driver"] != baselines.STRAIGHT
        baselines.set_up(robots["baseline"], body)
        world.switch_on(self.room, self._blocks, robots)

    def calibrate(self, calibrations: Sequence[np.ndarray]) -> None:
        """Let the robots learn of their sonars and wheels, as on the floor. Each has the words of
        an `onboard.Calibration`, which it can take from one episode to the next."""
        self._calibrations = calibrations  # keeps them alive
        self.robots["calibration"] = [one.ctypes.data for one in calibrations]

    def run(self, steps: int = 1 << 62) -> bool:
        """Go on, by default to the end. Returns whether there is more."""
        return world.run(self.room, self._blocks, self.robots, steps)

    def sense(self) -> None:
        world.sense(self.robots)

    def finish_step(self) -> bool:
        """After `sense`, and any wheel speeds that are set from outside."""
        world.run_controllers(self.room, self.robots)
        return world.move(self.room, self._blocks, self.robots)

    def trips(self) -> list[Trip]:
        return [
            Trip(
                STATUSES[robot.status],
                float(robot.travelled) + math.hypot(robot.goal_x - robot.x, robot.goal_y - robot.y),
                int(robot.steps) / STEP_HZ,
            )
            for robot in self.robots
        ]
