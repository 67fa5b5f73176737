"""The built-in strategies. Like a learner they only choose actions, on the same skills and clock."""

import numpy as np

from fieldmouse.desktop import compiled
from fieldmouse.native import object, ptr32
from fieldmouse.soccer import scene
from fieldmouse.soccer.inputs import freedom
from fieldmouse.soccer.skills import CLEAR, DRIBBLE, MARK, PASS, SHOOT, SKILLS

from ..dice import uniform

STRATEGIES = (*(f"always:{skill}" for skill in SKILLS), "random", "fixed", "expert")
RANDOM, FIXED, EXPERT = range(len(SKILLS), len(STRATEGIES))

# From tools/tune_expert.py. Each row weighs the same four things: 1, the ball's advance,
# and two more that `_expert` names. A row's action is taken if its sum is positive.
EXPERT_WEIGHTS = (
    (1.0, 0.0, 0.0, 0.0),  # the best-placed robot goes for the ball,
    (0.5, 0.5, 0.5, -0.5),  # the second,
    (-0.3, 0.5, 0.5, -0.5),  # the third,
    (-0.6, 0.5, 0.5, -0.5),  # the fourth; otherwise they mark
    (-0.3, -1.0, 0.0, 0.0),  # whoever goes for it clears,
    (-1.0, 0.0, 0.3, 0.3),  # or else passes,
    (-1.0, 0.0, 0.3, 0.3),  # or else dribbles; otherwise they shoot
)


@compiled
def _fixed(view: ptr32) -> int:
    """Each number has one role and one zone for the whole match."""
    number = view[scene.NUMBER]
    advance = view[scene.BALL_X] / view[scene.HALF_LENGTH]
    if number == 1:  # the back
        return CLEAR if advance < -0.3 else MARK
    if number == 2:  # the striker
        return SHOOT
    if number == 3:  # the half-back
        return CLEAR if advance < 0.2 else MARK
    if advance < -0.5:  # the midfielder
        return MARK
    return DRIBBLE if advance < 0 else SHOOT


@compiled
def _expert(view: ptr32, weights: np.ndarray) -> int:
    """Roles go by who is best placed, and the action by where the ball and the opponents are."""
    mine = scene.effort(view, scene.X)
    rank = 0
    for number in range(1, scene.TEAM_POSES):
        if number != view[scene.NUMBER] and (view[scene.SEEN] >> number) & 1:
            rank += scene.effort(view, scene.POSES + 3 * number) < mine
    half_length = view[scene.HALF_LENGTH]
    advance = view[scene.BALL_X] / half_length
    behind = max(-1.0, min((view[scene.BALL_X] - view[scene.X]) / 200, 1.0))
    unpressed = min(scene.effort(view, view[scene.RIVAL]) / 500, 1.0)
    mate = view[scene.MATE]
    mate_ahead = (view[mate] - view[scene.BALL_X]) / half_length
    shot_blocked = 1 - freedom(view, half_length, 0) / 4096
    pass_open = freedom(view, view[mate], view[mate + 1]) / 4096

    def holds(row: int, third: float, fourth: float) -> bool:
        total = weights[row, 0] + weights[row, 1] * advance
        return total + weights[row, 2] * third + weights[row, 3] * fourth > 0

    if not holds(rank, behind, mine / half_length):
        return MARK
    if holds(4, shot_blocked, unpressed):
        return CLEAR
    if holds(5, shot_blocked * pass_open, mate_ahead):
        return PASS
    return DRIBBLE if holds(6, shot_blocked, unpressed) else SHOOT


@compiled
def choose(strategy: int, view: object, weights: np.ndarray, dice: np.ndarray) -> int:
    """The action of the strategy with this place in STRATEGIES, in a scene that is sized up."""
    if strategy == RANDOM:
        return int(uniform(dice) * len(SKILLS))
    if strategy == FIXED:
        return _fixed(view)
    if strategy == EXPERT:
        return _expert(view, weights)
    return strategy
