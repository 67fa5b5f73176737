"""What navigation reports say of robots' trips."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any

import numpy as np

from fieldmouse_sim.navigation.buildings import KINDS
from fieldmouse_sim.navigation.episode import Episode, Trip
from fieldmouse_sim.navigation.evaluation import summarise
from fieldmouse_sim.numerics.confidence import share_interval

from . import rooms
from .markup import Cell, Table, definitions, folded, heading, paragraph, table
from .words import between, capitalised, counted, listed, percent, quoted

LEAST_DRAWN, MOST_DRAWN, MOST_LISTED = 6, 12, 1000
OUTCOMES = {
    "arrived": ("Arrived", "It reached its goal."),
    "collided": ("Collided", "It touched an obstacle, a wall or another robot, and stopped."),
    "out of time": ("Ran out of time", "It was still on its way when the episode ended."),
}
FAILURES = "collided", "out of time"


@dataclass(frozen=True)
class Crossings:
    """One navigator's finished episodes."""

    name: str
    about: str  # which follows "is"
    episodes: Sequence[Episode]
    tracks: Callable[[int], np.ndarray]  # of an episode that is drawn: x and y by step and robot

    def followed_by(self, more: "Crossings") -> "Crossings":
        def tracks(place: int) -> np.ndarray:
            later = place - len(self.episodes)
            return self.tracks(place) if later < 0 else more.tracks(later)

        return replace(self, episodes=[*self.episodes, *more.episodes], tracks=tracks)

    @cached_property
    def trips(self) -> list[list[Trip]]:
        return [episode.trips() for episode in self.episodes]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(trip.status for trip in chain(*self.trips))

    @cached_property
    def score(self) -> dict[str, Any]:
        return summarise(self.episodes)

    @property
    def trip_s(self) -> float:
        return fmean(trip.seconds for trip in chain(*self.trips) if trip.status == "arrived")

    def share(self, status: str) -> str:
        return percent(self.counts[status] / self.counts.total())

    def rooms_with(self, status: str) -> list[int]:
        return [at for at, trips in enumerate(self.trips) if any(t.status == status for t in trips)]

    @cached_property
    def failed(self) -> list[int]:
        """The episodes with a failure. The kinds take turns, so that the first few show each."""
        turns = chain(*zip_longest(*map(self.rooms_with, FAILURES)))
        return [number for number in dict.fromkeys(turns) if number is not None]

    @property
    def failures_first(self) -> list[int]:
        return list(dict.fromkeys([*self.failed, *range(len(self.episodes))]))

    @property
    def drawn(self) -> list[int]:
        return self.failures_first[: min(max(len(self.failed), LEAST_DRAWN), MOST_DRAWN)]

    @property
    def headline(self) -> str:
        arrived = f"{self.counts['arrived']:,} of {counted(self.counts.total(), 'robot')} arrived"
        return f"{self.name}: {arrived}"


def setting(crossings: Crossings) -> str:
    """Where the episodes were, in a sentence."""
    episodes = crossings.episodes
    robots = counted(len(crossings.trips[0]), "robot")
    kinds = Counter(episode.map.kind for episode in episodes)
    if kinds.keys() <= KINDS.keys():
        where = f"{'; or '.join(map(KINDS.__getitem__, kinds))}, made at random"
    else:
        where = "the given map, of {:g} by {:g} m".format(*np.round(episodes[0].map.size, 2))
    each = (
        f"each of {len(episodes):,} simulated episodes" if episodes[1:] else "one simulated episode"
    )
    return f"In {each}, {robots} had goals to reach in {where}."


def outcome(crossings: Crossings) -> str:
    counts = crossings.counts
    parts = (
        f"{counts[status]:,} {title.lower()} ({crossings.share(status)})"
        if counts[status]
        else f"none {title.lower()}"
        for status, (title, _) in OUTCOMES.items()
    )
    return f"Of the {counted(counts.total(), 'trip')}, {listed(parts)}."


def manner(crossings: Crossings) -> str:
    if not crossings.counts["arrived"]:
        return ""
    return (
        f"The robots that arrived took {crossings.trip_s:.0f} s on average, on paths "
        f"{crossings.score['path_ratio']:.2f} times as long as the shortest."
    )


def _share(crossings: Crossings, status: str) -> Cell:
    count, total = crossings.counts[status], crossings.counts.total()
    _, low, high = share_interval(count, total)
    return Cell(f"{count:,} ({crossings.share(status)})", between(low, high, percent))


