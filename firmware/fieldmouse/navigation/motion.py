"""What the paper's two sets of actions mean, as wheel speeds.

Of 64: bits 0 to 3 steer, from -90 to 78.75 degrees as a signed count of 11.25; bit 4 is set for
slow; bit 5 is set for back, which is the opposite way. Of 8: straight on; 5, 10 and 15 degrees a
step to the left; the same to the right; and stop.
"""

from ..native import const, micropython, object, ptr32
from ..plane import wrap, wrap_axis

# From view.py.
_GOAL_BEARING = const(3)
_ACTION = const(24)
_LEFT_MM_S = const(25)
_RIGHT_MM_S = const(26)
_FROM_GOAL = const(27)
_ACTIONS = const(28)
_TURNING = const(30)

FAST_MM_S = const(500)
TRACK_MM = const(260)
STEP_HZ = const(8)
_MAX_TURN = const(480)  # in a step: 42 degrees


@micropython.viper
def course_of(action: int, actions: int) -> int:
    if actions == 8:
        return 57 * (action if action < 4 else 3 - action if action < 7 else 0)
    return ((((action & 15) ^ 8) - 8) << 7) + ((action & 32) << 6)


@micropython.viper
def speed_of(action: int, actions: int) -> int:
    if actions == 8:
        return 0 if action == 7 else FAST_MM_S
    return FAST_MM_S >> 1 if action & 16 else FAST_MM_S


@micropython.viper
def drive(view: ptr32, course: int, speed_mm_s: int) -> object:
    """Set off on a course, with whichever end is nearer to it, and slower the more it must turn."""
    turn = int(wrap_axis(course))
    size = -turn if turn < 0 else turn
    if int(wrap(course - turn)):
        speed_mm_s = -speed_mm_s
    view[_TURNING] = view[_FROM_GOAL] if size >= _MAX_TURN else 0
    if size >= _MAX_TURN:
        turn = _MAX_TURN if turn > 0 else -_MAX_TURN
        speed_mm_s = 0
    speed_mm_s -= (speed_mm_s * ((size * size * 18) >> 10)) >> 12  # under 2**25
    rim_mm_s = (turn * 1634 + 512) >> 10  # 2 pi / 4096 * STEP_HZ * TRACK_MM / 2
    view[_LEFT_MM_S] = speed_mm_s - rim_mm_s
    view[_RIGHT_MM_S] = speed_mm_s + rim_mm_s


@micropython.viper
def act(buffer: object, action: int) -> object:
    view = ptr32(buffer)
    view[_ACTION] = action
    course = int(course_of(action, view[_ACTIONS]))
    if view[_FROM_GOAL]:
        course += view[_GOAL_BEARING]
    drive(buffer, course, speed_of(action, view[_ACTIONS]))
