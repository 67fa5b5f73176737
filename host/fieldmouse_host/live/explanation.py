"""Why a robot does what it does, for the `values`, `rules` and `strengths` of a snapshot's robot.

    explain(player, action)                          # a learner in this process
    Explainer(net).explain(health.gauges, action)    # a robot behind a link

Both are cheap enough to call every frame. They give nothing before a robot's first decision, and
so never anything for a keeper. A frozen model's values are each action's share of the vote.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fieldmouse import ONE
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.fwnn.structs import Episode, Grade
from fieldmouse.soccer import SKILLS, Player
from fieldmouse.soccer.robot import SHAPE_GAUGE
from fieldmouse_sim.learners.arrays import as_network, knots_of, table_of, values_of

from ..models.rules import conditions, input_set, soccer_terms, tuned_terms

SHOWN = 2
UNTAUGHT = "nothing learned yet"
# A robot is taken to hold our model while this share of its recent reports agree with it. The
# others mix numbers from two decisions.
AGREEING, FADING = 0.3, 0.99
TOLERANCE = 0.15  # of the spread of its values

Names = Sequence[Sequence[str]]  # of each input's terms


class Explanation(NamedTuple):
    values: tuple[float, ...] = ()
    rules: tuple[str, ...] = ()
    strengths: tuple[float, ...] = ()


class Reported(NamedTuple):
    """What soccer/robot.py's gauges say."""

    values: tuple[float, ...]
    places_q11: tuple[int, ...]  # of its inputs among evenly spaced terms, if all have a gauge
    terms: int
    input_set: int


def rule_in_words(index: int, names: Names) -> str:
    """The conditions of the rule at this place in a table."""
    return f"If {', '.join(conditions(index, names))}"


def _rounded(numbers: np.ndarray) -> tuple[float, ...]:
    return tuple(numbers.round(4).tolist())


def _firing(places: Sequence[float] | np.ndarray, terms: int) -> tuple[np.ndarray, np.ndarray]:
    """The rules that fire and their strengths, the strongest first. An input's place is its lower
    term plus the upper one's share."""
    inputs = np.arange(len(places))
    upper = np.arange(2 ** len(places))[:, None] >> inputs & 1  # each way to pick among two terms
    lower, share = np.divmod(np.clip(places, 0, terms - 1), 1)
    strengths = np.where(upper, share, 1 - share).prod(axis=1)
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]
    return (lower.astype(int) + upper[order]) @ terms**inputs, strengths[order]


def _reasons(
    rules: np.ndarray, strengths: np.ndarray, worths: np.ndarray, action: int | None, names: Names
) -> Explanation:
    """The rules that did most to put `action`, by default the best, above the best of the others.

    Those whose own best action it is come first. If no rule prefers it, the strongest are given.
    `worths` has a row of values for each of `rules`.
    """
    values = strengths @ worths
    ranked: list[int] = np.argsort(-values, kind="stable").tolist()
    action = ranked[0] if action is None else action
    rival = next((other for other in ranked if other != action), action)
    favour, bests = strengths * (worths[:, action] - worths[:, rival]), worths.argmax(axis=1)
    order = np.lexsort((-favour, bests != action))
    if len(shown := order[favour[order] > 0][:SHOWN]):
        second_best = f"{SKILLS[action]} rather than {SKILLS[rival]}"
        endings = [SKILLS[action] if bests[i] == action else second_best for i in shown]
    else:
        shown = np.argsort(-strengths, kind="stable")[:SHOWN]
        endings = [SKILLS[bests[i]] if worths[i].any() else UNTAUGHT for i in shown]
    pairs = zip(rules[shown].tolist(), endings, strict=True)
    words = tuple(f"{rule_in_words(rule, names)}: {ending}" for rule, ending in pairs)
    return Explanation(_rounded(values), words, _rounded(strengths[shown]))


@lru_cache(maxsize=16)
def _term_names(net: FuzzyQ, which: int, _knots: bytes) -> Names:
    return tuned_terms(net, soccer_terms(which, net.inputs, net.terms))


def explain(player: Player, action: int | None = None) -> Explanation:
    net = player.net
    return _explain(net, input_set(player), action, net.episode.tobytes())


