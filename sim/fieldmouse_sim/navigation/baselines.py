"""The classic controllers that navigators are measured against. They have a navigator's sonars,
its memory of echoes and its reflex, and they use the ranges themselves."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.navigation.motion import FAST_MM_S
from fieldmouse.navigation.view import SONARS, View
from fieldmouse.plane import TURN

from ..numerics.records import Record, record_type
from .onboard import steer

DESCRIPTIONS = {
    "straight": "driving straight at the goal, blind",
    "potential": "a potential field, in which the goal attracts the robot and echoes repel it",
}
STRATEGIES = tuple(DESCRIPTIONS)
STRAIGHT, POTENTIAL = range(2)
TUNING = {"reach": 0.6, "repulsion": 0.2, "swirl": 0.4, "smoothing": 0.2, "speed": 0.5}
BASELINE = record_type(**dict.fromkeys(TUNING, "f8"), force="c16")
_SECTORS = np.exp(1j * np.arange(SONARS) * math.tau / SONARS)


@compiled
def _follow_potential(robot: Record) -> None:
    """Khatib's field: a unit pull to the goal, and a push from each near echo. A vortex round the
    echoes, the way that it is already going, takes it past the middle of a flat face."""
    seen, own, heading = View(robot.seen), robot.baseline, complex(robot.cos, robot.sin)
    reach, push = min(own.reach, seen.goal_mm / 1000 + 0.1), 0j
    for sector in range(SONARS):
        push -= max(0.0, reach / (seen.ranges_mm[sector] / 1000 + 0.001) - 1) * _SECTORS[sector]
    push *= own.repulsion * heading
    vortex = push * (1j if (own.force * push.conjugate()).imag > 0 else -1j)
    pull = heading * np.exp(1j * seen.goal_bearing * math.tau / TURN)
    own.force = own.smoothing * own.force + pull + push + own.swirl * vortex
    course = own.force * heading.conjugate()
    turn = round(math.atan2(course.imag, course.real) * TURN / math.tau)
    steer(robot, turn, round(1000 * own.speed))


@compiled
def run_baseline(robot: Record) -> None:
    if robot.driver == STRAIGHT:
        steer(robot, View(robot.seen).goal_bearing, FAST_MM_S)
    elif robot.driver == POTENTIAL:
        _follow_potential(robot)
