"""The paper's seven inputs (equations 18 to 24), each from 0 to ONE, with every tau at ln 2."""

from ..native import const, micropython, object, ptr32
from ..plane import bearing, length, wrap
from .scene import off_axis

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_MATE = const(7)
_RIVAL = const(8)
_HALF_LENGTH = const(15)
_SEEN = const(27)
_BALL_VX = const(30)
_BALL_VY = const(31)
_POSES = const(32)
_TEAM_POSES = const(5)

_ONE = const(4096)
# Added to both sides of a ratio, so that nothing divides by zero and 0/0 is an even match.
_SLACK_MM = const(10)
_SLACK_ANGLE = const(57)  # 5 degrees
_SLACK_FREEDOM_Q12 = const(200)
_ROLLING_MM_S = const(256)

INPUTS = const(7)


@micropython.viper
def falloff(over: int, under: int, slack: int) -> int:
    """2 ** -(over / under) in Q12, within 0.003. Both are from 0 to 2**14."""
    ratio_q12 = ((over + slack) << 12) // (under + slack)
    if ratio_q12 >= 12 << 12:
        return 0
    part_q12 = ratio_q12 & 4095
    return (_ONE - (((2757 - ((709 * part_q12) >> 12)) * part_q12) >> 12)) >> (ratio_q12 >> 12)


@micropython.viper
def freedom(scene: ptr32, x: int, y: int) -> int:
    """The obstruction-free index of the ball's line to (x, y), in Q12: 1 if no opponent is near.

    Each opponent beside the line cuts it by how far inside a widening lane it stands.
    """
    x -= scene[_BALL_X]
    y -= scene[_BALL_Y]
    span = int(length(x, y)) + 1
    index_q12 = _ONE
    for i in range(_TEAM_POSES, 2 * _TEAM_POSES):
        if (scene[_SEEN] >> i) & 1:
            dx = scene[_POSES + 3 * i] - scene[_BALL_X]
            dy = scene[_POSES + 3 * i + 1] - scene[_BALL_Y]
            along = (dx * x + dy * y) // span  # each product is under 2**26
            if 0 < along < span:
                aside = dx * y - dy * x
                aside = (-aside if aside < 0 else aside) // span
                lane = 80 + (along >> 2)
                if aside < lane:
                    index_q12 = index_q12 * aside // lane
    return index_q12


@micropython.viper
def _place(scene: ptr32, x: int, y: int) -> int:
    home = int(length(x + scene[_HALF_LENGTH], y))
    return int(falloff(home, length(x - scene[_HALF_LENGTH], y), _SLACK_MM))


@micropython.viper
def _contest(buffer: object, distance: int, angle: int, pose: int, x: int, y: int) -> int:
    """Our distance and angle to the ball, against those from the pose at word `pose` to (x, y)."""
    scene = ptr32(buffer)
    by_distance = int(falloff(distance, length(x - scene[pose], y - scene[pose + 1]), _SLACK_MM))
    return (by_distance + int(falloff(angle, off_axis(buffer, pose, x, y), _SLACK_ANGLE))) >> 1


@micropython.viper
def measure(buffer: object, state_words: object) -> object:
    """Write the inputs of a scene that has been sized up."""
    scene = ptr32(buffer)
    state = ptr32(state_words)
    x = scene[_BALL_X]
    y = scene[_BALL_Y]
    mate = scene[_MATE]
    rival = scene[_RIVAL]
    distance = int(length(x - scene[_X], y - scene[_Y]))
    angle = int(off_axis(buffer, _X, x, y))

    # A slow ball's direction is mostly noise, so the input fades to a half as the ball stops.
    astray = int(bearing(scene[_BALL_VX], scene[_BALL_VY]))
    astray = int(wrap(astray - int(bearing(scene[_HALF_LENGTH] - x, -y))))
    speed = int(length(scene[_BALL_VX], scene[_BALL_VY]))
    if speed > _ROLLING_MM_S:
        speed = _ROLLING_MM_S

    state[0] = int(_place(buffer, x, y))
    state[1] = 2048 + ((((-astray if astray < 0 else astray) - 1024) * speed) >> 7)
    state[2] = int(_contest(buffer, distance, angle, _X, scene[rival], scene[rival + 1]))
    state[3] = int(_contest(buffer, distance, angle, rival, x, y))
    state[4] = int(_contest(buffer, distance, angle, mate, x, y))
    state[5] = int(_place(buffer, scene[_X], scene[_Y]))
    passing_q12 = int(freedom(buffer, scene[mate], scene[mate + 1]))
    shooting_q12 = int(freedom(buffer, scene[_HALF_LENGTH], 0))
    state[6] = int(falloff(passing_q12, shooting_q12, _SLACK_FREEDOM_Q12))
