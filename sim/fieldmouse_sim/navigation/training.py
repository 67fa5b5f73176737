"""Training navigators: seeding on the host, then learning on the robots, who share their rules."""

import copy
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, course, message_bits

from ..learners.arrays import as_rules
from ..learners.copies import independent_copies
from ..numerics.confidence import mean_interval
from ..numerics.rng import SEEDING, TRAINING, VALIDATION
from .body import USUAL, Body
from .buildings import KINDS, room_for
from .course_seeding import CourseSeeder
from .distillation import agreement, distil
from .episode import Episode, Trip
from .evaluation import start_episode
from .maps import Map
from .seeding import Seeder

COURSE = "course"  # the usual frame. The others are the paper's
SEEDING_EPISODES = 30
SEEDINGS_TRIED = range(8, SEEDING_EPISODES)  # after which episodes the paper's rules are made
PRACTICE_ROUND = 10  # after each so many episodes, the usual frame's are
PRACTISING_ROBOTS = 8
TRIAL_MAPS = 200
LOOK_EVERY = 40  # after each so many maps, rules that are plainly worse are tried no further
CLEARLY_BETTER = 0.025  # in score: about twice what luck makes of the same rules
STAGES = 10
SLACKS = (0.04, 0.1, 0.2)
EXPLORING, EXPLORING_IN_USE = 0.03, 0.01
# Ahead, and 45 degrees to each side. Rules for the usual robot were tried with as few as these.
FEWEST_SONARS = [0, 2, 14]

# The usual frame's reward says at once what a course is worth, so nothing later counts.
LEARNER: dict[str, Any] = {"gamma": 0, "rate": 0.1, "wildcards": 0.8}
PAPERS_LEARNER: dict[str, Any] = {"gamma": 0.5, "tolerance": 0.1, "adaptive": False}
# The paper's rules that are good already are only kept up to date. From nothing, they start
# general, every action is tried now and then, and those that lead into trouble are narrowed.
PAPERS_SEEDED = {"rate": 0.002, "novelty": 0, "repair": 0, "wildcards": 0.3}
PAPERS_UNSEEDED = {"rate": 0.02, "novelty": 0.02, "repair": 1, "wildcards": 0.8}
DISCOVER_EVERY = 10


@dataclass(frozen=True)
class Plan:
    """Whatever is None is the frame's usual."""

    credit: str = "accuracy"
    crossover: str | None = None
    discover_every: int | None = None
    frame: str = COURSE
    actions: int | None = None
    seeded: bool = True
    share: bool = True
    robots: int = 3
    episodes: int = 100
    seed: int = 0


