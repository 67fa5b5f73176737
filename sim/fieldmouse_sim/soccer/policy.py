"""The few hundred weights from which a coach fills in a team's 2,187 rules.

Matches say too little to set every rule apart, so an action's logit is a sum over the inputs,
singly and in pairs. Every feature is linear in each input's normalised memberships, as the
network's blend is, so the rules give the very same logits.
"""

from itertools import combinations, product

import numpy as np

from fieldmouse import ONE
from fieldmouse.soccer.inputs import INPUTS

from ..reference.fwnn import Network

TERMS = 3
SHAPES = np.array([[-1, 0, 1], [1, -1, 1]])  # a slope and a bend, by their value at each term
# A feature is a product of shapes, each named by its input and its place in SHAPES.
FEATURES = [
    tuple(zip(inputs, shapes, strict=True))
    for order in range(3)
    for inputs in combinations(range(INPUTS), order)
    for shapes in product(range(len(SHAPES)), repeat=order)
]
# The finer a feature, the more evidence it takes to move its weight.
DAMPING = np.diag([(1e-4, 0.002, 0.015, 0.03)[len(feature)] for feature in FEATURES])

_ONE_INPUT = Network.even(1, TERMS, 1)
_SHARES = [_ONE_INPUT.activate(np.array([level / ONE])).strengths for level in range(ONE + 1)]
_SHAPE_AT_LEVEL = (SHAPES @ np.transpose(_SHARES)).astype(np.float32)


def features(states: np.ndarray) -> np.ndarray:
    """A row for each state, whose inputs are in Q12."""
    shapes = _SHAPE_AT_LEVEL.take(np.ascontiguousarray(states.T), axis=1)
    columns = np.ones((len(FEATURES), len(states)), np.float32)
    for column, feature in zip(columns, FEATURES, strict=True):
        for i, shape in feature:
            column *= shapes[shape, i]
    return columns.T


# At the state where each rule fires alone. Input 0's term varies fastest.
RULE_FEATURES = features(np.indices((TERMS,) * INPUTS).reshape(INPUTS, -1)[::-1].T * ONE // 2)
