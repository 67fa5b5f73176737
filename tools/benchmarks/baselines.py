"""The search that tuned the navigation baselines: the cross-entropy method, in generated rooms."""

from statistics import fmean

import numpy as np

from fieldmouse_sim.navigation import baselines
from fieldmouse_sim.navigation.body import USUAL, Body, ring, sonars_at
from fieldmouse_sim.navigation.buildings import KINDS, room_for
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import CLUTTER, Map
from fieldmouse_sim.numerics.rng import TUNING

CANDIDATES, ELITE, ROOMS = 20, 5, 6
# Each is a kind of room, how many robots cross it, and their body.
TRIALS = [
    *[(kind, 3, USUAL) for kind in (*KINDS, CLUTTER, CLUTTER)],
    (CLUTTER, 10, USUAL),
    (CLUTTER, 3, Body(ring(8))),
    (CLUTTER, 3, Body(sonars_at(0, 45, -45))),
]


def _score(name: str, tuning: dict[str, float], rooms: list[tuple[Map, Body]]) -> float:
    """An arrival earns 1, less a little for a long path, and a collision costs 1."""
    scores = []
    for number, (room, body) in enumerate(rooms):
        episode = Episode(room, name, TUNING, number, body=body)
        for key, value in tuning.items():
            episode.robots["baseline"][key] = value
        episode.run()
        for trip, way_m in zip(episode.trips(), room.shortest_paths, strict=True):
            earned = {"arrived": 0.7 + 0.3 * way_m / trip.metres, "collided": -1}
            scores.append(earned.get(trip.status, 0))
    return fmean(scores)


def search(name: str, rounds: int) -> None:
    keys, random = baselines.TUNINGS[name], np.random.default_rng(0)
    middle, spread = np.log([*keys.values()]), np.full(len(keys), 0.35)
    for turn in range(rounds):
        rooms = [
            (room_for(kind, robots, TUNING, turn, number), body)
            for number, (kind, robots, body) in enumerate(TRIALS * ROOMS)
        ]
        tried = np.vstack([middle, random.normal(middle, spread, (CANDIDATES, len(keys)))])
        scores = [_score(name, dict(zip(keys, np.exp(row), strict=True)), rooms) for row in tried]
        elite = tried[np.argsort(scores)[-ELITE:]]
        middle, spread = elite.mean(axis=0), (spread + elite.std(axis=0)) / 2
        found = {
            key: float(f"{value:.2g}") for key, value in zip(keys, np.exp(middle), strict=True)
        }
        print(f"{name}: {scores[0]:.3f}, best {max(scores):.3f}; next {found}", flush=True)


def report(rounds: str = "8", *names: str) -> None:
    for name in names or baselines.TUNINGS:
        search(name, int(rounds))
