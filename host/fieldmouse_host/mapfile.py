"""Navigation maps as TOML files. docs/navigation.md has an example."""

import math
import tomllib
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldmouse.navigation.navigator import MAX_ROBOTS
from fieldmouse_sim.navigation.geometry import OBSTACLE, ROBOT_RADIUS_M, clearance
from fieldmouse_sim.navigation.maps import Map, obstacle

from .errors import UserError

MAX_BYTES = 100_000
MAX_OBSTACLES = 100
Metres = Annotated[float, Field(gt=0, le=50)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Round(Entry):
    centre: tuple[float, float]
    diameter: Metres


class Square(Entry):
    centre: tuple[float, float]
    side: Metres
    turn_degrees: float = 0


class Trip(Entry):
    start: tuple[float, float]
    goal: tuple[float, float]
    heading_degrees: float = 0


class MapFile(Entry):
    version: Literal[1] = 1
    size: tuple[Metres, Metres]
    round: list[Round] = Field([], max_length=MAX_OBSTACLES)
    square: list[Square] = Field([], max_length=MAX_OBSTACLES)
    robot: list[Trip] = Field(min_length=1, max_length=MAX_ROBOTS)


def _parse(path: Path) -> MapFile:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES:,} bytes, which is too large for a map.")
    try:
        return MapFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as fault:
        raise UserError(f"{path} is not valid TOML: {fault}") from None
    except ValidationError as faults:
        lines = [
            " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
            + ": "
            + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].lower())
            for fault in faults.errors()
        ]
        raise UserError(f"{path}: {'; '.join(lines)}.") from None


def read_map(path: Path) -> Map:
    """Entries are named in messages as they are counted in the file, from 1."""
    file = _parse(path)
    shapes = {
        f"round {i}": obstacle(*entry.centre, radius=entry.diameter / 2)
        for i, entry in enumerate(file.round, 1)
    } | {
        f"square {i}": obstacle(
            *entry.centre, side=entry.side, turn=math.radians(entry.turn_degrees)
        )
        for i, entry in enumerate(file.square, 1)
    }
    for end in ("start", "goal"):
        places = {i: getattr(trip, end) for i, trip in enumerate(file.robot, 1)}
        for i, (x, y) in places.items():
            if min(x, y, file.size[0] - x, file.size[1] - y) < ROBOT_RADIUS_M:
                raise UserError(f"{path}: robot {i}'s {end} is outside the room, or in its wall.")
            for name, shape in shapes.items():
                if clearance(shape[0], x, y) < ROBOT_RADIUS_M:
                    raise UserError(f"{path}: at its {end}, robot {i} would be in {name}.")
        for i, j in combinations(places, 2):
            if math.dist(places[i], places[j]) < 2 * ROBOT_RADIUS_M:
                raise UserError(f"{path}: robots {i} and {j} would overlap at their {end}s.")
    layout = Map(
        file.size,
        np.concatenate([np.zeros(0, OBSTACLE), *shapes.values()]).view(OBSTACLE),
        np.array([(*trip.start, math.radians(trip.heading_degrees)) for trip in file.robot]),
        np.array([trip.goal for trip in file.robot]),
    )
    for i, length in enumerate(layout.shortest_paths, 1):
        if length == 0:
            raise UserError(f"{path}: robot {i} starts on its goal.")
        if length == math.inf:
            raise UserError(f"{path}: robot {i} has no way through to its goal.")
    return layout
