"""One robot's way along its waypoints: what to tell it, and how far it has got."""

import math
from itertools import pairwise

import numpy as np

from fieldmouse.navigation.floor.guidance import ARRIVED_MM
from fieldmouse.navigation.floor.messages import GOAL_MARK, Goal

from ..logs.trip import Progress, Route
from .localising import Localiser

ARRIVED_M = ARRIVED_MM / 1000 + 0.02  # so that a robot which has stopped itself has arrived
PASSED_M = 0.25  # for a waypoint that is not the last
BESIDE_M = 0.8  # between the middles of robots that gather at one place
PATIENCE_S = 120  # in which it must come nearer than it has been, by
NEARER_M = 0.1
GOING = ("waiting", "not seen", "under way")


class Journey:
    def __init__(self, route: Route, localiser: Localiser, top_mm_s: int) -> None:
        self.number, self.waypoints, self.localiser = route.number, route.waypoints, localiser
        self.progress: Progress = "waiting"
        self.reached = 0
        self._top_mm_s = top_mm_s
        self._nearest_m, self._fruitless_s = math.inf, 0.0

    @property
    def going(self) -> bool:
        return self.progress in GOING

    @property
    def left_m(self) -> float | None:
        if not (place := self.localiser.place):
            return None
        legs = pairwise([place[:2], *self.waypoints[self.reached :]])
        return sum(math.dist(*leg) for leg in legs)

    def goal(self) -> np.ndarray:
        words = np.zeros(Goal.WORDS, np.int32)
        goal, fix = Goal(words), self.localiser.fix
        goal.mark, goal.number = GOAL_MARK, self.number
        goal.last_fix, goal.fix, goal.shift_x_mm, goal.shift_y_mm, goal.turn = fix
        if self.progress == "under way":
            goal.top_mm_s = self._top_mm_s
            goal.x_mm, goal.y_mm = (round(1000 * one) for one in self.waypoints[self.reached])
        return words

    def end(self, progress: Progress) -> None:
        if self.going:
            self.progress = progress

    def review(self, elapsed_s: float, others: list["Journey"], has_vision: bool) -> None:
        """After each report. Time for which the operator has stopped it does not count."""
        if self.localiser.restarted:
            self.end("restarted")
        if not self.going:
            return
        self._fruitless_s += elapsed_s
        if place := self.localiser.place:
            self.progress = "under way"
            self._advance(place[:2], others)
        else:
            self.progress = "not seen" if has_vision else "waiting"
        if self._fruitless_s > PATIENCE_S:
            self.end("gave up")

    def _advance(self, place: tuple[float, ...], others: list["Journey"]) -> None:
        distance_m = math.dist(place, self.waypoints[self.reached])
        if distance_m < self._nearest_m - NEARER_M:
            self._nearest_m, self._fruitless_s = distance_m, 0
        if self.reached < len(self.waypoints) - 1:
            if distance_m <= PASSED_M:
                self.reached, self._nearest_m = self.reached + 1, math.inf
        elif distance_m <= ARRIVED_M or any(self._is_beside(place, other) for other in others):
            self.reached, self.progress = self.reached + 1, "arrived"

    def _is_beside(self, place: tuple[float, ...], other: "Journey") -> bool:
        """Whether this is next to a robot that has taken the place to which both were going."""
        there = other.progress == "arrived" and other.localiser.place
        same = other.waypoints[-1] == self.waypoints[-1]
        return bool(there and same and math.dist(place, there[:2]) <= BESIDE_M)
