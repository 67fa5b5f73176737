"""A series of trials, which shows how a robot answers its commands and keeps it off the walls.

No trial relies on vision to end it, since the delay is not known yet. Each is too short to reach
the nearest wall, whichever way the robot veers, and even if the command to stand is lost.
"""

import math
from collections.abc import Callable
from itertools import cycle

import numpy as np

from ..common.errors import UserError
from ..link.remote_wheels import HOLDS_S, MOST_MM_S
from .trials import NEAREST_WALL_M, Step, Trial, WatchedRobot
from .wiring import check_wiring

LEAST_CLEARANCE_M = 0.3  # at the start
MARGIN_M = NEAREST_WALL_M + 0.02
CENTRED_M, AIMED_RAD, LONGEST_MOVE_M, MOST_MOVES = 0.06, 0.25, 0.2, 8
SPEED_STEP_M_S, SPEED_MARGIN = 0.2, 1.1
LONGEST_DASH_S, SHORTEST_DASH_S = 0.4, 0.2
MOST_SIDEWAYS_M_S2 = 3.0  # in a curve, beyond which tyres may slide
MOST_RAD_S = 10.0
CROOKED_RAD = math.radians(20)
# Speeds in m/s, and the seconds between reversals. Slow ones show the dead band and the lag, and
# fast ones the grip of the tyres.
SHAKES = ((0.15, 0.15), (0.3, 0.2), (0.08, 0.3), (0.2, 0.12), (0.45, 0.2))
SHAKING_S = 1.5


