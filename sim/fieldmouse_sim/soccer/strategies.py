"""The built-in strategies. Like a learner they only choose actions, and use the same skills."""

import numpy as np

from fieldmouse.desktop import compiled
from fieldmouse.native import object, ptr32
from fieldmouse.soccer import scene
from fieldmouse.soccer.inputs import freedom
from fieldmouse.soccer.skills import CLEAR, DRIBBLE, MARK, PASS, SHOOT, SKILLS

from ..dice import uniform

STRATEGIES = (*(f"always:{skill}" for skill in SKILLS), "random", "fixed", "expert")
PERIOD_FRAMES = 12  # between decisions
RANDOM, FIXED, EXPERT = range(len(SKILLS), len(STRATEGIES))

# The ball's advance runs from -1 at our goal line to 1 at theirs. A role goes for the ball between
# two advances, with one action in our half and another in theirs, and otherwise marks.
FIXED_ROLES = (
    (-2.0, -0.3, CLEAR, CLEAR),  # the back
    (-2.0, 2.0, SHOOT, SHOOT),  # the striker
    (-2.0, 2.0, CLEAR, SHOOT),  # the midfielder
    (-2.0, 2.0, CLEAR, DRIBBLE),  # the winger
)

# From tools/tune_expert.py. Each row weighs the same four things: 1, the ball's advance,
# and two more that `_expert` names. A row's action is taken if its sum is positive.
EXPERT_WEIGHTS = (
    (1.78, -0.08, 0.24, 0.43),  # the best-placed robot goes for the ball,
    (2.03, -0.5, 0.93, 0.11),  # the second,
    (1.32, 0.08, 0.06, 0.49),  # the third,
    (0.8, -0.3, 0.3, 0.0),  # the fourth; otherwise they mark
    (0.6, -0.3, 0.3, 0.0),  # whoever goes for it clears,
    (-0.7, 0.0, 0.0, 0.0),  # or else passes,
    (-0.2, 0.0, 0.0, 0.0),  # or else dribbles; otherwise they shoot
)
TABLES = {"fixed": FIXED_ROLES, "expert": EXPERT_WEIGHTS}


@compiled
def _fixed(view: ptr32, roles: np.ndarray) -> int:
    """Each number keeps one role for the whole match."""
    role = view[scene.NUMBER] - 1
    advance = view[scene.BALL_X] / view[scene.HALF_LENGTH]
    if not roles[role, 0] < advance < roles[role, 1]:
        return MARK
    return int(roles[role, 2] if advance < 0 else roles[role, 3])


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
def choose(strategy: int, view: object, table: np.ndarray, dice: np.ndarray) -> int:
    """The action of the strategy with this place in STRATEGIES, in a scene that is sized up."""
    if strategy == RANDOM:
        return int(uniform(dice) * len(SKILLS))
    if strategy == FIXED:
        return _fixed(view, table)
    if strategy == EXPERT:
        return _expert(view, table)
    return strategy
