"""Maps: a walled room, its obstacles, and where each robot starts and must go."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .geometry import OBSTACLE, room_at, shortest_path

SIZE_M = 8.0
OBSTACLES = 12
GAP_M = 0.7  # between obstacles, and from them to the walls
STANDING_ROOM_M = 0.45
APART_M = 0.8  # between starts, and between goals
TRIP_M = 4.5


@dataclass(frozen=True)
class Map:
    size: tuple[float, float]
    obstacles: np.ndarray
    starts: np.ndarray  # x, y and heading
    goals: np.ndarray

    @cached_property
    def shortest_paths(self) -> list[float]:
        trips = zip(self.starts[:, :2], self.goals, strict=True)
        return [shortest_path(self.obstacles, self.size, *trip) for trip in trips]


def obstacle(x: float, y: float, radius: float = 0, side: float = 0, turn: float = 0) -> np.ndarray:
    return np.array([(x, y, math.cos(turn), math.sin(turn), side / 2, radius)], OBSTACLE)


def generate(robots: int, *seed: int) -> Map:
    """Up to twelve obstacles, round and square, 0.5 to 1.2 m across; trips of at least 4.5 m."""
    random = np.random.default_rng(seed)
    obstacles = np.zeros(0, OBSTACLE)
    for _ in range(1000):
        x, y, across, turn = random.uniform((0, 0, 0.5, 0), (SIZE_M, SIZE_M, 1.2, math.pi / 2))
        square = len(obstacles) % 2
        reach = across / math.sqrt(2) if square else across / 2
        if room_at(obstacles, SIZE_M, SIZE_M, x, y) >= reach + GAP_M:
            shape = {"side": across, "turn": turn} if square else {"radius": across / 2}
            obstacles = np.append(obstacles, obstacle(x, y, **shape)).view(OBSTACLE)
            if len(obstacles) == OBSTACLES:
                break
    trips = np.zeros((0, 2, 2))
    while len(trips) < robots:
        trip = random.uniform(0, SIZE_M, (2, 2))
        if (
            math.dist(*trip) >= TRIP_M
            and all(room_at(obstacles, SIZE_M, SIZE_M, *end) >= STANDING_ROOM_M for end in trip)
            and np.all(np.linalg.norm(trips - trip, axis=2) >= APART_M)
        ):
            trips = np.append(trips, [trip], axis=0)
    starts = np.column_stack([trips[:, 0], random.uniform(-math.pi, math.pi, robots)])
    return Map((SIZE_M, SIZE_M), obstacles, starts, trips[:, 1])
