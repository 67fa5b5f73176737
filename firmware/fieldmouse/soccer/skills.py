"""The actions of a field player. Each frame, `perform` sets the course for the current one."""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from ..plane import length
from .manners import give_way
from .steering import go_to, strike

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_NUMBER = const(5)
_ACTION = const(6)
_MATE = const(7)
_RIVAL = const(8)
_HALF_LENGTH = const(15)
_GOAL_HALF_WIDTH = const(17)
_AREA_DEPTH = const(18)
_SEEN = const(27)
_BALL_VX = const(30)
_BALL_VY = const(31)
_POSES = const(32)
_TEAM_POSES = const(5)

SKILLS = ("shoot", "dribble", "pass", "clear", "mark")  # at most eight, for the link
SHOOT = const(0)
DRIBBLE = const(1)
PASS = const(2)
CLEAR = const(3)
MARK = const(4)

_FLAT_OUT_MM_S = const(4000)  # the drive holds this to what the robot can do
_DRIBBLE_MM_S = const(500)
_RANK_MM = const(70)


@micropython.viper
def _shoot(buffer: object) -> object:
    """Hit the ball hard at the side of the goal that the hindmost opponent leaves open."""
    scene = ptr32(buffer)
    keeper_x = keeper_y = 0
    for i in range(_TEAM_POSES, 2 * _TEAM_POSES):
        if (scene[_SEEN] >> i) & 1 and scene[_POSES + 3 * i] > keeper_x:
            keeper_x = scene[_POSES + 3 * i]
            keeper_y = scene[_POSES + 3 * i + 1]
    # Take the side of the keeper that we already point at, so that the choice does not waver.
    keeper_side = (scene[_BALL_X] - scene[_X]) * (keeper_y - scene[_BALL_Y])  # under 2**26
    keeper_side -= (scene[_BALL_Y] - scene[_Y]) * (scene[_HALF_LENGTH] - scene[_BALL_X])
    post = scene[_GOAL_HALF_WIDTH] >> 1
    if keeper_x < scene[_HALF_LENGTH] - 2 * scene[_AREA_DEPTH]:
        post = 0
    elif keeper_y > post or (keeper_y > -post and keeper_side > 0):
        post = -post
    strike(buffer, scene[_HALF_LENGTH] + 30, post, _FLAT_OUT_MM_S)


@micropython.viper
def _dribble(buffer: object) -> object:
    """Walk the ball towards their goal, swerving round an opponent in the way."""
    scene = ptr32(buffer)
    rival = scene[_RIVAL]
    ahead = scene[rival] - scene[_BALL_X]
    aside = scene[rival + 1] - scene[_BALL_Y]
    room = scene[_HALF_LENGTH] - scene[_BALL_X]
    if 0 < ahead < 400 and -120 < aside < 120 and room > 400:
        past = scene[rival + 1] + (-160 if aside > 0 else 160)
        strike(buffer, scene[rival] + 80, past, _DRIBBLE_MM_S)
    else:
        strike(buffer, scene[_HALF_LENGTH] + 30, 0, _DRIBBLE_MM_S)


@micropython.viper
def _pass(buffer: object) -> object:
    """Roll the ball just ahead of the best-placed team-mate, harder the further off they are."""
    scene = ptr32(buffer)
    mate = scene[_MATE]
    if mate == _X:
        _dribble(buffer)
        return None
    x = scene[mate] + 80 - scene[_BALL_X]
    y = scene[mate + 1] - scene[_BALL_Y]
    distance = int(length(x, y))
    closing_mm_s = (scene[_BALL_VX] * x + scene[_BALL_VY] * y) // (distance + 1)  # under 2**26
    speed = int(length(scene[_BALL_VX], scene[_BALL_VY]))
    if speed > 300 + (distance >> 1) and 16 * closing_mm_s > 15 * speed:
        go_to(buffer, scene[_X], scene[_Y], 0)  # it is on its way
    else:
        strike(buffer, scene[mate] + 80, scene[mate + 1], 400 + (distance >> 1))
    return None


@micropython.viper
def clear(buffer: object) -> object:
    """Hit the ball up the field by the quickest line, and not across our own goal."""
    scene = ptr32(buffer)
    x = int(clamp(scene[_BALL_X] - scene[_X], 1, 4096))
    y = int(clamp(((scene[_BALL_Y] - scene[_Y]) << 10) // x, -1536, 1536))  # per 1024 forward
    if scene[_BALL_X] < 3 * scene[_AREA_DEPTH] - scene[_HALF_LENGTH] and y * scene[_BALL_Y] < 0:
        y >>= 2
    strike(buffer, scene[_BALL_X] + 1024, scene[_BALL_Y] + y, _FLAT_OUT_MM_S)


@micropython.viper
def _mark(buffer: object) -> object:
    """Stand between our goal and the best-placed opponent, or the ball once it is past them.

    Lower numbers stand deeper and to alternate sides, so that several markers do not collide.
    """
    scene = ptr32(buffer)
    threat = scene[_RIVAL]
    if threat == _X or scene[_BALL_X] < scene[threat]:
        threat = _BALL_X
    threat_out = int(clamp(scene[threat] + scene[_HALF_LENGTH], 1, 4096))  # from our goal line
    out = (threat_out * (3 + 2 * scene[_NUMBER])) >> 4
    deepest = scene[_AREA_DEPTH] + _RANK_MM * scene[_NUMBER]
    if out < deepest:
        out = deepest
    y = scene[threat + 1] * out // threat_out if out < threat_out else scene[threat + 1]
    wing = 40 if scene[_NUMBER] & 1 else -40
    go_to(buffer, out - scene[_HALF_LENGTH], y + wing, _FLAT_OUT_MM_S)


@micropython.viper
def perform(buffer: object) -> object:
    scene = ptr32(buffer)
    action = scene[_ACTION]
    if int(give_way(buffer)):
        return None
    if action == SHOOT:
        _shoot(buffer)
    elif action == DRIBBLE:
        _dribble(buffer)
    elif action == PASS:
        _pass(buffer)
    elif action == CLEAR:
        clear(buffer)
    else:
        _mark(buffer)
    return None
