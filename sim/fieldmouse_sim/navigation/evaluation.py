"""Judging a navigator or a built-in strategy over many maps, without exploring or learning."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any, TypeAlias

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator

from ..dice import PLAYING
from . import world
from .episode import Episode
from .maps import Map, generate

Pilot: TypeAlias = Classifiers | str
UNTRAINED = "untrained"
STRATEGIES = (*world.STRATEGIES, UNTRAINED)


def set_out(pilot: Pilot, layout: Map, *seed: int) -> Episode:
    count = len(layout.starts)
    if pilot == UNTRAINED:  # the rules that covering makes, never credited or bred
        pools = [
            Classifiers(16, 64, rate=0, discover_every=0, explore=0, seed=seed[-1] * count + i)
            for i in range(count)
        ]
        return Episode(layout, [Navigator(lcs) for lcs in pools], *seed)
    if isinstance(pilot, str):
        return Episode(layout, pilot, *seed)
    return Episode(layout, [Navigator(pilot, learning=False) for _ in range(count)], *seed)


def cross_maps(
    pilot: Pilot,
    episodes: int,
    robots: int = 3,
    seed: int = 0,
    stream: int = PLAYING,
    layout: Map | None = None,
) -> Iterator[Episode]:
    """Finished episodes, each on a new map unless one is given."""
    for number in range(episodes):
        key = (stream, seed, number)
        episode = set_out(pilot, layout or generate(robots, *key), *key)
        episode.run()
        yield episode


def summarise(episodes: Iterable[Episode]) -> dict[str, Any]:
    """`path_ratio` is the mean over the robots that arrived, or None if none did."""
    count, statuses, ratios = 0, [], []
    for episode in episodes:
        count += 1
        for robot, trip in enumerate(episode.trips()):
            statuses.append(trip.status)
            if trip.status == "arrived":
                ratios.append(trip.metres / episode.map.shortest_paths[robot])
    return {
        "episodes": count,
        "arrived": statuses.count("arrived") / len(statuses),
        "collided": statuses.count("collided") / len(statuses),
        "path_ratio": fmean(ratios) if ratios else None,
    }
