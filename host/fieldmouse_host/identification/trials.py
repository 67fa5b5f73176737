"""Giving a standing robot a few timed commands, and recording what the camera sees of that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldmouse_sim.soccer.world.leagues import League

from ..common.errors import UserError
from ..common.sighting import Sighting, Team
from ..link.remote_wheels import Counts, RemoteWheels
from ..match.pacing import Frame

VISION_PATIENCE_S = 60.0  # for the first picture: the detector may have to be compiled
SEARCH_S = 2.0
LOST_S = 0.25
JUMP_M = 0.3  # from where it was last seen, a sighting is of something else
NEAREST_WALL_M = 0.07  # to its middle. Its corners reach 0.053 m
LEAD_S = 0.08  # of standing, before the first command
LEAST_SETTLING_S, MOST_SETTLING_S = 0.35, 4.0  # the first is longer than any delay
STILL_S, STILL_M, STILL_RAD = 0.2, 0.003, 0.04
AVERAGED = 3  # sightings, for where it stands


class Step(NamedTuple):
    left_mm_s: int
    right_mm_s: int
    seconds: float


@dataclass(frozen=True)
class Trial:
    """Times are the host's: when a command left it, and when a picture reached it."""

    steps: Sequence[Step]
    sent_s: np.ndarray  # of each step, and then of the command to stand
    seen_s: np.ndarray
    # At each of those times, how far the robot had gone ahead, gone to its left, and turned.
    ahead_m: np.ndarray
    aside_m: np.ndarray
    turned_rad: np.ndarray
    counted_s: np.ndarray  # empty with no encoders
    counts: np.ndarray  # of the left and the right one at each of those times, from 0

    @property
    def seconds(self) -> float:
        return float(self.sent_s[-1] - self.sent_s[0])

    @property
    def is_turning(self) -> bool:
        return self.steps[0].left_mm_s != self.steps[0].right_mm_s

    def totals(self) -> np.ndarray:
        """Of those three, over the whole trial."""
        series = np.array((self.ahead_m, self.aside_m, self.turned_rad))
        return series[:, -AVERAGED:].mean(axis=1) - series[:, :AVERAGED].mean(axis=1)

    @property
    def speed_m_s(self) -> float:
        """For a trial of one step. What lag takes from its start, it adds to its end."""
        return math.hypot(*self.totals()[:2]) / self.seconds


