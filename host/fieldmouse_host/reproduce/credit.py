"""Fixed point against float in the classifier system.

Its arithmetic is in predictions and credit, and the float reference has only those. So both
learners get the same rules, with all that was known of them wiped, and learn what they are worth
from the same steps. Two learners that each went their own way would differ more by luck
than by anything else.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from fieldmouse import ONE
from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, motion, view
from fieldmouse.navigation.navigator import COLLISION_Q12
from fieldmouse.navigation.view import View
from fieldmouse_sim.learners.arrays import as_rules
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import generate
from fieldmouse_sim.navigation.training import Plan, untrained
from fieldmouse_sim.numerics.rng import EVALUATION, TRAINING, TUNING
from fieldmouse_sim.reference import lcs as reference

from .design import Experiment, Reading, Size, Variant

EXPLORING = 0.2
SIDEWAYS = 8  # an action that is seldom the best


class FloatRules:
    """The reference's accuracy credit, on a copy of a pool's rules, which never change.

    While it learns, the pool does too, and it takes the actions that the pool chooses.
    """

    def __init__(self, lcs: Classifiers) -> None:
        self.rules, self._settings, self._lcs = as_rules(lcs), lcs.settings(), lcs
        self._offers: dict[int, dict[int, list[reference.Rule]]] = {}  # by message, then action
        self._predictions: dict[int, dict[int, float]] = defaultdict(dict)  # the other way round
        self._acting: list[reference.Rule] = []

    def _predict(self, message: int) -> dict[int, float]:
        if message not in self._offers:
            self._offers[message], text = defaultdict(list), f"{message:0{self._lcs.bits}b}"
            for rule in sorted(self.rules.values(), key=lambda rule: rule.action):
                if rule.matches(text):
                    self._offers[message][rule.action].append(rule)
        for action, rules in self._offers[message].items():
            if message not in (known := self._predictions[action]):
                known[message] = reference.prediction(rules, self._settings["tolerance"])
        return {action: self._predictions[action][message] for action in self._offers[message]}

    def best(self, message: int) -> int:
        predictions = self._predict(message)
        return max(predictions, key=predictions.__getitem__)

    def _credit(self, reward: int, future: float) -> None:
        if self._acting:
            gamma, rate, tolerance = map(self._settings.__getitem__, ("gamma", "rate", "tolerance"))
            payoff = reference.target(reward / ONE, gamma, future)
            reference.reward_accuracy(self._acting, payoff, rate)
            reference.share_fitness(self._acting, rate, tolerance)
            self._predictions[self._acting[0].action].clear()

    def step(self, message: int, reward: int) -> int:
        self._credit(reward, max(self._predict(message).values()))
        action = self._lcs.step(message, reward)
        self._acting = self._offers[message][action]
        return action

    def end(self, reward: int) -> None:
        self._credit(reward, 0)
        self._lcs.end(reward)
        self.abandon()

    def abandon(self) -> None:
        self._lcs.abandon()
        self._acting = []


def wiped_rules(seed: int, episodes: int) -> Classifiers:
    """The conditions and actions that a robot makes from nothing, good and bad, set to stay.

    They are for the paper's message and actions.
    """
    plan = Plan(frame="goal", seeded=False, seed=seed)
    maker, lcs = untrained(plan), untrained(plan)
    for number in range(episodes):
        key = (TUNING, seed, number)
        Episode(generate(1, *key), [Navigator(maker)], *key).run()
    made = [(rule.condition, rule.action) for rule in as_rules(maker).values()]
    # With a rule that matches everything none is ever covered, and inaccurate ones do not merge.
    for condition, action in [("#" * lcs.bits, SIDEWAYS), *made][: lcs.capacity]:
        lcs.add(condition, action, worth=0, error=ONE // 4)
    lcs.configure(novelty=0, repair=0)
    lcs.schedule(EXPLORING, EXPLORING)
    return lcs


def run_episode(lcs: Classifiers, agents: Sequence[Any], learning: bool, *key: int) -> Episode:
    """A finished episode in which `agents` choose for navigators of this shape, as `navigate`
    would have `lcs` do."""
    episode = Episode(generate(len(agents), *key), None, *key)
    for seen in episode.views:
        seen[:] = Navigator(lcs).view
    going = True
    while going:
        episode.sense()
        for seen, agent in zip(episode.views, agents, strict=True):
            message, reward = view.perceive(seen), int(seen[View.reward_q12])
            if seen[View.status] != view.UNDER_WAY:
                if seen[View.status] == view.COLLIDED:
                    agent.end(COLLISION_Q12)
                agent.abandon()
            elif seen[View.turning]:
                motion.act(seen, int(seen[View.action]))
            else:
                motion.act(seen, agent.step(message, reward) if learning else agent.best(message))
        going = episode.finish_step()
    return episode


def _variant(title: str, about: str, floats: bool = False, learns: bool = True) -> Variant:
    def run(seed: int, size: Size) -> Iterator[Reading]:
        lcs = wiped_rules(seed, size.episodes)
        agent = FloatRules(lcs) if floats else lcs
        for number in range(size.episodes // 2 if learns else 0):
            run_episode(lcs, [agent], True, TRAINING, seed, number)
        rooms = (
            run_episode(lcs, [agent] * 3, False, EVALUATION, seed, n) for n in range(size.rooms)
        )
        statuses = [trip.status for episode in rooms for trip in episode.trips()]
        for name in ("arrived", "collided"):
            yield Reading(name, fmean(status == name for status in statuses))

    return Variant(title, run, about=about)


CREDIT = Experiment(
    {
        "firmware": _variant("The firmware's credit", "The classifier system, in fixed point."),
        "float": _variant(
            "Float instead of fixed point", "The same updates in floating point.", floats=True
        ),
        "no_credit": _variant(
            "The same rules, never credited", "Their worths stay at zero.", learns=False
        ),
    },
    baseline="firmware",
)
