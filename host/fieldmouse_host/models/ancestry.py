"""How much of what several models know is each one's own, and how much they all began with.

A model counts the steps of all its forebears, and does not say which those were. So where they
began is worked out from a base that the user names, from a count that `merge` leaves in the label,
and from the values themselves.
"""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.learner import Learner
from fieldmouse.modelfile import MAX_LABEL_BYTES
from fieldmouse.progress import MAX_STEPS
from fieldmouse_sim.learners.arrays import table_of

MERGED_STEPS = "merged_steps"  # in a label: the model's count when it was last merged
CHANCE_Q22 = 256  # two robots may well make the same change, if it is as small as this
CHANCE_SHARE = 0.01  # and a few larger ones, as a share of all that one of them changed alone


@dataclass(frozen=True)
class Ancestry:
    weights: np.ndarray
    own_steps: list[int] | None  # None if they cannot be told from the inherited ones
    steps: int  # of the merged model, in which none is counted twice
    start: Learner | None  # the model that all began as, if it is at hand


def label_facts(model: Learner) -> dict[str, Any] | None:
    """None for a label of the user's own that is not a JSON object."""
    try:
        facts = json.loads(model.label or b"{}")
    except ValueError:
        return None
    return facts if isinstance(facts, dict) else None


def note_merge(model: Learner) -> None:
    if (facts := label_facts(model)) is not None:
        label = json.dumps(facts | {MERGED_STEPS: model.steps}).encode()
        model.label = label if len(label) <= MAX_LABEL_BYTES else model.label


def _learned(model: Learner) -> bytes:
    """Its words without the header of settings and counters."""
    return model.model[len(model.BOUNDS[0]) :].tobytes()


def _tables(nets: list[Any]) -> np.ndarray:
    return np.array([table_of(net) for net in nets], np.int64)


def inherited_values(nets: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Where two networks hold the very same value, both inherited it. Gives those values, with 0
    in the other places, and where they are."""
    ranked = np.sort(_tables(list({net.model.tobytes(): net for net in nets}.values())), axis=0)
    values, known = np.zeros(ranked.shape[1], np.int64), np.zeros(ranked.shape[1], bool)
    for lower, upper in pairwise(ranked):
        values = np.where(lower == upper, lower, values)
        known |= lower == upper
    return values, known


def _own_changes(nets: list[Learner]) -> np.ndarray:
    """How far each has departed from the values that two others agree on."""
    values, known = inherited_values(nets)
    changes = abs(_tables(nets) - values) * known
    chance = min(CHANCE_Q22, changes.max() // 4)  # a short match may make only small changes
    return (changes * (changes > chance)).sum(axis=1)


def _shares_values(net: Learner, nets: list[Learner]) -> bool:
    """Whether the rest of `nets` hold more of its very values than chance would explain."""
    own = _tables([net])[0]
    learned = abs(own) > CHANCE_Q22
    held = (_tables(nets) == own).sum(axis=0) > 1
    return bool((learned & held).sum() > max(1, CHANCE_SHARE * learned.sum()))


def _merged_steps(models: list[Learner]) -> int | None:
    """The count of the merged model that all come from, if they say so."""
    noted = (label_facts(models[0]) or {}).get(MERGED_STEPS)
    fits = isinstance(noted, int) and all(0 <= noted <= model.steps for model in models)
    return noted if fits and len({model.label for model in models}) == 1 else None


def _start(models: list[Learner], base: Learner | None) -> Learner | None:
    """A keeper's model is the one that its team began with. So is a base, unless it is too old."""
    least = min(model.steps for model in models)
    merged_steps = _merged_steps(models)
    if least == merged_steps:
        return min(models, key=lambda model: model.steps)
    if base and base.steps < (merged_steps or 0):
        base = None
    if not isinstance(models[0], FuzzyQ):
        return base
    changes = _own_changes(models)
    # Models that differ, and have all taken as many steps, have all been learning.
    may_be_idle = least == MAX_STEPS or any(model.steps > least for model in models)
    for change, model in sorted(zip(changes, models, strict=True), key=lambda pair: pair[0]):
        is_unchanged = model.steps == least and change < CHANCE_SHARE * changes.max()
        # A model that learned apart seems unchanged too, if it met only rules that others met.
        if may_be_idle and is_unchanged and (not least or _shares_values(model, models)):
            return base if base and base.steps == least < MAX_STEPS else model
    if base:
        changes = _own_changes([*models, base])
        return base if changes[-1] <= CHANCE_SHARE * changes.max() else None
    return None


def _related(models: list[Learner]) -> bool:
    """Whether they seem to come from one model that had already learned."""
    if len(models) > 1 and models[0].label and len({model.label for model in models}) == 1:
        return True
    return isinstance(models[0], FuzzyQ) and any(_shares_values(net, models) for net in models)


def trace(models: list[Learner], base: Learner | None) -> Ancestry:
    """A copy of an earlier model counts for nothing. A count that would reach the most that a model
    can hold starts again, since a model that stays there could never be weighed."""
    words = [model.model.tobytes() for model in models]
    is_first = np.array([words.index(one) == place for place, one in enumerate(words)])
    distinct = [model for model, first in zip(models, is_first, strict=True) if first]
    steps = np.array([model.steps for model in models], np.int64) * is_first
    start = _start(distinct, base)
    if steps.max() == MAX_STEPS:
        changed = [not start or _learned(model) != _learned(start) for model in models]
        return Ancestry((is_first & changed).astype(np.int64), None, 0, start)
    inherited = start.steps if start else _merged_steps(distinct)
    if inherited is None and (base or _related(distinct)):
        return Ancestry(steps, None, int(steps.max()), None)
    own = (steps - (inherited or 0)) * is_first
    total = (inherited or 0) + int(own.sum())
    return Ancestry(own, own.tolist(), total if total < MAX_STEPS else 0, start)
