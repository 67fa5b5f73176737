"""Inputs that tell a player more than the paper's do, each from 0 to ONE.

host/fieldmouse_host/rules.py has the words for their terms.
"""

from ..native import const, micropython, object, ptr32
from ..plane import bearing, length, wrap
from .inputs import falloff, freedom
from .scene import effort

# From scene.py.
_X = const(0)
_Y = const(1)
_BALL_X = const(3)
_BALL_Y = const(4)
_NUMBER = const(5)
_RIVAL = const(8)
_HALF_LENGTH = const(15)
_HALF_WIDTH = const(16)
_SEEN = const(27)
_POSES = const(32)
_TEAM_POSES = const(5)

# From inputs.py.
_SLACK_MM = const(10)

_ONE = const(4096)
_HALF_WAY_MM = const(300)  # from the ball

INPUTS = const(7)  # at most 8


@micropython.viper
def rank(buffer: object, own_effort: int) -> int:
    """How many field team-mates would reach the ball with less effort."""
    scene = ptr32(buffer)
    count = 0
    for number in range(1, _TEAM_POSES):
        if number != scene[_NUMBER] and (scene[_SEEN] >> number) & 1:
            count += 1 if int(effort(buffer, _POSES + 3 * number)) < own_effort else 0
    return count


@micropython.viper
def _share(part: int, whole: int) -> int:
    """part / whole in Q12, held to 0..1. Both are within 2**14."""
    return 0 if part <= 0 else _ONE if part >= whole else (part << 12) // whole


@micropython.viper
def assess(buffer: object, state_words: object) -> object:
    """Write the inputs of a scene that has been sized up."""
    scene = ptr32(buffer)
    state = ptr32(state_words)
    x = scene[_BALL_X]
    y = scene[_BALL_Y]
    own_effort = int(effort(buffer, _X))
    astray = int(bearing(x - scene[_X], y - scene[_Y]))
    astray = int(wrap(astray - int(bearing(scene[_HALF_LENGTH] - x, -y))))

    state[0] = int(_share(rank(buffer, own_effort), _TEAM_POSES - 2))
    state[1] = int(_share(scene[_HALF_LENGTH] + x, 2 * scene[_HALF_LENGTH]))
    state[2] = int(_share(-y if y < 0 else y, scene[_HALF_WIDTH]))
    state[3] = (-astray if astray < 0 else astray) << 1
    state[4] = _ONE - int(falloff(length(x - scene[_X], y - scene[_Y]), _HALF_WAY_MM, 0))
    state[5] = int(falloff(own_effort, effort(buffer, scene[_RIVAL]), _SLACK_MM))
    state[6] = int(freedom(buffer, scene[_HALF_LENGTH], 0))