class Experiment:
    """`full_mm_s` is the command at which the robot's firmware gives its motors full power."""

    def __init__(self, robot: WatchedRobot, full_mm_s: int, progress: Callable[[], object]) -> None:
        self._robot, self._full_mm_s, self._progress = robot, full_mm_s, progress
        self._trials: list[Trial] = []
        # How fast it went straight for each command, in rising order, and spun for the first.
        self._commands_mm_s: list[int] = []
        self._speeds_m_s: list[float] = []
        self._gentle_rad_s = 0.0

    def run(self, until_s: float, fastest_m_s: float = math.inf) -> list[Trial]:
        """Returns the trials, in each of which the robot goes either straight or on the spot.

        It ends near the middle of the field at about that time, or later if the dashes took long.
        """
        if self._robot.clearance_m < LEAST_CLEARANCE_M:
            raise UserError("The robot is too near a wall. Put it in the middle of the field.")
        gentle_mm_s, speed_m_s = check_wiring(self._robot, self._full_mm_s)
        self._dash(gentle_mm_s, self._allowed_s(SPEED_MARGIN * speed_m_s))
        ahead_m, aside_m, _ = self._trials[0].totals()
        if abs(math.atan2(aside_m, ahead_m)) > CROOKED_RAD:
            raise UserError("The robot does not go the way that its patch points. Straighten it.")
        spin = self._try(Step(-gentle_mm_s, gentle_mm_s, LONGEST_DASH_S))
        self._gentle_rad_s = abs(spin.totals()[2]) / spin.seconds
        self._speed_up(fastest_m_s)
        for shake in cycle(SHAKES):
            self._centre()
            self._shake(*shake, on_the_spot=False)
            self._shake(*shake, on_the_spot=True)
            if self._robot.now() > until_s - 2 * SHAKING_S:
                break
        return self._trials

    def _try(self, *steps: Step) -> Trial:
        self._trials.append(trial := self._robot.run(*steps))
        self._progress()
        return trial

    def _allowed_s(self, speed_m_s: float) -> float:
        """For how long it may be asked to go at this speed, from where it stands."""
        return max((self._robot.clearance_m - MARGIN_M) / speed_m_s - HOLDS_S, 0)

    def _dash(self, command_mm_s: int, seconds: float) -> float:
        """Out, and back along the same curve. Returns its curvature, in radians a metre."""
        out = self._try(Step(command_mm_s, command_mm_s, min(seconds, LONGEST_DASH_S)))
        back = self._try(Step(-command_mm_s, -command_mm_s, out.steps[0].seconds))
        if (speed_m_s := max(out.speed_m_s, back.speed_m_s)) > 2 * min(
            out.speed_m_s, back.speed_m_s
        ):
            raise UserError("Something held the robot back. Clear the field, and try again.")
        self._commands_mm_s.append(command_mm_s)
        self._speeds_m_s.append(speed_m_s)
        return abs(out.totals()[2]) / (speed_m_s * out.seconds)

    def _speed_up(self, fastest_m_s: float) -> None:
        """Dash a little faster each time, until the motors, the room or the tyres allow no more."""
        commands, speeds = self._commands_mm_s, self._speeds_m_s
        rise_mm_s, curvature = self._full_mm_s / 16, 0.0
        while commands[-1] < MOST_MM_S and speeds[-1] < fastest_m_s:
            self._centre()
            most_m_s = SPEED_MARGIN * (speeds[-1] + SPEED_STEP_M_S)
            seconds = self._allowed_s(most_m_s)
            if seconds < SHORTEST_DASH_S or most_m_s**2 * curvature > MOST_SIDEWAYS_M_S2:
                return
            curvature = self._dash(min(math.ceil(commands[-1] + rise_mm_s), MOST_MM_S), seconds)
            if len(speeds) > 2 and speeds[-1] - speeds[-2] < SPEED_STEP_M_S / 3:
                return
            slope = (speeds[-1] - speeds[0]) / (commands[-1] - commands[0])
            rise_mm_s = SPEED_STEP_M_S / max(slope, speeds[-1] / commands[-1])

    def _shake(self, speed_m_s: float, seconds: float, on_the_spot: bool) -> None:
        """To and fro about where it stands, since it is the changes of speed that show lag."""
        commands, speeds = self._commands_mm_s, self._speeds_m_s
        if on_the_spot:
            speed_m_s = min(speed_m_s, MOST_RAD_S * speeds[0] / self._gentle_rad_s)
        else:
            seconds = min(seconds, self._allowed_s(SPEED_MARGIN * speed_m_s))
        # The line through the first two dashes goes on down to where the dead band ends.
        standing_mm_s = 0.0
        if len(speeds) > 1 and speeds[1] > speeds[0]:
            standing_mm_s = commands[0] - speeds[0] * np.diff(commands)[0] / np.diff(speeds)[0]
        size = round(np.interp(speed_m_s, [0, *speeds], [max(standing_mm_s, 0), *commands]))
        reversals = 2 * round(SHAKING_S / max(seconds, SHAKES[0][1]) / 2)
        steps = []
        for number in range(reversals + 1):
            right_mm_s = -size if number & 1 else size
            share = 0.5 if number in (0, reversals) else 1
            steps.append(
                Step(-right_mm_s if on_the_spot else right_mm_s, right_mm_s, share * seconds)
            )
        self._try(*steps)

    def _centre(self) -> None:
        """Go gently to the middle of the field, with whichever end is nearer to pointing there."""
        gentle_mm_s, speed_m_s = self._commands_mm_s[0], self._speeds_m_s[0]
        for _ in range(MOST_MOVES):
            x, y, heading = self._robot.pose
            if (distance_m := math.hypot(x, y)) < CENTRED_M:
                return
            bearing = math.atan2(-y, -x) - heading
            if abs(turn_rad := math.remainder(bearing, math.pi)) > AIMED_RAD:
                right_mm_s = round(math.copysign(gentle_mm_s, turn_rad))
                self._try(Step(-right_mm_s, right_mm_s, abs(turn_rad) / self._gentle_rad_s))
            else:
                both_mm_s = round(math.copysign(gentle_mm_s, math.cos(bearing)))
                seconds = min(distance_m, LONGEST_MOVE_M) / speed_m_s
                seconds = min(seconds, self._allowed_s(SPEED_MARGIN * speed_m_s))
                self._try(Step(both_mm_s, both_mm_s, seconds))
