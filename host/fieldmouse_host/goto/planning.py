"""From what the user typed to each robot's start and route."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fieldmouse_sim.navigation.body import USUAL
from fieldmouse_sim.navigation.maps import Map

from ..common.errors import UserError
from ..logs.trip import Obstacle, Route, TripSetup
from ..training.mapfile import read_map
from .localising import MOST_M, Place


def _checked(numbers: list[float]) -> list[float]:
    if not all(abs(number) <= MOST_M for number in numbers):
        raise UserError(f"Places are in metres, from -{MOST_M} to {MOST_M}.")
    return numbers


def read_waypoints(words: list[str]) -> list[tuple[float, float]]:
    numbers = []
    for word in words:
        try:
            numbers.append(float(word))
        except ValueError:
            raise UserError(f"{word} is neither a number nor an option of `goto`.") from None
    if len(_checked(numbers)) % 2:
        raise UserError("Give an X and a Y for each place, as in `fieldmouse goto 2 0.5`.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def read_start(text: str) -> Place:
    try:
        x, y, degrees = map(float, text.split(","))
    except ValueError:
        x = y = degrees = math.nan
    if not abs(degrees) <= 360:
        raise UserError(f"--from takes X,Y,DEGREES, such as 0.5,1,90, and not {text}.")
    _checked([x, y])
    return Place(x, y, math.radians(degrees))


@dataclass(frozen=True)
class Plan:
    """With no waypoints, the robots go to the map's goals, in order."""

    waypoints: list[tuple[float, float]]
    starts: list[Place]
    map_file: Path | None
    radius_m: float = USUAL.radius_m  # of the robots

    def __post_init__(self) -> None:
        if not (self.waypoints or self.map_file):
            raise UserError("Say where to go, in metres, as in `fieldmouse goto 2 0.5`.")

    @cached_property
    def layout(self) -> Map | None:
        return read_map(self.map_file, self.radius_m) if self.map_file else None

    def starts_of(self, numbers: list[int]) -> list[Place]:
        """Or none, if the user gave none."""
        if self.starts and len(self.starts) != len(numbers):
            listed = ", ".join(map(str, numbers))
            raise UserError(f"Give one --from for each robot, in the order {listed}.")
        return self.starts

    def setup(self, numbers: list[int], layout: Map | None) -> TripSetup:
        ways = [self.waypoints] * len(numbers)
        if layout and not self.waypoints:
            ways = [[(x, y)] for x, y in layout.goals.tolist()]
            if not ways:
                raise UserError(f"{self.map_file} has no goals. Say where to go, as X Y in metres.")
            if len(ways) < len(numbers):
                raise UserError(f"{self.map_file} has goals for only {len(ways)} of the robots.")
        routes = list(map(Route, numbers, ways))
        if not layout:
            return TripSetup(routes)
        obstacles = [
            Obstacle(x, y, math.atan2(sin, cos), 2 * half, 2 * half_width, radius)
            for x, y, cos, sin, half, half_width, radius in layout.obstacles.tolist()
        ]
        return TripSetup(routes, layout.size, obstacles, layout.corner, layout.radius_m)
