"""Seeded rooms of several kinds, for training and for trials."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from .body import USUAL
from .geometry import free_space
from .maps import APART_M, CLUTTER, Map, NoRoomError, Point, generate, join, obstacle, wall

KINDS = {
    CLUTTER: "an open room with round and square obstacles",
    "doors": "furnished rooms that open into each other",
    "corridor": "furnished rooms on both sides of a corridor",
    "pockets": "an open room with U-shaped dead ends",
    "passing": "a corridor between two halls, which robots cross both ways",
    "crowd": "an open room whose robots all cross its middle",
}
Where: TypeAlias = Map | str | None  # a map, a kind, or None for the usual rooms
WALL_M = 0.1
DOOR_M = (0.8, 1.1)
CORRIDOR_M = (1.1, 1.8)


def _doorway(random: Generator, start: Point, end: Point, *others: np.ndarray) -> list[np.ndarray]:
    """A wall with a door somewhere along it, where none of the other walls ends."""
    length, door = math.dist(start, end), random.uniform(*DOOR_M)
    way = np.subtract(end, start) / length
    while True:
        jamb = random.uniform(0.15, length - door - 0.15)
        if free_space(join(*others), *(start + way * (jamb + door / 2))) > door / 2:
            parts = (start + np.outer(part, way) for part in ((0, jamb), (jamb + door, length)))
            return [wall(*map(tuple, ends), thickness=WALL_M) for ends in parts]


def _divide(random: Generator, low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
    """Split a room in two by a wall with a door, and split those in turn while they are large."""
    axis = int(np.argmax(high - low))
    if high[axis] - low[axis] < random.uniform(5.5, 8):
        return []
    start, end = low.copy(), high.copy()
    start[axis] = end[axis] = random.uniform(low[axis] + 2.5, high[axis] - 2.5)
    inner = _divide(random, low, end) + _divide(random, start, high)
    return inner + _doorway(random, (*start,), (*end,), *inner)


def _furnished(random: Generator, size: Point, walls: list[np.ndarray]) -> Map:
    """Furniture stands clear of walls and doors, so it closes no way."""
    room = Map(size, join(*walls))
    for x, y, across, turn in random.uniform((0, 0, 0.3, 0), (*size, 0.9, math.pi), (16, 4)):
        if room.free_space(x, y) >= across / math.sqrt(2) + 0.7:
            shape = (across / 2, 0, 0) if turn > math.pi / 2 else (0, across, turn)
            room = Map(size, join(room.obstacles, obstacle(x, y, *shape)))
    return room


def _doors(random: Generator, robots: int) -> Map:
    size = random.uniform((8, 6), (12, 9))
    return _furnished(random, (*size.tolist(),), _divide(random, np.zeros(2), size))


def _corridor(random: Generator, robots: int) -> Map:
    length, wide = random.uniform(9, 13), random.uniform(*CORRIDOR_M)
    south, north = random.uniform(2.5, 4, 2).tolist()
    height, walls = south + wide + north, []
    for front, back in ((south, 0), (south + wide, height)):
        rooms = int(random.integers(2, 4))
        splits = np.linspace(0, length, rooms + 1)[1:-1] + random.uniform(-0.3, 0.3, rooms - 1)
        walls += [wall((x, front), (x, back), WALL_M) for x in splits]
        for left, right in pairwise((0, *splits, length)):
            walls += _doorway(random, (left, front), (right, front))
    return _furnished(random, (length, height), walls)


def _pockets(random: Generator, robots: int) -> Map:
    room = Map((10, 10), join())
    least, most = (1.5, 1.5, 1, 0.8, 0), (8.5, 8.5, 2.8, 2, math.tau)
    for x, y, wide, deep, turn in random.uniform(least, most, (12, 5)):
        if room.free_space(x, y) >= math.hypot(wide, deep) / 2 + 0.7:
            outline = (np.array([1, -1, -1, 1]) * deep + np.array([1j, 1j, -1j, -1j]) * wide) / 2
            bends = [(z.real, z.imag) for z in complex(x, y) + outline * np.exp(1j * turn)]
            walls = (wall(*ends, thickness=WALL_M) for ends in pairwise(bends))
            room = Map(room.size, join(room.obstacles, *walls))
    return room


def _passing(random: Generator, robots: int) -> Map:
    hall, length, wide = 3 + robots / 8, random.uniform(2, 5), random.uniform(*CORRIDOR_M)
    height, walls = 4 + robots / 4, []
    south = random.uniform(0.5, height - wide - 0.5)
    for low, high in ((0, south), (south + wide, height)):
        middle = hall + length / 2
        walls.append(wall((middle, low), (middle, high), length))
    xs, ys = np.arange(0.7, hall - 0.9, 1.0), np.arange(0.7, height - 0.6, 1.0)
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    starts, goals = (random.permutation(places)[:robots] for _ in range(2))
    width = 2 * hall + length
    starts[1::2, 0], goals[::2, 0] = width - starts[1::2, 0], width - goals[::2, 0]
    headings = random.uniform(-math.pi, math.pi, robots)
    return Map((width, height), join(*walls), np.column_stack([starts, headings]), goals)


def _crowd(random: Generator, robots: int) -> Map:
    radius = max(2.25, 1.5 * APART_M * robots / math.tau)
    turns = random.uniform() + (np.arange(robots) + random.uniform(0, 0.25, (2, robots))) / robots
    starts, goals = radius * np.exp(1j * math.tau * turns) * [[1], [-1]] + (radius + 1) * (1 + 1j)
    return Map(
        (2 * radius + 2, 2 * radius + 2),
        join(),
        np.column_stack([starts.real, starts.imag, random.uniform(-math.pi, math.pi, robots)]),
        np.column_stack([goals.real, goals.imag]),
    )


_BUILDERS: dict[str, Callable[[Generator, int], Map]] = {
    "doors": _doors,
    "corridor": _corridor,
    "pockets": _pockets,
    "passing": _passing,
    "crowd": _crowd,
}


def room_for(where: Where, robots: int, *seed: int, radius_m: float = USUAL.radius_m) -> Map:
    """The room of one episode. A map that has no robots of its own gets random trips."""
    if where is None or where == CLUTTER:
        return generate(robots, *seed, radius_m=radius_m)
    random = np.random.default_rng(seed)
    if isinstance(where, Map):
        room = where if where.radius_m == radius_m else replace(where, radius_m=radius_m)
        return room if len(room.starts) else room.with_random_trips(robots, random)
    while True:
        room = replace(_BUILDERS[where](random, robots), kind=where, radius_m=radius_m)
        with suppress(NoRoomError):  # a small building may not hold a crowd
            return room if len(room.starts) else room.with_random_trips(robots, random, 500)