def results(columns: Sequence[Crossings]) -> str:
    def of_arrivals(head: Cell, text: Callable[[Crossings], str]) -> list[Cell]:
        return [head, *(Cell(text(one) if one.counts["arrived"] else "none") for one in columns)]

    rows = [
        [Cell(*words), *(_share(one, status) for one in columns)]
        for status, words in OUTCOMES.items()
    ]
    ratio = Cell("Path", "The length of an arriving robot's, over the shortest that it could take.")
    rows.append(of_arrivals(ratio, lambda one: f"{one.score['path_ratio']:.2f}"))
    rows.append(
        of_arrivals(Cell("Time", "The mean for an arrival."), lambda one: f"{one.trip_s:.1f} s")
    )
    return (
        heading("Results")
        + definitions({one.name: f"{capitalised(one.about)}." for one in columns})
        + paragraph(
            "Each had the same rooms and goals." * (len(columns) > 1),
            "Under each share of the trips is its 95% interval, which treats them as independent.",
        )
        + table(Table(["Outcome", *(one.name for one in columns)], rows), "statistics")
    )


def _ending(trip: Trip) -> str:
    return f"{OUTCOMES[trip.status][0].lower()} after {trip.seconds:.1f} s"


def _room(crossings: Crossings, number: int) -> str:
    tracks = crossings.tracks(number)
    room, trips = crossings.episodes[number].map, crossings.trips[number]
    lines = (
        f'<li class="{"bad" * (trip.status in FAILURES)}">Robot {robot} {escape(_ending(trip))}.'
        for robot, trip in enumerate(trips)
    )
    size = "{:g} by {:g} m".format(*np.round(room.size, 1))
    size += ", around the paths" * (max(room.size) > rooms.LARGE_M)
    return (
        f'<figure class="room"><figcaption>Episode {number + 1:,}: {room.kind}, {size}</figcaption>'
        f"{rooms.drawing(room, trips, tracks)}<ul>{''.join(lines)}</ul></figure>"
    )


def _every_trip(crossings: Crossings) -> str:
    def row(number: int) -> list[Cell]:
        trips = enumerate(crossings.trips[number])
        endings = " ".join(f"Robot {robot} {_ending(trip)}." for robot, trip in trips)
        style = "words worse" if number in failed else "words"
        return [Cell(f"{number + 1:,}"), Cell(endings, style=style)]

    failed, numbers = set(crossings.failed), crossings.failures_first
    which = "Every episode" if len(numbers) <= MOST_LISTED else f"{MOST_LISTED:,} of the episodes"
    rows = Table(["Episode", "Outcomes"], list(map(row, numbers[:MOST_LISTED])))
    return folded(f"{which}, with the failures first", table(rows, "trips"))


def paths(crossings: Crossings) -> str:
    """Drawings of a few episodes, and then a table of all."""
    drawn, failed = crossings.drawn, len(crossings.failed)
    if not failed:
        chosen = "Every robot arrived."
    elif failed > len(drawn):
        chosen = f"These are {len(drawn)} of the {failed:,} episodes in which a robot failed."
    else:
        chosen = f"A robot failed in {counted(failed, 'episode')}. Failures are drawn first."
    figures = "".join(_room(crossings, number) for number in drawn)
    return (
        heading("Paths")
        + paragraph(f"The paths are those of {quoted(crossings.name)}.", chosen, rooms.KEY)
        + f'<div class="rooms">{figures}</div>'
        + _every_trip(crossings)
    )


def by_kind(columns: Sequence[Crossings]) -> str:
    def cell(crossings: Crossings, kind: str) -> Cell:
        pairs = zip(crossings.episodes, crossings.trips, strict=True)
        counts = Counter(t.status for one, trips in pairs if one.map.kind == kind for t in trips)
        failures = ", ".join(f"{counts[status]} {status}" for status in FAILURES if counts[status])
        return Cell(f"{counts['arrived']} of {counts.total()}", failures, "words")

    kinds = dict.fromkeys(episode.map.kind for episode in columns[0].episodes)
    rows = [
        [Cell(kind, f"{capitalised(KINDS[kind])}."), *(cell(one, kind) for one in columns)]
        for kind in kinds
    ]
    return (
        heading("Other kinds of room")
        + paragraph("These are the robots that arrived, and what became of the others.")
        + table(Table(["Kind", *(one.name for one in columns)], rows), "kinds")
    )
