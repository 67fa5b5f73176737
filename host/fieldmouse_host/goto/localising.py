"""What the host knows of one robot's pose, and the fixes with which it corrects that."""

import math
from collections import deque
from typing import NamedTuple

from fieldmouse.navigation.floor.messages import LAST_FIX, MOST_MM
from fieldmouse.plane import TURN

MOST_M = MOST_MM // 1000
# A robot's fix is 0 when it boots. With this one it counts from there, and with later ones, from
# the origin that a user or vision has given it.
OWN_ORIGIN = 1
# A sighting's time is not known well enough to give the heading of a robot that is turning faster.
# One that weaves is seldom slower, so it gets a share of each correction, and errors average out.
STEADY_RAD_S = 0.6
UNSTEADY_SHARE = 0.25
SIGHTINGS = 256


class Place(NamedTuple):
    """In metres and radians."""

    x: float
    y: float
    heading: float = 0

    def towards(self, other: "Place", share: float) -> "Place":
        return Place(
            *(own + share * gap for own, gap in zip(self, self.gap_to(other), strict=True))
        )

    def gap_to(self, other: "Place") -> "Place":
        turn = math.remainder(other.heading - self.heading, math.tau)
        return Place(other.x - self.x, other.y - self.y, turn)


class Fix(NamedTuple):
    """As a Goal has it."""

    last: int
    number: int
    x_mm: int = 0
    y_mm: int = 0
    turn: int = 0


class Localiser:
    """With neither a `start` nor vision, the robot keeps the pose that it has."""

    def __init__(self, start: Place | None, has_vision: bool) -> None:
        self.fix = Fix(0, 0)  # to send
        self.place: Place | None = None  # as it last reported, once that can be trusted
        self.restarted = False  # and so lost its pose for good
        self.seen_s = -math.inf
        self._start, self._has_vision = start, has_vision
        self._sightings: deque[tuple[float, Place]] = deque(maxlen=SIGHTINGS)
        self._last: tuple[float, Place] | None = None  # the report before, with the same fix
        self._heard = False

    def see(self, time_s: float, place: Place) -> None:
        if max(abs(place.x), abs(place.y)) <= MOST_M and math.isfinite(sum(place)):
            self._sightings.append((time_s, place))
            self.seen_s = time_s

    def hear(self, time_s: float, place: Place, fix: int) -> None:
        """Take in a report."""
        if not self._heard:
            self._heard = True
            self._begin(place, fix)
        elif fix not in self.fix[:2]:
            self.fix, self.place, self._last = Fix(fix, fix), None, None
            self.restarted = not self._has_vision
        elif fix == self.fix.number != self.fix.last:
            self.fix, self.place, self._last = Fix(fix, fix), place, None
        self.place = self.place and place
        if self.fix.number == self.fix.last:
            self._compare(time_s, place)
            self._last = time_s, place

    def _begin(self, place: Place, fix: int) -> None:
        self.fix = Fix(fix, fix)
        if self._start:
            self._correct(place.gap_to(self._start))
        elif not self._has_vision:
            self.fix, self.place = Fix(fix, fix or OWN_ORIGIN), place if fix else None

    def _compare(self, now_s: float, now: Place) -> None:
        """With the newest sighting that falls between this report and the last."""
        if not self._last:
            return
        then_s, then = self._last
        steady = abs(then.gap_to(now).heading) <= STEADY_RAD_S * (now_s - then_s)
        for time_s, seen in reversed(self._sightings if steady or self.place else ()):
            if then_s < time_s <= now_s:
                gap = then.towards(now, (time_s - then_s) / (now_s - then_s)).gap_to(seen)
                self._correct(gap if steady else gap._replace(heading=UNSTEADY_SHARE * gap.heading))
                return

    def _correct(self, gap: Place) -> None:
        last = self.fix.number
        number = last + 1 if OWN_ORIGIN <= last < LAST_FIX else OWN_ORIGIN + 1
        turn = min(round(gap.heading * TURN / math.tau), TURN // 2 - 1)
        self.fix = Fix(last, number, round(1000 * gap.x), round(1000 * gap.y), turn)
