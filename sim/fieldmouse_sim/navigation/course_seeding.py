"""Stage 1 for a navigator that counts from its course: an LS-SVM learns what each action earns.

Robots practise with the rules so far, and often act at random. The LS-SVM is fitted to all their
steps, and a regression tree for each action turns it into the next rules.
"""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from fieldmouse import ONE
from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator, course
from fieldmouse.navigation.view import UNDER_WAY, View

from ..learners.arrays import ternary
from ..learners.copies import independent_copies
from ..numerics.rng import SEEDING
from .body import Body
from .episode import Episode
from .lssvm import WindowedLSSVM
from .maps import Map

EXPLORING = 0.2
MOST_STEPS = 600  # of an episode
C = 1000.0  # high, since each sample is the mean of many steps
SLACK = 0.02  # by which a rule's worth may differ from the LS-SVM's value
HOPELESS = -1.0  # below which one value is as bad as another
ERROR_Q12 = ONE // 64
_DETOURS = range(1 - course.LEAST_TURN)


def features(messages: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """A row for each message and action: what that message says of that action's course."""
    back, turns = actions == course.TURN_BACK, actions + course.LEAST_TURN
    detours = sum(messages >> course.DETOUR + k & 1 for k in _DETOURS[:-1])
    tight_bits = course.TIGHT + course.TIGHT_TURN + turns
    steering = (
        turns / 2,
        messages >> course.BLOCKED + actions & 1,
        np.where(abs(turns) > course.TIGHT_TURN, 1, messages >> tight_bits & 1),
        messages >> course.GAINING & 1,
        np.maximum(-(detours + turns), 0),  # how far it would cross to the other side
    )
    astray = messages >> course.ASTRAY & 1
    return np.column_stack([*(~back * column for column in steering), back * (3 + 2 * astray)])


def _situations(action: int) -> np.ndarray:
    """A message for each combination of the bits that can bear on the action."""
    turn = action + course.LEAST_TURN
    places = [course.BLOCKED + action, course.GAINING]
    places += [course.TIGHT + course.TIGHT_TURN + turn] * (abs(turn) <= course.TIGHT_TURN)
    if action == course.TURN_BACK:
        places = [course.ASTRAY]
    detours = [(1 << k) - 1 << course.DETOUR for k in _DETOURS]
    return np.array([*map(sum, product(detours, *((0, 1 << place) for place in places)))])


def _leaves(
    messages: np.ndarray, values: np.ndarray, care: int = 0
) -> Iterator[tuple[int, int, float]]:
    """Of a regression tree: the bits that each cares for, one of its messages, and its value."""
    telling = np.maximum(values, HOPELESS)
    if np.ptp(telling) <= 2 * SLACK:
        yield care, int(messages[0]), float(values.mean())
        return

    def halves(bit: int) -> tuple[np.ndarray, np.ndarray]:
        return messages & bit == 0, messages & bit != 0

    bits = (1 << k for k in range(course.BITS) if np.ptp(messages >> k & 1))
    best = min(bits, key=lambda bit: sum(telling[half].var() * half.sum() for half in halves(bit)))
    for half in halves(best):
        yield from _leaves(messages[half], values[half], care | best)


class CourseSeeder:
    def __init__(self, untrained: Classifiers, seed: int, body: Body) -> None:
        self._untrained, self._seed, self._body = untrained, seed, body
        self._steps = np.zeros((0, 3), int)  # each one's message, action and reward
        self.rules = copy.deepcopy(untrained)
        self.episodes = 0

    @property
    def visits(self) -> Counter[int]:
        return Counter(self._steps[:, 0].tolist())

    def values(self, message: int) -> np.ndarray:
        actions = np.arange(course.ACTIONS)
        return self._fit(features(np.full_like(actions, message), actions))[:, 0]

    def practise(self, rooms: Iterable[Map]) -> None:
        """Cross the rooms, and make new `rules` from every step so far."""
        self._steps = np.concatenate([self._steps, *map(self._cross, rooms)])
        messages, actions, rewards_q12 = self._steps.T
        points, which = np.unique(features(messages, actions), axis=0, return_inverse=True)
        means = np.bincount(which, rewards_q12 / ONE) / np.bincount(which)
        machine = WindowedLSSVM(points.shape[1], 1, max(len(points), 2), C)
        for point, mean in zip(points, means, strict=True):
            machine.add(point, mean)
        self._fit, self.rules = machine.fit(), copy.deepcopy(self._untrained)
        for action in range(course.ACTIONS):
            messages = _situations(action)
            values = self._fit(features(messages, np.full_like(messages, action)))[:, 0]
            for care, message, value in _leaves(messages, values):
                condition = ternary(care, message, course.BITS)
                self.rules.add(condition, action, round(ONE * value), ERROR_Q12)

    def _cross(self, room: Map) -> np.ndarray:
        self.episodes += 1
        pools = independent_copies(self.rules, len(room.starts), self._seed + self.episodes)
        for lcs in pools:
            lcs.configure(novelty=1)
            lcs.schedule(EXPLORING, EXPLORING)
        team = [Navigator(lcs) for lcs in pools]
        episode = Episode(room, team, SEEDING, self._seed, self.episodes, body=self._body)
        views, going = [], True
        while going and len(views) < MOST_STEPS:
            going = episode.run(1)
            views.append(np.array(episode.views))
        before, after = np.array(views[:-1]), np.array(views[1:])
        steps = before[..., View.message], before[..., View.action], after[..., View.reward_q12]
        return np.stack(steps, axis=-1)[before[..., View.status] == UNDER_WAY]
