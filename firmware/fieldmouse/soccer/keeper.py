"""The goalkeeper, who does not learn."""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from ..plane import bearing, length
from .skills import clear
from .steering import go_to

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_COURSE = const(9)
_SPEED_MM_S = const(10)
_SPIN = const(11)
_SPIN_TO_FREE = const(12)
_HALF_LENGTH = const(15)
_GOAL_HALF_WIDTH = const(17)
_AREA_DEPTH = const(18)
_AREA_HALF_WIDTH = const(19)
_BALL_VX = const(30)
_BALL_VY = const(31)
_BALL_RADIUS = const(21)

_OFF_LINE_MM = const(47)
_KICK_MM = const(115)
_KICK_OUT_MM = const(21)
_KICK_WIDE_MM = const(32)
_POST_OUT_MM = const(43)
_POST_MM = const(130)
_FOLLOW_PER_S = const(11)


@micropython.viper
def keep_goal(buffer: object) -> object:
    """Slide along the goal mouth to where the ball will cross it, and kick it away from there."""
    scene = ptr32(buffer)
    line = _OFF_LINE_MM - scene[_HALF_LENGTH]
    out = scene[_BALL_X] - line
    ball_y = scene[_BALL_Y]
    dy = ball_y - scene[_Y]
    slow = int(length(scene[_BALL_VX], scene[_BALL_VY])) < 250
    scene[_SPIN_TO_FREE] = -1 if dy > 0 else 1

    wide = (-ball_y if ball_y < 0 else ball_y) - scene[_GOAL_HALF_WIDTH]  # of the post

    near = int(length(scene[_BALL_X] - scene[_X], dy)) < _KICK_MM and dy * dy > 400
    if near and slow and (out > _KICK_OUT_MM or wide > _KICK_WIDE_MM):  # else it might go in
        scene[_SPIN] = scene[_SPIN_TO_FREE]
        return None
    width = scene[_AREA_HALF_WIDTH] + _BALL_RADIUS
    in_area = out < scene[_AREA_DEPTH] - _OFF_LINE_MM + _BALL_RADIUS and -width < ball_y < width
    if slow and in_area and scene[_BALL_X] > scene[_X] + 30 and -2 * out < dy < 2 * out:
        clear(buffer)  # nobody else may come for it here
        return None
    if out < _POST_OUT_MM:
        # It is coming along the wall: meet it outside the post, and shove it back.
        post = scene[_GOAL_HALF_WIDTH] + _POST_MM
        y = int(clamp(ball_y + dy, -post, post))
    elif slow and in_area:
        y = ball_y
    else:
        y = ball_y - (ball_y * int(clamp(out, 0, 1024)) >> 11)  # narrow the angle
        if scene[_BALL_VX] < -150:
            y = ball_y - scene[_BALL_VY] * (out - 50) // scene[_BALL_VX]  # under 2**25
        post = scene[_GOAL_HALF_WIDTH] - 30
        y = int(clamp(y, -post, post))

    astray = line - scene[_X]
    if astray < -70:
        go_to(buffer, line, y, 1000)
    elif astray > 25:  # pushed into the goal, where the posts stop us sliding
        scene[_COURSE] = int(bearing(120, -scene[_Y] >> 1))
        scene[_SPEED_MM_S] = 400
    else:
        # Stay parallel to the goal line, leaning back onto it whichever way we are sliding.
        dy = y - scene[_Y]
        lean = astray if dy > 12 or dy < -12 else 0
        scene[_COURSE] = int(bearing(lean, 120 if dy > 0 else -120))
        scene[_SPEED_MM_S] = (-dy if dy < 0 else dy) * _FOLLOW_PER_S
    return None