@lru_cache(maxsize=16)
def _explain(net: FuzzyQ, which: int, action: int | None, _decision: bytes) -> Explanation:
    table, grades = table_of(net), net.episode[Episode.grades : Episode.rest]
    newest = grades.reshape(-1, Grade.WORDS)[net.episode[Episode.latest] :][: net.inputs]
    if not newest.any():
        return Explanation()
    rules, strengths = _firing(newest[:, Grade.term] + newest[:, Grade.share_q12] / ONE, net.terms)
    if net.frozen:
        worths = np.eye(net.actions)[table[rules]]
    else:
        worths = table.reshape(net.actions, -1).T[rules] / 2**22
    names = _term_names(net, which, knots_of(net).tobytes())
    reasons = _reasons(rules, strengths, worths, action, names)
    if net.selection == "rule" and not net.frozen:  # which chooses without working out the values
        return reasons
    return reasons._replace(values=_rounded(values_of(net) / 2**20))


def _read(gauges: Mapping[int, int]) -> Reported | None:
    shape = gauges.get(SHAPE_GAUGE - 1, 0)
    actions, inputs, terms, which = shape >> 10, shape >> 6 & 15, shape >> 3 & 7, shape & 7
    count = min(actions + inputs, SHAPE_GAUGE - 1)
    readings = tuple(gauges[i] for i in range(count) if i in gauges)
    if len(readings) < count or not any(readings):
        return None
    values = tuple(round(value_q8 / 256, 4) for value_q8 in readings[:actions])
    return Reported(values, readings[actions:] if count == actions + inputs else (), terms, which)


def explain_reported(gauges: Mapping[int, int]) -> Explanation:
    """From the gauges alone. The robot's table is not here, so its rules are the strongest, and
    have no conclusions. Nor are its tuned terms here, so it places its inputs among even ones."""
    if not (said := _read(gauges)):
        return Explanation()
    if not said.places_q11:
        return Explanation(said.values)
    return Explanation(said.values, *_strongest(said.places_q11, said.terms, said.input_set))


@lru_cache(maxsize=16)
def _strongest(
    places_q11: tuple[int, ...], terms: int, which: int
) -> tuple[tuple[str, ...], tuple[float, ...]]:
    rules, strengths = _firing(np.divide(places_q11, 2048), terms)
    names = soccer_terms(which, len(places_q11), terms)
    words = tuple(rule_in_words(rule, names) for rule in rules[:SHOWN].tolist())
    return words, _rounded(strengths[:SHOWN])


class Explainer:
    """For one robot behind a link, which may well hold the model `net`.

    While `net` gives the values that the robot reports, its rules explain what the robot does.
    """

    def __init__(self, net: FuzzyQ) -> None:
        self._net, self._network = net, as_network(net)
        self._agreed = self._compared = 0.0  # counts of reports, in which old ones fade
        self._network.activate(np.zeros(net.inputs))  # now, since compiling it would hold up play
        self._reasons = lru_cache(maxsize=1)(self._reasons_anew)

    def explain(self, gauges: Mapping[int, int], action: int | None) -> Explanation:
        net, said = self._net, _read(gauges)
        shape = said and (len(said.values), len(said.places_q11), said.terms)
        if not said or shape != (net.actions, net.inputs, net.terms) or net.terms == 1:
            return explain_reported(gauges)
        ours = self._reasons(said.places_q11, said.input_set, action)
        error = max(abs(own - its) for own, its in zip(ours.values, said.values, strict=True))
        agrees = error <= TOLERANCE * (max(said.values) - min(said.values))
        self._agreed, self._compared = FADING * self._agreed + agrees, FADING * self._compared + 1
        if self._agreed < AGREEING * self._compared:
            return explain_reported(gauges)
        return ours._replace(values=said.values)

    def _reasons_anew(
        self, places_q11: tuple[int, ...], which: int, action: int | None
    ) -> Explanation:
        net, network = self._net, self._network
        strengths = network.activate(np.divide(places_q11, 2048 * (net.terms - 1))).strengths
        rules, names = np.flatnonzero(strengths), _term_names(net, which, knots_of(net).tobytes())
        action = action if action in range(net.actions) else None
        return _reasons(rules, strengths[rules], network.q[rules], action, names)
