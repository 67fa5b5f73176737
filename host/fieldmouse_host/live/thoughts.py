"""Why a robot does what it does, for `Robot.values` and `Robot.rules` of a moment.

    values, rules = thoughts(player)                            # a learner in this process
    rules = tuple(rule_in_words(index) for index in indexes)    # from a robot's gauges

Both are cheap enough to call every frame.
"""

from functools import lru_cache

import numpy as np

from fieldmouse.fwnn import FuzzyQ, qlambda
from fieldmouse.soccer import SKILLS, Player
from fieldmouse.soccer.inputs import INPUTS

from ..rules import SOCCER_TERMS, conditions, numbered_terms

STRONGEST = 2
Thoughts = tuple[tuple[float, ...], tuple[str, ...]]


@lru_cache(maxsize=4096)
def rule_in_words(index: int, terms: int = len(SOCCER_TERMS[0])) -> str:
    """The conditions of the rule at this place in a soccer model's table."""
    if not 0 <= index < terms**INPUTS:
        return f"rule {index}"
    names = SOCCER_TERMS if terms == len(SOCCER_TERMS[0]) else numbered_terms(INPUTS, terms)
    return f"If {', '.join(conditions(index, names))}"


def thoughts(player: Player) -> Thoughts:
    """The five values and the strongest rules behind its last decision. Empty before the first,
    and so always for a keeper. A frozen model's values are each action's share of the vote."""
    return _thoughts(player.net, player.net.buffers[4].tobytes() + player.net.buffers[3].tobytes())


@lru_cache(maxsize=16)
def _thoughts(net: FuzzyQ, _decision: bytes) -> Thoughts:
    _, _, table, _, episode, _, firings, _ = net.buffers
    count = net.terms**net.inputs
    firing = firings[episode[qlambda._SPARE] :][: episode[qlambda.FIRING_WORDS]]
    if not firing[2]:
        return (), ()
    # rulebase.py gives the layout. Where a rule has its own action, the pair's share is 0.
    lower, share = (firing[2:-1:2] // 4 - 1) % count, firing[1] / 4096
    rules = np.concatenate([lower, (lower + 1) % count])
    strengths = np.outer((1 - share, share), firing[3::2] / 4096).ravel()
    strongest = [i for i in np.argsort(-strengths, kind="stable")[:STRONGEST] if strengths[i]]
    values = episode[: net.actions] / 2**20
    if net.frozen:
        actions = table.view(np.uint8)[rules[strongest]]
    else:
        worths = table[:-1].reshape(net.actions, count)[:, rules]
        actions = worths[:, strongest].argmax(axis=0)
        if net.selection == "rule":  # which chooses without working out the values
            values = worths @ strengths / 2**22
    words = (
        f"{rule_in_words(int(rule), net.terms)}: {SKILLS[action]}"
        for rule, action in zip(rules[strongest], actions, strict=True)
    )
    return tuple(values.round(4).tolist()), tuple(words)
