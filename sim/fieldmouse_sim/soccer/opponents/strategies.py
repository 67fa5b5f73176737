"""The built-in strategies. Like a learner they only choose actions, and use the same skills."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.soccer import SKILLS
from fieldmouse.soccer.features import openness_q12
from fieldmouse.soccer.scene import CLEAR, DRIBBLE, MARK, SHOOT, Scene

from ...numerics.rng import uniform

STRATEGIES = (*(f"always:{skill}" for skill in SKILLS), "random", "fixed", "expert")
PAPER_SKILLS = MARK + 1  # random and expert keep to these, whatever is added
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

# From tools/tune_expert.py: for the best-placed robot, then the second and so on, a row for each
# action. A row weighs the five things that `_expert` lists, and the greatest sum wins.
EXPERT_WEIGHTS = (
    (1.11, 0.77, 0.11, -0.05, 0.1),
    (-0.45, 0.21, 0.0, 0.31, 0.06),
    (-0.39, 0.01, 0.26, 0.05, 0.46),
    (1.21, -0.75, -0.11, 0.2, 0.25),
    (-0.57, 0.27, -0.02, -0.14, 0.18),
    (1.04, 0.54, -0.09, -0.1, 0.08),
    (-0.46, 0.03, -0.04, 0.19, -0.15),
    (-0.05, -0.04, 0.01, -0.06, 0.08),
    (1.2, -0.65, -0.48, 0.45, -0.03),
    (-0.27, 0.16, 0.23, 0.03, -0.24),
    (0.77, 0.76, -0.04, 0.36, 0.18),
    (-0.05, -0.18, -0.36, 0.1, 0.04),
    (0.5, -0.17, -0.15, -0.03, 0.03),
    (1.22, -0.97, -0.01, 0.29, -0.27),
    (0.54, 0.16, -0.09, -0.29, 0.25),
    (0.33, 0.92, -0.03, -0.09, 0.11),
    (0.31, 0.1, -0.2, -0.19, 0.02),
    (0.28, -0.3, 0.28, -0.18, 0.08),
    (1.01, -0.65, 0.1, -0.02, 0.47),
    (0.48, 0.28, 0.27, 0.05, 0.21),
)
TABLES = {"fixed": FIXED_ROLES, "expert": EXPERT_WEIGHTS}


@compiled
def _fixed(scene: Scene, roles: np.ndarray) -> int:
    """Each number keeps one role for the whole match."""
    role = scene.number - 1
    advance = scene.ball_x_mm / scene.pitch.half_length_mm
    if not roles[role, 0] < advance < roles[role, 1]:
        return MARK
    return int(roles[role, 2] if advance < 0 else roles[role, 3])


@compiled
def _expert(scene: Scene, weights: np.ndarray) -> int:
    """Roles go by who is best placed, and the action by where the ball is and how open the goal."""
    role = scene.rank
    half_length, ball_x, ball_y = scene.pitch.half_length_mm, scene.ball_x_mm, scene.ball_y_mm
    to_ball = math.atan2(ball_y - scene.y_mm, ball_x - scene.x_mm)
    situation = (
        1.0,
        ball_x / half_length,  # the ball's advance
        math.cos(to_ball - math.atan2(-ball_y, half_length - ball_x)),  # are we lined up on goal?
        2 * abs(ball_y) / scene.pitch.half_width_mm - 1,  # is the ball out wide?
        2 * openness_q12(scene, half_length, 0) / 4096 - 1,  # is the shot open?
    )
    choice, best = 0, -math.inf
    for action in range(PAPER_SKILLS):
        total = 0.0
        for i, amount in enumerate(situation):
            total += weights[role * PAPER_SKILLS + action, i] * amount
        if total > best:
            choice, best = action, total
    return choice


@compiled
def choose(strategy: int, scene: Scene, table: np.ndarray, rng: np.ndarray) -> int:
    """The action of the strategy with this place in STRATEGIES, when a decision is due."""
    if strategy == RANDOM:
        return int(uniform(rng) * PAPER_SKILLS)
    if strategy == FIXED:
        return _fixed(scene, table)
    if strategy == EXPERT:
        return _expert(scene, table)
    return strategy
