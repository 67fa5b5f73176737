"""The classic controllers that navigators are measured against. They have a navigator's sonars,
its memory of echoes and its reflex, and they use the ranges themselves."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.navigation.motion import FAST_MM_S, STEP_HZ
from fieldmouse.navigation.view import FAR_MM, SONARS, View
from fieldmouse.plane import TURN, wrap

from ..numerics.records import Record, record_type
from .body import Body
from .onboard import steer

DESCRIPTIONS = {
    "straight": "driving straight at the goal, blind",
    "potential": "a potential field, in which the goal attracts the robot and echoes repel it",
    "bug2": "Bug2, which follows each obstacle's edge back to the line from its start to its goal",
}
STRATEGIES = tuple(DESCRIPTIONS)
STRAIGHT, POTENTIAL, BUG2 = range(3)
# The best of `tools/bench.py baselines`. Lengths are in metres from the robot's rim.
TUNINGS = {
    "potential": {
        "reach": 0.58,
        "repulsion": 0.2,
        "swirl": 0.69,
        "smoothing": 0.12,
        "speed": 0.35,
    },
    "bug2": {
        "look": 0.25,  # it heeds the echoes within this
        "berth": 0.18,  # and passes them at this
        "backing": 3.1,  # radians more that it turns away, for each metre by which it is nearer
        "caution": 2.2,  # m/s more that it goes, for each metre of the nearest range
        "creep": 0.17,  # its least speed
        "patience": 8.9,  # steps for which it goes round something that it no longer hears
        "gain": 0.16,  # by which it must be nearer to its goal, to leave an obstacle
        "turning": 2.4,  # the radians after which it starts afresh
    },
}
_TUNING = TUNINGS["potential"] | TUNINGS["bug2"]
BASELINE = record_type(
    **dict.fromkeys(_TUNING, "f8"),
    radius="f8",
    force="c16",  # on the floor, as places are
    side="i8",  # 1 while Bug2 keeps an edge on its right, -1 on its left, or 0
    hit="c16",  # where it met that obstacle
    wound="f8",  # how far the course along that has turned since
    course="f8",
    edge="c16",  # the point that it is going round
    unheard="i8",  # for how many steps
    stood="c16",  # where it was a while ago
)
_STALL_STEPS = 3 * STEP_HZ
_LINE_M = 0.06  # about a step
_SIGHT_M = 0.7  # within which it knows that the way to its goal is clear
_SECTORS = np.exp(1j * np.arange(SONARS) * math.tau / SONARS)


def set_up(baselines: np.ndarray, body: Body) -> None:
    for name, value in _TUNING.items():
        baselines[name] = value
    baselines["radius"] = body.radius_m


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
    steer(robot, turn, min(round(1000 * own.speed), FAST_MM_S))


@compiled
def _shadow(own: Record, far: float) -> float:
    """The angle by which a course must miss an echo at that distance from the robot's middle."""
    wide = own.radius + own.berth
    return math.asin(wide / far) if far > wide else math.pi / 2 + own.backing * (wide - far)


@compiled
def _sweep(robot: Record, start: float, side: int, reach: float) -> tuple[float, complex]:
    """How far a course must turn to that side to miss the echoes within reach, and the last echo
    that it had to miss, from the robot's middle and along its axes."""
    seen, own, swept, last = View(robot.seen), robot.baseline, 0.0, 0j
    first = round(start * SONARS / math.tau)
    for k in range(-SONARS // 4, SONARS):
        sector = (first + side * k) % SONARS
        if seen.ranges_mm[sector] < 1000 * reach:
            far = own.radius + seen.ranges_mm[sector] / 1000
            ahead = side * ((first + side * k) * math.tau / SONARS - start)
            if abs(ahead - swept) < _shadow(own, far):
                swept, last = ahead + _shadow(own, far), far * _SECTORS[sector]
    return swept, last


@compiled
def _has_left(own: Record, here: complex, goal: complex) -> bool:
    """Whether it is back on the line from where it met the obstacle, and nearer to the goal. It
    also starts afresh if the obstacle goes away, as a robot may, or has turned it far round."""
    way = abs(goal - own.hit)
    along = (here - own.hit) / (goal - own.hit) * way
    back = abs(along.imag) < _LINE_M and abs(goal - here) < way - own.gain
    return back or own.unheard > own.patience or abs(own.wound) > own.turning


@compiled
def _along_edge(robot: Record, here: complex, heading: complex) -> float:
    own = robot.baseline
    edge = (own.edge - here) * heading.conjugate()
    course = math.atan2(edge.imag, edge.real)
    swept, last = _sweep(robot, course, own.side, own.look)
    if not swept:  # a sonar easily misses a corner
        course += own.side * _shadow(own, abs(edge))
        swept, last = _sweep(robot, course, own.side, own.look)
    own.edge = here + heading * last if swept else own.edge
    own.unheard = 0 if swept else own.unheard + 1
    return course + own.side * swept


@compiled
def _follow_bug2(robot: Record) -> None:
    """Lumelsky and Stepanov's Bug2, with ranges for touch. At each obstacle it takes the side that
    needs the lesser turn, and it tries the other if it stalls."""
    seen, own, heading = View(robot.seen), robot.baseline, complex(robot.cos, robot.sin)
    here, goal = complex(robot.x, robot.y), complex(robot.goal_x, robot.goal_y)
    course, left_m = seen.goal_bearing * math.tau / TURN, seen.goal_mm / 1000 - own.radius
    reach = min(own.look, left_m + _LINE_M)
    to_left, to_right = _sweep(robot, course, 1, reach), _sweep(robot, course, -1, reach)
    clear = max(to_left[0], to_right[0]) == 0
    if own.side and (_has_left(own, here, goal) or (clear and left_m < _SIGHT_M)):
        own.side = 0
    if not own.side and not clear:
        own.side = 1 if to_left[0] <= to_right[0] else -1
        own.edge = here + heading * (to_left[1] if own.side > 0 else to_right[1])
        own.hit, own.wound, own.unheard = here, 0, 0
    if robot.steps % _STALL_STEPS == 0:
        own.side *= -1 if abs(here - own.stood) < own.radius else 1
        own.stood = here
    if own.side:
        course = _along_edge(robot, here, heading)
    own.wound += (robot.heading + course - own.course + math.pi) % math.tau - math.pi
    own.course, nearest_mm = robot.heading + course, FAR_MM
    for sector in range(SONARS):
        nearest_mm = min(nearest_mm, seen.ranges_mm[sector])
    speed_mm_s = min(FAST_MM_S, round(1000 * own.creep + own.caution * nearest_mm))
    steer(robot, wrap(round(course * TURN / math.tau)), speed_mm_s)


@compiled
def run_baseline(robot: Record) -> None:
    if robot.driver == STRAIGHT:
        steer(robot, View(robot.seen).goal_bearing, FAST_MM_S)
    elif robot.driver == POTENTIAL:
        _follow_potential(robot)
    elif robot.driver == BUG2:
        _follow_bug2(robot)