@dataclass(frozen=True)
class Stage:
    """A trial of some rules, without exploring, and means over the learning that led to them."""

    phase: str  # "seeding" or "learning"
    episodes: int  # of that phase, so far
    trips: int  # in the trial
    arrived: float
    collided: float
    reward: float | None = None  # for a step
    reward_interval: list[float] | None = None  # 95%, over the episodes
    fitness: float | None = None  # the paper's (11): the discounted return times the rules' worth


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
    saved: int = 0  # the stage that `best` is from
    trial_episodes: int = 0
    seeding: dict[str, Any] | None = None

    def _room(self, stream: int, number: int, robots: int) -> Map:
        """Every kind in turn, unless the user gave a map, or the frame has no memory."""
        where = self.room_map
        if not where and self.plan.frame == COURSE:
            where = list(KINDS)[number % len(KINDS)]
        return room_for(where, robots, stream, self.plan.seed, number, radius_m=self.body.radius_m)

    @cached_property
    def _trial_rooms(self) -> list[Map]:
        return [self._room(VALIDATION, number, self.plan.robots) for number in range(TRIAL_MAPS)]

    def _try(self, lcs: Classifiers, phase: str, episodes: int, **means: Any) -> Stage:
        """Add a stage for these rules, and keep a copy of them if they are the best yet."""
        trips = []
        for number, room in enumerate(self._trial_rooms, 1):
            episode = start_episode(lcs, room, VALIDATION, self.plan.seed, number, body=self.body)
            episode.run()
            trips += episode.trips()
            self.trial_episodes += 1
            if number % LOOK_EVERY == 0 and _score(trips)[0] < self.best_score - 0.03:
                break
        score, arrived, collided = _score(trips)
        if score > self.best_score + CLEARLY_BETTER * (phase == "learning"):
            self.best, self.best_score, self.saved = copy.deepcopy(lcs), score, len(self.stages)
        self.stages.append(Stage(phase, episodes, len(trips), arrived, collided, **means))
        return self.stages[-1]

    def seed(self) -> Iterator[None]:
        """The LS-SVM stage, yielding after each episode. Rules are made at several points, and the
        best in trials is kept."""
        return self._seed_course() if self.plan.frame == COURSE else self._seed_as_the_paper()

    def _seed_course(self) -> Iterator[None]:
        seeder = CourseSeeder(untrained(self.plan), self.plan.seed, self.body)
        robots = self.plan.robots if self.room_map else PRACTISING_ROBOTS
        for first in range(0, SEEDING_EPISODES, PRACTICE_ROUND):
            numbers = range(first, min(first + PRACTICE_ROUND, SEEDING_EPISODES))
            seeder.practise(self._room(SEEDING, number, robots) for number in numbers)
            self._try(seeder.rules, "seeding", numbers.stop)
            yield from (None for _ in numbers)
        self._note_seeding(seeder.values, seeder.visits, steps=seeder.visits.total())

    def _seed_as_the_paper(self) -> Iterator[None]:
        seeder = Seeder(untrained(self.plan), self.plan.seed, self.body)
        sources = []
        for number, _ in enumerate(seeder.run(SEEDING_EPISODES, 3), 1):
            if number in SEEDINGS_TRIED:
                lcs = untrained(self.plan)
                values, known = seeder.settled_values(), Counter(seeder.visits)
                sources.append((values, known))
                distil(lcs, values, known, SLACKS[number % len(SLACKS)], self.plan.seed)
                self._try(lcs, "seeding", number)
            yield
        values, known = sources[self.saved]
        later = seeder.visits - known  # only the steps after those rules
        self._note_seeding(values, later, steps=seeder.steps, handed_over_at=seeder.handed_over_at)

    def _note_seeding(
        self, values: Callable[[int], np.ndarray], visits: Counter[int], **facts: Any
    ) -> None:
        assert self.best
        spent = {"episodes": SEEDING_EPISODES, "trial_episodes": self.trial_episodes}
        self.seeding = spent | facts | asdict(agreement(self.best, values, visits))

    def learn(self) -> Iterator[Stage]:
        """The remaining on-robot episodes, yielding after each stage."""
        plan = self.plan
        if not self.pools:
            self.pools = independent_copies(self.best or untrained(plan), plan.robots, plan.seed)
        done = max((one.episodes for one in self.stages if one.phase == "learning"), default=-1)
        ends = sorted({-(-plan.episodes * stage // STAGES) for stage in range(STAGES + 1)})
        for end in (end for end in ends if end > done):
            means = self._means([self._practise(number) for number in range(max(done, 0), end)])
            done = end
            yield self._try(self.pools[0], "learning", end, **means)

    def _practise(self, number: int) -> float:
        """An episode of learning on the robots. Returns the mean reward for a step."""
        plan, team = self.plan, [Navigator(lcs, i) for i, lcs in enumerate(self.pools)]
        room = self._room(TRAINING, number, plan.robots)
        episode = Episode(room, team, TRAINING, plan.seed, number, share=plan.share, body=self.body)
        episode.run()
        return float(episode.robots["earned"].sum() / episode.robots["steps"].sum())

    def _means(self, rewards: list[float]) -> dict[str, Any]:
        if not rewards:
            return {}
        lcs, (reward, *interval) = self.pools[0], mean_interval(rewards)
        worth = fmean([rule.worth for rule in as_rules(lcs).values()] or [0])
        fitness = abs(reward) / (1 - lcs.settings()["gamma"]) * worth
        return {"reward": reward, "reward_interval": interval, "fitness": fitness}

    def model(self) -> Classifiers:
        """The best rules, set to go on learning gently."""
        assert self.best
        lcs, sonars = copy.deepcopy(self.best), self.body.sectors
        if self.plan.frame != COURSE:
            lcs.configure(**PAPERS_SEEDED)
        elif self.body == USUAL:
            sonars = FEWEST_SONARS
        lcs.schedule(EXPLORING_IN_USE, EXPLORING_IN_USE)
        lcs.label = json.dumps(
            {"task": "navigation", "sonars": sonars, **asdict(self.plan)}
        ).encode()
        return lcs


def untrained(plan: Plan) -> Classifiers:
    usual = plan.frame == COURSE
    discover_every = DISCOVER_EVERY * usual if plan.discover_every is None else plan.discover_every
    lcs = Classifiers(
        message_bits(plan.frame),
        plan.actions or (course.ACTIONS if usual else 64),
        credit=plan.credit,
        crossover=plan.crossover,
        discover_every=discover_every,
        seed=plan.seed,
        **LEARNER if usual else PAPERS_LEARNER,
    )
    if not usual:
        lcs.configure(**PAPERS_SEEDED if plan.seeded else PAPERS_UNSEEDED)
    lcs.schedule(EXPLORING if plan.seeded else 0.2, EXPLORING, 20_000)
    return lcs
