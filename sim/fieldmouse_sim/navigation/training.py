"""Training navigators: seeding on the host, then learning on the robots, who share their rules."""

import copy
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, message_bits

from ..learners.arrays import as_rules
from ..learners.copies import independent_copies
from ..numerics.rng import TRAINING, VALIDATION
from .body import USUAL, Body
from .buildings import room_for
from .distillation import agreement, distil
from .episode import Episode, Trip
from .evaluation import run_episodes
from .maps import Map
from .seeding import Seeder

SEEDING_EPISODES = 30
SEEDINGS_TRIED = range(8, SEEDING_EPISODES)  # after which episodes rules are made
TRIAL_MAPS = 200
LOOK_EVERY = 40  # after each so many maps, rules that are plainly worse are tried no further
STAGES = 10
SLACKS = (0.04, 0.1, 0.2)
GAMMA = 0.5
EXPLORING = 0.03
# Rules that are good already are only kept up to date. From nothing, they start general, every
# action is tried now and then, and those that lead into trouble are narrowed.
SEEDED = {"rate": 0.002, "novelty": 0, "repair": 0, "wildcards": 0.3}
UNSEEDED = {"rate": 0.02, "novelty": 0.02, "repair": 1, "wildcards": 0.8}


@dataclass(frozen=True)
class Plan:
    credit: str = "accuracy"
    crossover: str | None = None
    discover_every: int = 0  # bred rules are too general here more often than not
    frame: str = "goal"
    actions: int = 64
    seeded: bool = True
    share: bool = True
    robots: int = 3
    episodes: int = 100
    seed: int = 0


@dataclass(frozen=True)
class Stage:
    """After so many on-robot episodes: trials without exploring, and means over the stage."""

    episodes: int
    arrived: float
    collided: float
    reward: float | None  # for a step
    fitness: float  # the paper's (11): the discounted return times the rules' mean worth


def _score(trips: list[Trip]) -> tuple[float, float, float]:
    """A score, and the shares that arrived and collided."""
    arrived, collided = (
        fmean(trip.status == status for trip in trips) for status in ("arrived", "collided")
    )
    return arrived - 2 * collided - fmean(trip.seconds for trip in trips) / 200, arrived, collided


@dataclass
class Training:
    """All that is needed to go on, and the best rules so far."""

    plan: Plan
    room_map: Map | None = None
    body: Body = USUAL
    pools: list[Classifiers] = field(default_factory=list)
    best: Classifiers | None = None
    best_score: float = -float("inf")
    stages: list[Stage] = field(default_factory=list)
    trial_episodes: int = 0
    seeding: dict[str, Any] | None = None

    def _validate(self, lcs: Classifiers) -> tuple[float, float]:
        """Keep a copy if it is the best yet. Returns the shares that arrived and collided."""
        plan = self.plan
        episodes = run_episodes(
            lcs, TRIAL_MAPS, plan.robots, plan.seed, VALIDATION, self.room_map, self.body
        )
        trips = []
        for number, episode in enumerate(episodes, 1):
            trips += episode.trips()
            self.trial_episodes += 1
            if number % LOOK_EVERY == 0 and _score(trips)[0] < self.best_score - 0.03:
                break
        score, arrived, collided = _score(trips)
        if score > self.best_score:
            self.best, self.best_score = copy.deepcopy(lcs), score
        return arrived, collided

    def seed(self) -> Iterator[None]:
        """The LS-SVM stage, yielding after each episode. Its window drifts, so rules are made at
        several points, and the best in trials is kept."""
        seeder = Seeder(untrained(self.plan), self.plan.seed, self.body)
        report: dict[str, Any] = {}
        for number, _ in enumerate(seeder.run(SEEDING_EPISODES, 3), 1):
            if number in SEEDINGS_TRIED:
                lcs, before = untrained(self.plan), self.best
                values, known = seeder.settled_values(), Counter(seeder.visits)
                distil(lcs, values, known, SLACKS[number % len(SLACKS)], self.plan.seed)
                self._validate(lcs)
                if self.best is not before:
                    report = {"lcs": lcs, "values": values, "visits": known}
            yield
        report["visits"] = seeder.visits - report["visits"]  # only the steps after those rules
        self.seeding = {
            "episodes": SEEDING_EPISODES,
            "trial_episodes": self.trial_episodes,
            "steps": seeder.steps,
            "handed_over_at": seeder.handed_over_at,
            **asdict(agreement(**report)),
        }

    def learn(self) -> Iterator[Stage]:
        """The remaining on-robot episodes, yielding after each stage."""
        plan = self.plan
        if not self.pools:
            self.pools = independent_copies(self.best or untrained(plan), plan.robots, plan.seed)
        done = self.stages[-1].episodes if self.stages else -1
        ends = sorted({-(-plan.episodes * stage // STAGES) for stage in range(STAGES + 1)})
        for end in (end for end in ends if end > done):
            earned = steps = 0
            for number in range(max(done, 0), end):
                key = (TRAINING, plan.seed, number)
                controllers = [Navigator(lcs, i) for i, lcs in enumerate(self.pools)]
                room_map = room_for(self.room_map, plan.robots, *key, radius_m=self.body.radius_m)
                episode = Episode(room_map, controllers, *key, share=plan.share, body=self.body)
                episode.run()
                earned += episode.robots["earned"].sum()
                steps += episode.robots["steps"].sum()
            done, reward = end, float(earned / steps) if steps else None
            worth = fmean([rule.worth for rule in as_rules(self.pools[0]).values()] or [0])
            fitness = abs(reward or 0) / (1 - GAMMA) * worth
            self.stages.append(Stage(end, *self._validate(self.pools[0]), reward, fitness))
            yield self.stages[-1]

    def model(self) -> Classifiers:
        """The best rules, set to go on learning gently."""
        assert self.best
        lcs = copy.deepcopy(self.best)
        lcs.configure(**SEEDED)
        lcs.schedule(EXPLORING, EXPLORING)
        label = {"task": "navigation", "sonars": self.body.sectors, **asdict(self.plan)}
        lcs.label = json.dumps(label).encode()
        return lcs


def untrained(plan: Plan) -> Classifiers:
    lcs = Classifiers(
        message_bits(plan.frame),
        plan.actions,
        credit=plan.credit,
        adaptive=False,
        crossover=plan.crossover,
        discover_every=plan.discover_every,
        gamma=GAMMA,
        tolerance=0.1,
        seed=plan.seed,
    )
    lcs.configure(**SEEDED if plan.seeded else UNSEEDED)
    lcs.schedule(EXPLORING if plan.seeded else 0.2, EXPLORING, 20_000)
    return lcs
