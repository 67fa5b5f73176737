"""Wheel speeds for a course, and the courses of the paper's two sets of actions.

Of 64: bits 0 to 3 steer, from -90 to 78.75 degrees as a signed count of 11.25; bit 4 is set for
slow; bit 5 is set for back, which is the opposite way. Of 8: straight on; 5, 10 and 15 degrees a
step to the left; the same to the right; and stop.
"""

from typing import Any

from ..fixed import clamp
from ..native import kernel
from ..plane import HALF_TURN, QUARTER_TURN, TURN, cosine_q14, wrap, wrap_axis
from .view import SONARS, View

FAST_MM_S = 500
TRACK_MM = 260
STEP_HZ = 8
BEHIND = SONARS // 2
ALL_ROUND = (1 << SONARS) - 1

_MAX_TURN = 480  # in a step: 42 degrees
_RIM_Q10 = 1634  # mm/s for a unit of turn: 2 pi / TURN * STEP_HZ * TRACK_MM / 2
_FIVE_DEGREES = 57
_STOP = 7  # of 8 actions
_SLOW = 16  # of 64
_BACK = 32
_PURSUIT_TURN = 204  # in a step: 18 degrees, or the sonars could not keep up
_SWEEP = 390  # 34 degrees, of which it turns about a third each way
_SWEEP_STEPS = 3


@kernel
def may_lead(fitted: int, sector: int) -> bool:
    """Whether a sonar points ahead, or behind, and on each side one is two sectors from that, or
    two flank that sector. With less, it does not hear a wall that it nears at a glancing angle."""
    around = (fitted << 3 | fitted >> SONARS - 3) >> sector  # from three sectors before it
    covered = around | around << 1 & around >> 1
    return bool(around & 0b0001000) and covered & 0b0100010 == 0b0100010


@kernel
def fit_sonars(view: View, fitted: int) -> None:
    view.front_only, view.sparse = int(not may_lead(fitted, BEHIND)), int(fitted != ALL_ROUND)


def embody(
    view: Any,
    radius_mm: int = 150,
    top_speed_mm_s: int = 2 * FAST_MM_S,
    lag_ms: int = 50,
    fitted: int = ALL_ROUND,
) -> None:
    """Tell a view what its robot is like. `fitted` has a bit for each sector that has a sonar.

    A quarter of the wheels' top speed is kept in hand for steering.
    """
    view[View.radius_mm], view[View.lag_ms] = radius_mm, lag_ms
    view[View.top_mm_s] = max(min(top_speed_mm_s * 3 // 4, FAST_MM_S), 1)
    fit_sonars(view, fitted)


@kernel
def course_of(action: int, actions: int) -> int:
    if actions == 8:
        return _FIVE_DEGREES * (0 if action == _STOP else action if action < 4 else 3 - action)
    steering = (action & 7) - (action & 8)
    return steering * (TURN // 32) + (HALF_TURN if action & _BACK else 0)


@kernel
def speed_of(action: int, actions: int) -> int:
    if actions == 8:
        return 0 if action == _STOP else FAST_MM_S
    return FAST_MM_S // 2 if action & _SLOW else FAST_MM_S


@kernel
def rim_mm_s(turn: int) -> int:
    """What each wheel does, to turn the robot so far in a step."""
    return (turn * _RIM_Q10 + 512) >> 10


@kernel
def _set_wheels(view: View, forward_mm_s: int, turn: int) -> None:
    view.left_mm_s = forward_mm_s - rim_mm_s(turn)
    view.right_mm_s = forward_mm_s + rim_mm_s(turn)


@kernel
def drive(view: View, course: int, speed_mm_s: int) -> None:
    """Set off on a course, with whichever end is nearer to it, and slower the more it must turn."""
    if view.front_only:
        course = clamp(wrap(course), 1 - QUARTER_TURN, QUARTER_TURN - 1)
    turn = wrap_axis(course)
    if abs(turn) >= _MAX_TURN:
        view.turning = view.from_goal
        forward_mm_s = 0
    else:
        view.turning = 0
        forward_mm_s = -speed_mm_s if wrap(course - turn) else speed_mm_s
        forward_mm_s -= (forward_mm_s * ((turn * turn * 18) >> 10)) >> 12  # under 2**25
    _set_wheels(view, forward_mm_s, clamp(turn, -_MAX_TURN, _MAX_TURN))


@kernel
def pursue(view: View, course: int, speed_mm_s: int) -> None:
    """As `drive`, but gently enough for wheels that lag and sonars that fire in turn.

    A robot with gaps between its sonars weaves a little, so that they sweep those gaps.
    """
    turn = wrap(course) if view.front_only else wrap_axis(course)
    askew = min(abs(turn) * (4 + view.sparse) >> 1, QUARTER_TURN)
    forward_mm_s = min(speed_mm_s, view.top_mm_s) * cosine_q14(askew) >> 14  # under 2**23
    if wrap(course - turn):
        forward_mm_s = -forward_mm_s
    if view.sparse:
        view.sweep = (view.sweep + 1) % (2 * _SWEEP_STEPS)
        turn += (_SWEEP + view.swing) * (1 if view.sweep < _SWEEP_STEPS else -1)
    turn = turn * (1000 // STEP_HZ) // (400 + 2 * view.lag_ms)
    _set_wheels(view, forward_mm_s, clamp(turn, -_PURSUIT_TURN, _PURSUIT_TURN))


@kernel
def turn_of(view: View) -> int:
    """How far the wheel speeds turn it in a step."""
    return (view.right_mm_s - view.left_mm_s) * 512 // _RIM_Q10


@kernel
def act(view: View, action: int) -> None:
    view.action = action
    course = course_of(action, view.actions) + (view.goal_bearing if view.from_goal else 0)
    drive(view, course, speed_of(action, view.actions))
