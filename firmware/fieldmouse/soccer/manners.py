"""What overrides any action: leaving the ball to those who are on it, and not crowding a goal."""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from .steering import go_to

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_NUMBER = const(5)
_ACTION = const(6)
_HALF_LENGTH = const(15)
_HALF_WIDTH = const(16)
_AREA_DEPTH = const(18)
_AREA_HALF_WIDTH = const(19)
_BOX_DEPTH = const(20)
_BOX_HALF_WIDTH = const(21)
_SEEN = const(27)
_POSES = const(32)
_TEAM_POSES = const(5)

# From skills.py.
_SHOOT = const(0)
_PASS = const(2)
_CLEAR = const(3)
_MARK = const(4)

_MARGIN_MM = const(70)
_WALL_MM = const(160)
_ON_BALL_MM = const(280)
_NEAR_BALL_MM = const(400)
_HURRY_MM_S = const(1200)


@micropython.viper
def _within(scene: ptr32, at: int, end: int, depth: int, half_width: int) -> int:
    """Whether the place at word `at` is in a rectangle before the goal at end 1 or -1."""
    deep = end * scene[at] > scene[_HALF_LENGTH] - depth
    return 1 if deep and -half_width < scene[at + 1] < half_width else 0


@micropython.viper
def _nearer(scene: ptr32, reach_mm: int) -> int:
    """A bit for each field team-mate who is nearer the ball than we are, and within reach of it."""
    dx = scene[_BALL_X] - scene[_X]
    dy = scene[_BALL_Y] - scene[_Y]
    limit = dx * dx + dy * dy  # under 2**27
    if limit > reach_mm * reach_mm:
        limit = reach_mm * reach_mm
    mates = 0
    for number in range(1, _TEAM_POSES):
        dx = scene[_BALL_X] - scene[_POSES + 3 * number]
        dy = scene[_BALL_Y] - scene[_POSES + 3 * number + 1]
        if dx * dx + dy * dy < limit:
            mates |= 1 << number
    return mates & scene[_SEEN] & (31 - (1 << scene[_NUMBER]))


@micropython.viper
def _nearer_within(buffer: object, end: int, depth: int, half_width: int) -> int:
    """How many of the team-mates who are nearer the ball stand in a rectangle before a goal."""
    mates = int(_nearer(buffer, 4096))
    count = 0
    for number in range(1, _TEAM_POSES):
        if (mates >> number) & 1:
            count += int(_within(buffer, _POSES + 3 * number, end, depth, half_width))
    return count


@micropython.viper
def _support(buffer: object) -> object:
    """Wait in the open, where our action will be of use when the ball comes loose."""
    scene = ptr32(buffer)
    action = scene[_ACTION]
    ahead = -150  # to take over a dribble
    inward = 220
    if action == _SHOOT:
        ahead = 0
        inward = 420
    elif action == _PASS:
        ahead = 300
        inward = 250
    elif action == _CLEAR:
        ahead = -400
        inward = 40
    inward += 130 * (scene[_NUMBER] - 1)
    edge = scene[_HALF_LENGTH] - scene[_BOX_DEPTH] - _MARGIN_MM
    x = int(clamp(scene[_BALL_X] + ahead, -edge, edge + _MARGIN_MM))
    if scene[_NUMBER] & 1:
        x += 120 if x < 0 else -120
    go_to(buffer, x, scene[_BALL_Y] + (-inward if scene[_BALL_Y] > 0 else inward), _HURRY_MM_S)


@micropython.viper
def give_way(buffer: object) -> int:
    """Head for a place to wait if need be, and return whether we did."""
    scene = ptr32(buffer)
    y = scene[_BALL_Y]
    end = 1 if scene[_BALL_X] > 0 else -1
    wing = 90 if scene[_NUMBER] & 1 else -90

    # The keeper and two more may defend the penalty area.
    depth = scene[_BOX_DEPTH] + _MARGIN_MM
    width = scene[_BOX_HALF_WIDTH] + _MARGIN_MM
    in_box = int(_within(buffer, _BALL_X, -1, depth, width))
    if in_box and int(_nearer_within(buffer, -1, depth, width)) >= 2:
        go_to(buffer, depth + _MARGIN_MM - scene[_HALF_LENGTH], y + wing, _HURRY_MM_S)
        return 1
    if scene[_ACTION] == _MARK:
        return 0

    # Our goal area is the keeper's, and theirs takes one attacker.
    depth = scene[_AREA_DEPTH]
    width = scene[_AREA_HALF_WIDTH]
    in_area = int(_within(buffer, _BALL_X, end, depth, width))
    if in_area and (end < 0 or int(_nearer_within(buffer, end, depth, width))):
        x = end * (scene[_HALF_LENGTH] - depth - _MARGIN_MM - 30 * scene[_NUMBER])
        go_to(buffer, x, (y >> 1) + wing, _HURRY_MM_S)
        return 1

    # There is room at the ball for two, or by a wall for one. More would only make a scrum.
    mates = int(_nearer(buffer, _NEAR_BALL_MM))
    by_wall = (-y if y < 0 else y) > scene[_HALF_WIDTH] - _WALL_MM
    by_wall = by_wall or end * scene[_BALL_X] > scene[_HALF_LENGTH] - _WALL_MM
    if mates & (mates - 1) or (by_wall and int(_nearer(buffer, _ON_BALL_MM))):
        _support(buffer)
        return 1
    return 0
