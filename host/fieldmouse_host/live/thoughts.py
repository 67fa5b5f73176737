"""Why a robot does what it does, for `Robot.values` and `Robot.rules` of a moment.

    values, rules = thoughts(player)                                 # a learner in this process
    values, rules = reported_thoughts(squad.health(number).gauges)   # a robot behind a link

Both are cheap enough to call every frame. They give nothing before a robot's first decision, and
so never anything for a keeper. A frozen model's values are each action's share of the vote.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.fwnn.episode import GRADES
from fieldmouse.fwnn.wavelets import GRADE_WORDS
from fieldmouse.soccer import SKILLS, Player
from fieldmouse.soccer.inputs import INPUTS

from ..rules import SOCCER_TERMS, conditions, input_set, numbered_terms

Thoughts = tuple[tuple[float, ...], tuple[str, ...]]
NOTHING: Thoughts = ((), ())
STRONGEST = 2
UNTAUGHT = "nothing learned yet"
USUAL_TERMS = len(SOCCER_TERMS[0][0])
UPPER = np.arange(2**INPUTS)[:, None] >> np.arange(INPUTS) & 1  # each way to pick among two terms


def rule_in_words(index: int, terms: int = USUAL_TERMS, inputs: int = 0) -> str:
    """The conditions of the rule at this place in a table, for that set of inputs."""
    names = SOCCER_TERMS[inputs] if terms == USUAL_TERMS else numbered_terms(INPUTS, terms)
    return f"If {', '.join(conditions(index, names))}"


def _firing(places: Sequence[float] | np.ndarray, terms: int) -> tuple[np.ndarray, np.ndarray]:
    """The rules that fire and their strengths, the strongest first. An input's place is its lower
    term plus the upper one's share."""
    lower, share = np.divmod(np.clip(places, 0, terms - 1), 1)
    strengths = np.where(UPPER, share, 1 - share).prod(axis=1)
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]
    return (lower.astype(int) + UPPER[order]) @ terms ** np.arange(INPUTS), strengths[order]


def reported_thoughts(gauges: Mapping[int, int], terms: int = USUAL_TERMS) -> Thoughts:
    """From the readings of soccer/robot.py. The robot's table is not here, so neither are its
    rules' conclusions."""
    count = len(SKILLS) + INPUTS + 1
    readings = tuple(gauges[i] for i in range(count) if i in gauges)
    return _reported(readings, terms) if len(readings) == count and any(readings[:-1]) else NOTHING


@lru_cache(maxsize=16)
def _reported(readings: tuple[int, ...], terms: int) -> Thoughts:
    values = tuple(round(value_q8 / 256, 4) for value_q8 in readings[: len(SKILLS)])
    rules, _ = _firing([place_q11 / 2048 for place_q11 in readings[len(SKILLS) : -1]], terms)
    inputs = readings[-1] % len(SOCCER_TERMS)
    return values, tuple(rule_in_words(rule, terms, inputs) for rule in rules[:STRONGEST].tolist())


def thoughts(player: Player) -> Thoughts:
    net = player.net
    return _thoughts(net, input_set(player), net.buffers[3].tobytes() + net.buffers[4].tobytes())


@lru_cache(maxsize=16)
def _thoughts(net: FuzzyQ, inputs: int, _decision: bytes) -> Thoughts:
    table, episode = net.buffers[2], net.buffers[4]
    newest = episode[episode[GRADES] :][: INPUTS * GRADE_WORDS].reshape(INPUTS, GRADE_WORDS)
    if not newest.any():
        return NOTHING
    rules, strengths = _firing(newest[:, 0] + newest[:, 1] / 4096, net.terms)
    strongest = rules[:STRONGEST]
    values = episode[: net.actions] / 2**20
    if net.frozen:
        actions = [SKILLS[action] for action in table.view(np.uint8)[strongest]]
    else:
        worths = table[:-1].reshape(net.actions, -1).T
        actions = [SKILLS[q.argmax()] if q.any() else UNTAUGHT for q in worths[strongest]]
        if net.selection == "rule":  # which chooses without working out the values
            values = strengths @ worths[rules] / 2**22
    words = (
        f"{rule_in_words(rule, net.terms, inputs)}: {action}"
        for rule, action in zip(strongest.tolist(), actions, strict=True)
    )
    return tuple(values.round(4).tolist()), tuple(words)
