"""What a player earns between two decisions, in Q12.

"paper"     equations 26 to 30
"progress"  +-1 for a goal, and 1 for moving the ball from our goal to theirs
"goals"     +-1 for a goal, and nothing else

docs/extending.md shows how to add one.
"""

from ..native import const, micropython, object, ptr32
from ..plane import length

# From scene.py.
_HALF_LENGTH = const(15)
_GOALS_FOR = const(23)
_GOALS_AGAINST = const(24)
_POSSESSION = const(25)
_SEEN_BALL_X = const(28)
_SEEN_BALL_Y = const(29)

_ONE = const(4096)

REWARDS = ("paper", "progress", "goals")
_PAPER = const(0)
_PROGRESS = const(1)

# The tally.
KIND = const(0)
_COUNTED_FOR = const(1)
_COUNTED_AGAINST = const(2)
_LAST_ADVANCE_Q12 = const(3)
_FRAMES = const(4)
_ADVANCE_SUM_Q12 = const(5)
_OUR_FRAMES = const(6)
_LAST_OUR_FRAMES = const(7)
TALLY_WORDS = const(8)


@micropython.viper
def _advance_q12(scene: ptr32) -> int:
    """d(ball, our goal) - d(ball, their goal), as a share of the pitch's length: -1 to 1."""
    home = int(length(scene[_SEEN_BALL_X] + scene[_HALF_LENGTH], scene[_SEEN_BALL_Y]))
    away = int(length(scene[_SEEN_BALL_X] - scene[_HALF_LENGTH], scene[_SEEN_BALL_Y]))
    return ((home - away) << 12) // (2 * scene[_HALF_LENGTH] + 1)


@micropython.viper
def new_goal(tally: ptr32, scene: ptr32) -> int:
    """1 if we have scored since the last call, -1 if they have, otherwise 0."""
    ours = (scene[_GOALS_FOR] - tally[_COUNTED_FOR]) & 15
    theirs = (scene[_GOALS_AGAINST] - tally[_COUNTED_AGAINST]) & 15
    tally[_COUNTED_FOR] = scene[_GOALS_FOR]
    tally[_COUNTED_AGAINST] = scene[_GOALS_AGAINST]
    # Any other change is the score being corrected.
    return ours - theirs if ours + theirs == 1 else 0


@micropython.viper
def watch(tally_words: object, buffer: object) -> object:
    """Take note of one frame of play. There are at most 256 between two collections."""
    tally = ptr32(tally_words)
    if tally[KIND] == _PAPER:
        tally[_FRAMES] = tally[_FRAMES] + 1
        tally[_ADVANCE_SUM_Q12] = tally[_ADVANCE_SUM_Q12] + int(_advance_q12(buffer))
        if ptr32(buffer)[_POSSESSION] > 0:
            tally[_OUR_FRAMES] = tally[_OUR_FRAMES] + 1


@micropython.viper
def collect(tally_words: object, buffer: object, goal: int) -> int:
    """The reward since the last collection, with `goal` as `new_goal` gave it."""
    tally = ptr32(tally_words)
    reward_q12 = goal * _ONE
    if tally[KIND] == _PROGRESS:
        # By the time that we hear of a goal, the ball may be back on the centre spot.
        advance_q12 = goal * _ONE if goal else int(_advance_q12(buffer))
        reward_q12 += (advance_q12 >> 1) - (tally[_LAST_ADVANCE_Q12] >> 1)
        tally[_LAST_ADVANCE_Q12] = advance_q12
    elif tally[KIND] == _PAPER:
        if tally[_FRAMES]:
            reward_q12 += tally[_ADVANCE_SUM_Q12] // tally[_FRAMES] >> 1  # tau: 1/2 a pitch length
        reward_q12 += 1229 if tally[_OUR_FRAMES] > tally[_LAST_OUR_FRAMES] else -1229  # 0.3
        reward_q12 += 819 * ptr32(buffer)[_POSSESSION]  # 0.2
        tally[_LAST_OUR_FRAMES] = tally[_OUR_FRAMES]
        tally[_FRAMES] = tally[_ADVANCE_SUM_Q12] = tally[_OUR_FRAMES] = 0
    return reward_q12
