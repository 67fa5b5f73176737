"""The paper's training: a team's robots share one model, and teach it with the firmware's own
Q-learning. coach.py makes a stronger team."""

import copy
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import INPUT_SETS, REWARDS, SKILLS
from fieldmouse.soccer.player import DEFAULT_PERIOD_FRAMES, read_label

from ...learners.arrays import table_of
from ...numerics.rng import TRAINING, VALIDATION
from ...storage.checkpoints import load_model
from ..evaluation import play_matches, sharing_team
from ..match import Match, Result, match_seed
from ..models import input_count, label
from ..world.body import Bodies, Body
from ..world.conditions import Conditions, chosen_bodies
from ..world.leagues import LEAGUES

TERMS = 3
# From the first match to the last. Plenty of exploring keeps every action's values up to date:
# they differ by little, and a stale one wins by mistake.
RATES = (0.3, 0.01)
EXPLORING = (0.5, 0.2)
LATE_RATE = 0.04  # after the plan's matches, while versions are tried or averaged
MATCHES_APART, TRIAL_MATCHES = 8, 16
# What a trained model goes on to learn with in real matches.
MATCH_RATE = 0.01
MATCH_EXPLORING = 0.03


@dataclass(frozen=True)
class Plan:
    """By default, the paper's inputs, reward and rules."""

    league: str = "mirosot"
    against: tuple[str, ...] = ("fixed",)  # in turn
    reward: str = REWARDS[0]
    inputs: str = INPUT_SETS[0]
    selection: str = "value"
    tune_rate: float = 0.0002
    period_frames: int = DEFAULT_PERIOD_FRAMES
    matches: int = 300
    seed: int = 0
    robot: Body | None = None  # by default, the usual one
    their_robot: Body | None = None  # by default, as ours

    @property
    def bodies(self) -> Bodies:
        return chosen_bodies(self.robot, self.their_robot)

    @property
    def candidates(self) -> int:
        return min(1 + self.matches // 40, 12)


@dataclass(frozen=True)
class AveragedPlan(Plan):
    """For a stronger team, which `averaged` finishes."""

    against: tuple[str, ...] = ("expert",)
    reward: str = "progress"
    inputs: str = "tactical"
    tune_rate: float = 0.0
    matches: int = 200


def _label(net: FuzzyQ, plan: Plan, played: int) -> None:
    net.label = label(**asdict(plan), played=played)


def untrained(plan: Plan, skills: int = len(SKILLS)) -> FuzzyQ:
    net = FuzzyQ(
        input_count(plan.inputs),
        TERMS,
        skills,
        shaping=False,
        gamma=0.8,
        trace_decay=1,
        tune_rate=plan.tune_rate,
        selection=plan.selection,
        seed=plan.seed,
    )
    _label(net, plan, 0)
    return net


def played(net: FuzzyQ) -> int:
    return read_label(net).get("played", 0)


def resumed(plan: Plan, checkpoint: Path) -> FuzzyQ:
    """The model that was saved some way through this plan, or else a new one."""
    new = untrained(plan)

    def is_this_run(net: FuzzyQ) -> bool:
        same_shape = (net.inputs, net.terms, net.actions) == (new.inputs, new.terms, new.actions)
        return same_shape and read_label(net) | {"played": 0} == read_label(new)

    return load_model(checkpoint, is_this_run) or new


def annealed(plan: Plan, number: int) -> list[float]:
    """The learning rate and the chance of exploring in that match."""
    return [first * (last / first) ** (number / plan.matches) for first, last in (RATES, EXPLORING)]


def _train_match(net: FuzzyQ, plan: Plan, number: int, rate: float, exploring: float) -> Result:
    league = LEAGUES[plan.league]
    net.configure(rate=rate)
    net.schedule(exploring, exploring)
    teams = sharing_team(net, league, learning=True), plan.against[number % len(plan.against)]
    table = Conditions(bodies=plan.bodies)
    match = Match(league, teams, match_seed(plan.seed, number), stream=TRAINING, conditions=table)
    match.add_reward(plan.reward, plan.period_frames)
    match.run()
    net.configure(rate=MATCH_RATE)
    net.schedule(MATCH_EXPLORING, MATCH_EXPLORING)
    return match.result()


def train(net: FuzzyQ, plan: Plan) -> Iterator[Result]:
    """Play the plan's remaining matches, yielding after each.

    A model that is saved between two of them goes on to the same bits as one that never stopped.
    """
    for number in range(played(net), plan.matches):
        result = _train_match(net, plan, number, *annealed(plan, number))
        _label(net, plan, number + 1)
        yield result


def averaged(net: FuzzyQ, plan: Plan) -> Iterator[None]:
    """Train for as many matches again, yielding after each. The model is left with the mean of its
    values over those, in which most of the luck cancels out."""
    total = np.zeros(len(table_of(net)), np.int64)
    for number in range(plan.matches, 2 * plan.matches):
        _train_match(net, plan, number, LATE_RATE, EXPLORING[1])
        total += table_of(net)
        yield
    if plan.matches:
        table_of(net)[:] = total // plan.matches


def candidates(net: FuzzyQ, plan: Plan) -> Iterator[tuple[int, FuzzyQ]]:
    """Versions of a trained model, a few more matches apart, with their goal difference in trials.

    Near-equal values make a team that never explores a matter of luck: one wrong choice at a
    kick-off is made at every kick-off. So the model to keep is the best of these.
    """
    net = copy.deepcopy(net)
    numbers = itertools.count(plan.matches)
    for candidate in range(plan.candidates):
        for number in itertools.islice(numbers, MATCHES_APART if candidate else 0):
            _train_match(net, plan, number, LATE_RATE, EXPLORING[1])
        trials = (
            result
            for opponent in plan.against
            for result in play_matches(
                net,
                opponent,
                LEAGUES[plan.league],
                TRIAL_MATCHES,
                plan.seed,
                VALIDATION,
                plan.bodies,
            )
        )
        yield sum(result.goal_difference for result in trials), copy.deepcopy(net)


def best_of(scored: Iterable[tuple[int, FuzzyQ]]) -> FuzzyQ:
    return max(scored, key=lambda pair: pair[0])[1]
