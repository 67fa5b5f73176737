"""Maps: a walled room, its obstacles, and where each robot starts and must go."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np

from fieldmouse.desktop.jit import compiled

from .body import USUAL
from .geometry import OBSTACLE, free_space
from .grid import Grid
from .paths import Roadmap

Point: TypeAlias = tuple[float, float]

SIZE_M = 8.0
OBSTACLES = 12
GAP_M = 0.7  # between obstacles, and from them to the walls
STANDING_ROOM_M = 0.45
APART_M = 0.8  # between starts, and between goals
TRIP_M = 4.5
CLUTTER = "clutter"  # the kind of the usual rooms
CLUTTER_S = 60.0
# Elsewhere a robot with no map may have to go the long way round.
SPARE_S, SECONDS_PER_METRE = 30.0, 15.0
TRIES = 10_000  # places, for each robot's random trip


@dataclass(frozen=True)
class Map:
    """One with no starts needs `with_random_trips`."""

    size: Point
    obstacles: np.ndarray
    starts: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))  # x, y and heading
    goals: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    corner: Point = (0.0, 0.0)  # the bottom left
    kind: str = "map"
    radius_m: float = USUAL.radius_m  # of the robots

    @cached_property
    def solids(self) -> np.ndarray:
        """The obstacles, and then the four outer walls."""
        return join(self.obstacles, _outer_walls(self.corner, self.size))

    @cached_property
    def grid(self) -> Grid:
        return _grid_of(self.solids.tobytes(), self.corner, self.size)

    @cached_property
    def shortest_paths(self) -> list[float]:
        trips = zip(self.starts, self.goals, strict=True)
        return [_roadmap_of(self.grid, self.radius_m).length_m(*trip) for trip in trips]

    @property
    def time_limit_s(self) -> float:
        """For robots at full speed."""
        if self.kind == CLUTTER:
            return CLUTTER_S
        ways = [way for way in self.shortest_paths if way < math.inf]
        return SPARE_S + SECONDS_PER_METRE * max(ways, default=0)

    def free_space(self, x: float, y: float) -> float:
        """From a point to the nearest obstacle or wall; not above 0 outside the room."""
        inside = all(0 < (x, y)[k] - self.corner[k] < self.size[k] for k in range(2))
        return free_space(self.solids, float(x), float(y)) if inside else 0.0

    def with_random_trips(
        self, robots: int, random: np.random.Generator, tries: int = TRIES
    ) -> "Map":
        """Each can be made. At its ends there is room for another robot to pass on either side."""
        roadmap, trips = _roadmap_of(self.grid, self.radius_m), np.zeros((0, 2, 2))
        least_m, standing_m = min(TRIP_M, max(self.size) / 3), 3 * self.radius_m + 0.15
        batches = (random.random((100, 2)) for _ in range(tries * robots // 100))
        places = (place for batch in batches for place in self.corner + batch * self.size)
        free = (place for place in places if self.free_space(*place) >= standing_m)
        for trip in zip(free, free, strict=False):
            if _is_new(trips, trip, least_m) and roadmap.length_m(*trip) < math.inf:
                trips = np.append(trips, [trip], axis=0)
                if len(trips) == robots:
                    return replace(self, starts=_facing_anywhere(trips, random), goals=trips[:, 1])
        raise NoRoomError(f"random trips were found for only {len(trips)} of {robots} robots")


class NoRoomError(ValueError):
    pass


@lru_cache(4)
def _grid_of(solids: bytes, corner: Point, size: Point) -> Grid:
    """Maps that differ only in their trips share one."""
    return Grid(np.frombuffer(solids, OBSTACLE).copy(), corner, size)


_roadmap_of = lru_cache(4)(Roadmap)


@lru_cache(4)
def _outer_walls(corner: Point, size: Point) -> np.ndarray:
    """A metre thick. They overlap, so that the room's corners show."""
    (x, y), (wide, high) = np.add(corner, np.divide(size, 2)), np.divide(size, 2) + 0.5
    upright = [(x + side * wide, y, 1, 0, 0.5, high, 0) for side in (-1, 1)]
    level = [(x, y + side * high, 1, 0, wide, 0.5, 0) for side in (-1, 1)]
    return np.array(upright + level, OBSTACLE)


def _is_new(trips: np.ndarray, trip: np.ndarray | tuple[np.ndarray, ...], least_m: float) -> bool:
    apart = math.dist(*trip) >= least_m
    return apart and bool(np.all(np.linalg.norm(trips - trip, axis=2) >= APART_M))


def _facing_anywhere(trips: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return np.column_stack([trips[:, 0], random.uniform(-math.pi, math.pi, len(trips))])


def join(*obstacles: np.ndarray) -> np.ndarray:
    return np.frombuffer(bytearray().join(map(np.ndarray.tobytes, obstacles)), OBSTACLE)


def obstacle(x: float, y: float, radius: float = 0, side: float = 0, turn: float = 0) -> np.ndarray:
    return np.array([(x, y, math.cos(turn), math.sin(turn), side / 2, side / 2, radius)], OBSTACLE)


def wall(start: Point, end: Point, thickness: float) -> np.ndarray:
    """The two points are the middles of its ends."""
    (x, y), (dx, dy) = np.add(start, end) / 2, np.subtract(end, start)
    made = obstacle(x, y, side=math.hypot(dx, dy), turn=math.atan2(dy, dx))
    made["half_width"] = thickness / 2
    return made


@compiled
def _scatter(obstacles: np.ndarray, tries: np.ndarray) -> tuple[int, int]:
    """Fill in those of the tries that have room. Returns how many did, and how many were used."""
    count = used = 0
    while count < len(obstacles) and used < len(tries):
        x, y, across, turn = tries[used, 0], tries[used, 1], tries[used, 2], tries[used, 3]
        used += 1
        square = count % 2
        reach = across / math.sqrt(2) if square else across / 2
        if min(free_space(obstacles[:count], x, y), x, y, SIZE_M - x, SIZE_M - y) >= reach + GAP_M:
            new = obstacles[count]
            new.x, new.y = x, y
            new.cos, new.sin = math.cos(turn * square), math.sin(turn * square)
            new.half, new.radius = (across / 2, 0.0) if square else (0.0, across / 2)
            new.half_width = new.half
            count += 1
    return count, used


def generate(robots: int, *seed: int, radius_m: float = USUAL.radius_m) -> Map:
    """Up to twelve obstacles, round and square, 0.5 to 1.2 m across; trips of at least 4.5 m."""
    least, most = (0, 0, 0.5, 0), (SIZE_M, SIZE_M, 1.2, math.pi / 2)
    obstacles = np.zeros(OBSTACLES, OBSTACLE)
    count, used = _scatter(obstacles, np.random.default_rng(seed).uniform(least, most, (1000, 4)))
    room = Map((SIZE_M, SIZE_M), obstacles[:count], kind=CLUTTER, radius_m=radius_m)
    random = np.random.Generator(np.random.PCG64(seed).advance(4 * used))
    trips = np.zeros((0, 2, 2))
    while len(trips) < robots:
        trip = random.uniform(0, SIZE_M, (2, 2))
        if _is_new(trips, trip, TRIP_M) and all(
            room.free_space(*end) >= STANDING_ROOM_M for end in trip
        ):
            trips = np.append(trips, [trip], axis=0)
    return replace(room, starts=_facing_anywhere(trips, random), goals=trips[:, 1])
