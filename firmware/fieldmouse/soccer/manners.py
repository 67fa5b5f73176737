"""What overrides any action: staying out of a crowd that the referee would punish."""

from ..native import const, micropython, object, ptr32
from .steering import go_to

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_NUMBER = const(5)
_HALF_LENGTH = const(15)
_AREA_DEPTH = const(18)
_AREA_HALF_WIDTH = const(19)
_BOX_DEPTH = const(20)
_BOX_HALF_WIDTH = const(21)
_SEEN = const(27)
_POSES = const(32)
_TEAM_POSES = const(5)

_MARGIN_MM = const(70)
_HURRY_MM_S = const(1000)


@micropython.viper
def _within(scene: ptr32, at: int, end: int, depth: int, half_width: int) -> int:
    """Whether the place at word `at` is in a rectangle before the goal at end 1 or -1."""
    deep = end * scene[at] > scene[_HALF_LENGTH] - depth
    return 1 if deep and -half_width < scene[at + 1] < half_width else 0


@micropython.viper
def _nearer_within(buffer: object, end: int, depth: int, half_width: int) -> int:
    """How many field team-mates are nearer the ball than we are, and in such a rectangle."""
    scene = ptr32(buffer)
    dx = scene[_BALL_X] - scene[_X]
    dy = scene[_BALL_Y] - scene[_Y]
    mine = dx * dx + dy * dy  # under 2**27
    count = 0
    for number in range(1, _TEAM_POSES):
        dx = scene[_BALL_X] - scene[_POSES + 3 * number]
        dy = scene[_BALL_Y] - scene[_POSES + 3 * number + 1]
        if number != scene[_NUMBER] and (scene[_SEEN] >> number) & 1 and dx * dx + dy * dy < mine:
            count += int(_within(buffer, _POSES + 3 * number, end, depth, half_width))
    return count


@micropython.viper
def give_way(buffer: object, chasing: int) -> int:
    """Head for a place to wait if need be, and return whether we did."""
    scene = ptr32(buffer)
    x = scene[_BALL_X]
    y = scene[_BALL_Y]
    end = 1 if x > 0 else -1
    wing = 90 if scene[_NUMBER] & 1 else -90
    depth = scene[_BOX_DEPTH] + _MARGIN_MM
    width = scene[_BOX_HALF_WIDTH] + _MARGIN_MM

    if int(_within(buffer, _BALL_X, end, depth, width)):
        # The keeper and two more may defend the penalty area.
        if end < 0 and int(_nearer_within(buffer, end, depth, width)) >= 2:
            go_to(buffer, depth + _MARGIN_MM - scene[_HALF_LENGTH], y + wing, _HURRY_MM_S)
            return 1
        # Our goal area is the keeper's, and theirs takes one attacker.
        depth = scene[_AREA_DEPTH]
        width = scene[_AREA_HALF_WIDTH]
        in_area = chasing & int(_within(buffer, _BALL_X, end, depth, width))
        if in_area and (end < 0 or int(_nearer_within(buffer, end, depth, width))):
            x = end * (scene[_HALF_LENGTH] - depth - _MARGIN_MM - 30 * scene[_NUMBER])
            go_to(buffer, x, (y >> 1) + wing, _HURRY_MM_S)
            return 1
    return 0
