"""Navigation maps as TOML files, or as ROS keeps them. docs/rooms.md has an example."""

import math
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fieldmouse.navigation.view import MAX_ROBOTS
from fieldmouse_sim.navigation.body import USUAL
from fieldmouse_sim.navigation.geometry import clearance
from fieldmouse_sim.navigation.maps import TRIES, Map, NoRoomError, join, obstacle, wall
from fieldmouse_sim.navigation.training import Plan

from ..common.errors import UserError
from ..common.tomlfile import Table, read_toml
from .rosmap import read_ros_map

MAX_OBSTACLES = 100
ROS_ENDINGS = (".yaml", ".yml")
Metres = Annotated[float, Field(gt=0, le=50)]


class Round(Table):
    centre: tuple[float, float]
    diameter: Metres


class Square(Table):
    centre: tuple[float, float]
    side: Metres
    turn_degrees: float = 0


class Wall(Table):
    start: tuple[float, float] = Field(alias="from")
    end: tuple[float, float] = Field(alias="to")
    thickness: Metres = 0.05

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if not 0.001 <= math.dist(self.start, self.end) <= 100:
            raise ValueError("its ends must be from 1 mm to 100 m apart")
        return self


class Trip(Table):
    start: tuple[float, float]
    goal: tuple[float, float]
    heading_degrees: float = 0


class MapFile(Table):
    version: Literal[1] = 1
    size: tuple[Metres, Metres] | None = None
    ros_map: str | None = Field(default=None, min_length=1)
    round: list[Round] = Field([], max_length=MAX_OBSTACLES)
    square: list[Square] = Field([], max_length=MAX_OBSTACLES)
    wall: list[Wall] = Field([], max_length=MAX_OBSTACLES)
    robot: list[Trip] = Field([], max_length=MAX_ROBOTS)

    @model_validator(mode="after")
    def _has_floor(self) -> Self:
        if (self.size is None) == (self.ros_map is None):
            raise ValueError("give either a size, such as size = [6, 4], or a ros_map")
        return self


def _shapes(file: MapFile) -> dict[str, np.ndarray]:
    shapes = {
        f"round {i}": obstacle(*entry.centre, radius=entry.diameter / 2)
        for i, entry in enumerate(file.round, 1)
    } | {
        f"square {i}": obstacle(
            *entry.centre, side=entry.side, turn=math.radians(entry.turn_degrees)
        )
        for i, entry in enumerate(file.square, 1)
    }
    for i, entry in enumerate(file.wall, 1):
        shapes[f"wall {i}"] = wall(entry.start, entry.end, entry.thickness)
    return shapes


def _check_places(path: Path, file: MapFile, floor: Map, shapes: dict[str, np.ndarray]) -> None:
    radius_m = floor.radius_m
    for end in ("start", "goal"):
        places = {i: getattr(trip, end) for i, trip in enumerate(file.robot, 1)}
        for i, (x, y) in places.items():
            if floor.free_space(x, y) < radius_m:
                raise UserError(f"{path}: robot {i}'s {end} is outside the room, or in its wall.")
            for name, shape in shapes.items():
                if clearance(shape[0], x, y) < radius_m:
                    raise UserError(f"{path}: at its {end}, robot {i} would be in {name}.")
        for i, j in combinations(places, 2):
            if math.dist(places[i], places[j]) < 2 * radius_m:
                raise UserError(f"{path}: robots {i} and {j} would overlap at their {end}s.")


def read_map(path: Path, radius_m: float = USUAL.radius_m) -> Map:
    """It may have no robots."""
    if path.suffix.lower() in ROS_ENDINGS:
        return replace(read_ros_map(path), radius_m=radius_m)
    file = read_toml(path, MapFile)
    floor = Map(file.size, join()) if file.size else read_ros_map(path.parent / str(file.ros_map))
    floor, shapes = replace(floor, radius_m=radius_m), _shapes(file)
    _check_places(path, file, floor, shapes)
    starts = [(*trip.start, math.radians(trip.heading_degrees)) for trip in file.robot]
    layout = replace(
        floor,
        obstacles=join(floor.obstacles, *shapes.values()),
        starts=np.reshape(starts, (-1, 3)),
        goals=np.reshape([trip.goal for trip in file.robot], (-1, 2)),
    )
    for i, length in enumerate(layout.shortest_paths, 1):
        if length == 0:
            raise UserError(f"{path}: robot {i} starts on its goal.")
        if length == math.inf:
            raise UserError(f"{path}: robot {i} has no way through to its goal.")
    return layout


def read_room(map_file: Path | None, count: int | None, radius_m: float) -> tuple[Map | None, int]:
    """The map, or None for random rooms, and how many robots cross it."""
    layout, robots = read_map(map_file, radius_m) if map_file else None, count or Plan.robots
    if layout and len(layout.starts):
        if count:
            raise UserError("This map says how many robots there are. Leave out --count.")
        return layout, len(layout.starts)
    try:  # with a tenth of an episode's tries, so that no episode will run out of them
        if layout:
            layout.with_random_trips(robots, np.random.default_rng(0), TRIES // 10)
    except NoRoomError as fault:
        raise UserError(
            f"{map_file}: {fault}. Give a lower --count, or list each [[robot]] in a TOML map."
        ) from None
    return layout, robots
