"""Judging a navigator or a built-in strategy over many maps, without exploring or learning."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any, TypeAlias

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator

from ..numerics.rng import EVALUATION
from . import baselines
from .body import USUAL, Body
from .buildings import KINDS, Where, room_for
from .episode import Episode
from .maps import Map

Policy: TypeAlias = Classifiers | str
UNTRAINED = "untrained"
STRATEGIES = (*baselines.STRATEGIES, UNTRAINED)


def start_episode(policy: Policy, room_map: Map, *seed: int, body: Body = USUAL) -> Episode:
    count = len(room_map.starts)
    if policy == UNTRAINED:  # the rules that covering makes, never credited or bred
        pools = [
            Classifiers(
                16,
                64,
                adaptive=False,
                tolerance=0.01,
                rate=0,
                discover_every=0,
                explore=0,
                seed=seed[-1] * count + i,
            )
            for i in range(count)
        ]
        return Episode(room_map, [Navigator(lcs) for lcs in pools], *seed, body=body)
    if isinstance(policy, str):
        return Episode(room_map, policy, *seed, body=body)
    team = [Navigator(policy, learning=False) for _ in range(count)]
    return Episode(room_map, team, *seed, body=body)


def run_episodes(
    policy: Policy,
    episodes: int,
    robots: int = 3,
    seed: int = 0,
    stream: int = EVALUATION,
    room_map: Where = None,
    body: Body = USUAL,
) -> Iterator[Episode]:
    """Finished episodes, each on a new map unless one is given."""
    for number in range(episodes):
        key = (stream, seed, number)
        room = room_for(room_map, robots, *key, radius_m=body.radius_m)
        episode = start_episode(policy, room, *key, body=body)
        episode.run()
        yield episode


def run_every_kind(policy: Policy, episodes: int, robots: int, seed: int) -> Iterator[Episode]:
    """So many in all, shared among the kinds of room."""
    for first, kind in enumerate(KINDS):
        count = len(range(first, episodes, len(KINDS)))
        yield from run_episodes(policy, count, robots, seed, room_map=kind)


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
