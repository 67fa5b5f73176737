"""Stage 1, on the host: cooperative LS-SVM Q-learning (the paper's section 2.2)."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fieldmouse import ONE
from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, motion, view
from fieldmouse.navigation.navigator import COLLISION_Q12
from fieldmouse.navigation.view import View

from ..numerics.rng import SEEDING
from .body import USUAL, Body
from .episode import Episode
from .lssvm import Fit, WindowedLSSVM
from .maps import generate
from .onboard import firmware_options

WINDOW = 600
CLASSIFIER_WINDOW = 150
AVERAGED = 3
C = 3.0
MOVED_M = 0.08  # theta, in equation 3
OPEN_GROUND = 0.1  # the share of steps with nothing near that are worth a sample
FIRST_EXPLORING = 0.5  # while the classifier leads
AGREEMENTS, OF_LAST = 25, 50
HOTTEST, COOLEST, COOLING = 0.5, 0.08, 0.999  # equation 6


def boltzmann(values: np.ndarray, temperature: float) -> np.ndarray:
    weights = np.exp((values - values.max()) / temperature)  # (5)
    return weights / weights.sum()


class Features:
    """A message and an action as a point for the kernel: the sectors as seen along the action's
    course, the goal's direction from that course, and the speed."""

    def __init__(self, actions: int) -> None:
        courses = np.array([motion.course_of(action, actions) for action in range(actions)])
        speeds = np.array([motion.speed_of(action, actions) for action in range(actions)])
        self._courses = courses * 2 * np.pi / 4096
        self._own = 0.3 * speeds[:, None] / motion.FAST_MM_S
        if actions == 8:  # these courses differ too little to tell apart by their sectors
            self._own = np.column_stack([self._own, 2 * self._courses])
        sectors = np.arange(view.SONARS)
        # For each action, how much each sector overlaps each of those counted from its course.
        offsets = sectors[:, None] - sectors - courses[:, None, None] / 256
        overlaps = np.maximum(0, 1 - abs((offsets + 8) % 16 - 8))
        self._turned = overlaps * (0.2 + 0.15 * np.cos(sectors * np.pi / 8))
        self.size = self.of(0).shape[1]

    def of(self, message: int) -> np.ndarray:
        """A row for each action."""
        blocked = (message >> np.arange(view.SONARS)) & 1
        astray = (message >> view.SONARS) * np.pi / 8 - self._courses
        goal = 0.5 * np.column_stack([np.cos(astray), np.sin(astray)])
        return np.hstack([blocked @ self._turned, goal, self._own])


class Seeder:
    """A regressor learns Q, and a classifier the actions that made progress. The classifier leads
    until the two mostly agree; from then on actions are drawn by Q, ever more greedily."""

    def __init__(self, lcs: Classifiers, seed: int, body: Body = USUAL) -> None:
        self._lcs, self._seed, self._body = lcs, seed, body
        self._gamma = lcs.settings()["gamma"]
        self._random = np.random.default_rng((SEEDING, seed))
        self._features = Features(lcs.actions)
        self.regressor = WindowedLSSVM(self._features.size, 1, WINDOW, C)
        self.classifier = WindowedLSSVM(lcs.bits, lcs.actions, CLASSIFIER_WINDOW, C)
        self._agreed: deque[bool] = deque(maxlen=OF_LAST)
        self.handed_over_at: int | None = None
        self.temperature = HOTTEST
        self.steps = 0
        self._fits: deque[Fit] = deque(maxlen=AVERAGED)
        self.visits: Counter[int] = Counter()

    def values(self, message: int) -> np.ndarray:
        return self.regressor.fit()(self._features.of(message))[:, 0]

    def settled_values(self) -> Callable[[int], np.ndarray]:
        """As `values` is now, but the mean over the last few windows: any one has its accidents."""
        fits = list(self._fits)
        return lambda message: np.mean([fit(self._features.of(message)) for fit in fits], 0)[:, 0]

    def _bits(self, message: int) -> np.ndarray:
        return 0.5 * ((message >> np.arange(self._lcs.bits)) & 1)

    def choose(self, message: int, values: np.ndarray) -> int:
        self.steps += 1
        self.visits[message] += 1
        if self.handed_over_at is not None:
            self.temperature = COOLEST + COOLING * (self.temperature - COOLEST)
            return self._random.choice(len(values), p=boltzmann(values, self.temperature))
        proposed = int(self.classifier.fit()(self._bits(message)[None]).argmax())
        self._agreed.append(
            self.regressor.added > OF_LAST and values[proposed] > values.max() - 0.05
        )
        if sum(self._agreed) >= AGREEMENTS:
            self.handed_over_at = self.steps
        exploring = self._random.random() < FIRST_EXPLORING
        return int(self._random.integers(len(values))) if exploring else proposed

    def learn(self, before: np.ndarray, after: np.ndarray, target: float) -> None:
        """`before` and `after` are the robot's views on either side of a step."""
        message, action = int(before[View.message]), before[View.action]
        state = slice(View.ranges_mm, View.ranges_mm + view.SONARS)
        moved = np.linalg.norm(after[state] - before[state]) / 1000 > MOVED_M  # (3)
        telling = message & 0xFFFF or self._random.random() < OPEN_GROUND
        if (moved and telling) or after[View.status] == view.COLLIDED:
            self.regressor.add(self._features.of(message)[action], target)
        if self.handed_over_at is None and after[View.goal_mm] < before[View.goal_mm]:  # (4)
            classes = np.where(np.arange(self._lcs.actions) == action, 1.0, -1.0)
            self.classifier.add(self._bits(message), classes)

    def run(self, episodes: int, robots: int) -> Iterator[Episode]:
        for number in range(episodes):
            key = (SEEDING, self._seed, number)
            episode = Episode(generate(robots, *key), None, *key, body=self._body)
            for seen in episode.views:
                seen[:] = Navigator(self._lcs, learning=True, **firmware_options(self._body)).view
            last: list[np.ndarray | None] = [None] * robots
            going = True
            while going:
                episode.sense()
                last = [self._step(*pair) for pair in zip(episode.views, last, strict=True)]
                going = episode.finish_step()
            self._fits.append(self.regressor.fit())
            yield episode

    def _step(self, seen: Any, before: np.ndarray | None) -> np.ndarray | None:
        message = view.perceive(seen)
        if seen[View.status] != view.UNDER_WAY:
            if before is not None and seen[View.status] == view.COLLIDED:
                self.learn(before, seen, COLLISION_Q12 / ONE)
            return None
        if seen[View.turning]:
            motion.act(seen, seen[View.action])
            return before
        values = self.values(message)
        if before is not None:
            self.learn(
                before, seen, seen[View.reward_q12] / ONE + self._gamma * values.max()
            )  # (1)
        motion.act(seen, self.choose(message, values))
        return seen.copy()