class WatchedRobot:
    """Raises UserError if the robot is lost from sight or from the link, or comes near a wall."""

    def __init__(
        self, wheels: RemoteWheels, frames: Iterator[Frame], league: League, patch: tuple[Team, int]
    ) -> None:
        self._wheels, self._frames, self._league, self._patch = wheels, frames, league, patch
        self.now = wheels.clock.perf_counter
        self._poses: list[tuple[float, float, float, float]] = []  # the time, x, y and heading
        self._arrivals_s: list[float] = []
        self._counts: set[Counts] = set()
        self._crowded = 0  # pictures with another robot on the field

    @property
    def pose(self) -> np.ndarray:
        """Its x, y and heading, while it stands."""
        return np.mean(self._poses[-AVERAGED:], axis=0)[1:]

    @property
    def clearance_m(self) -> float:
        """From its middle to the nearest wall."""
        return self._clearance_m(*self.pose[:2])

    @property
    def frames_per_second(self) -> float:
        return (len(self._arrivals_s) - 1) / (self._arrivals_s[-1] - self._arrivals_s[0])

    @property
    def has_encoders(self) -> bool:
        return self._wheels.counts is not None

    def control_speed(self, controlled: bool) -> None:
        """Whether its encoders, if it has any, hold the wheels to their commands from now on."""
        self._wheels.controlled = controlled

    def find(self) -> None:
        """Wait for vision to start, and to show the robot standing alone."""
        began_s = self.now()
        while not self._arrivals_s:
            self._look()
            if self.now() - began_s > VISION_PATIENCE_S:
                raise UserError("Nothing comes from vision.")
        began_s = self.now()
        while len(self._poses) < AVERAGED:
            self._look()
            if self.now() - began_s > SEARCH_S:
                raise UserError(
                    "Vision does not see {} robot {}. Put it in the middle of the field, or give "
                    "--colour and --patch.".format(*self._patch)
                )
        self._wheels.join()  # its session may have lapsed meanwhile
        began_s = self.now()
        while self.now() - began_s < LEAST_SETTLING_S:  # for the pictures that have waited
            self._look()
            self._wheels.drive(0, 0)
        self._arrivals_s, self._crowded = [], 0
        self._settle()
        if self._crowded > len(self._arrivals_s) / 2:
            raise UserError("Vision sees more than one robot. Take the others off the field.")

    def run(self, *steps: Step) -> Trial:
        """It returns when the robot stands again."""
        del self._poses[:-AVERAGED]
        self._counts.clear()
        self._hold(Step(0, 0, LEAD_S))
        sent_s = [*map(self._hold, steps), self._settle()]
        counted_s, *wrapped = np.reshape(sorted(self._counts), (-1, 3)).T
        counts = np.unwrap(wrapped, period=2**16).T
        seen_s, x, y, heading = np.array(self._poses).T
        moves = np.diff(x + 1j * y) * np.exp(-0.5j * (heading[1:] + heading[:-1]))
        path = np.cumsum([0, *moves])
        series = np.real(path), np.imag(path), heading - heading[0]
        return Trial(steps, np.array(sent_s), seen_s, *series, counted_s, counts - counts[:1])

    def _hold(self, step: Step) -> float:
        """Returns when its command was sent. The next may be sent as soon as this returns."""
        while not self._wheels.drive(step.left_mm_s, step.right_mm_s):
            self._watch()
        sent_s = self.now()
        self._watch()
        while self.now() - sent_s < step.seconds:
            self._wheels.drive(step.left_mm_s, step.right_mm_s)
            self._watch()
        return sent_s

    def _settle(self) -> float:
        sent_s = self._hold(Step(0, 0, LEAST_SETTLING_S))
        while not self._is_still():
            if self.now() - sent_s > MOST_SETTLING_S:
                raise UserError("The robot does not stand still, or vision of it is unsteady.")
            self._hold(Step(0, 0, 0))
        return sent_s

    def _is_still(self) -> bool:
        lately = sum(pose[0] > self._poses[-1][0] - STILL_S for pose in self._poses)
        earlier, later = np.array_split(np.array(self._poses[-max(lately, 4) :]), 2)
        _, dx, dy, turned = later.mean(axis=0) - earlier.mean(axis=0)
        return math.hypot(dx, dy) < STILL_M and abs(turned) < STILL_RAD

    def _watch(self) -> None:
        self._look()
        if self._wheels.counts:
            self._counts.add(self._wheels.counts)
        seen_s, x, y, _ = self._poses[-1]
        if self.now() - seen_s > LOST_S:
            raise UserError("The robot was lost from sight, and has been stopped.")
        if not self._wheels.answering:
            raise UserError("The robot has stopped answering. Check its battery and its radio.")
        if self._clearance_m(x, y) < NEAREST_WALL_M:
            raise UserError("The robot is by a wall. Put it in the middle of the field.")

    def _look(self) -> None:
        if (frame := next(self._frames, None)) is None:
            raise UserError("Vision has ended.")
        for sighting, _ in frame:
            self._take(sighting)

    def _take(self, sighting: Sighting) -> None:
        self._arrivals_s.append(sighting.arrived)
        robots = [one for one in sighting.robots if self._clearance_m(one.x, one.y) > 0]
        self._crowded += len(robots) > 1
        for robot in (one for one in robots if (one.team, one.id) == self._patch):
            _, x, y, heading = (
                self._poses[-1] if self._poses else (0, robot.x, robot.y, robot.heading)
            )
            if math.dist((x, y), (robot.x, robot.y)) < JUMP_M:
                # Modulo a half turn, so that a patch that is read back to front does no harm.
                heading += math.remainder(robot.heading - heading, math.pi)
                self._poses.append((sighting.arrived, robot.x, robot.y, heading))
                return

    def _clearance_m(self, x: float, y: float) -> float:
        return min(self._league.half_length - abs(x), self._league.half_width - abs(y))
