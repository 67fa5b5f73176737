"""Trying `goto` without hardware: the room, the robots, and a camera above them."""

import math
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation.view import MAX_ROBOTS
from fieldmouse_sim.navigation.maps import Map, obstacle

from .. import examples
from ..boards.settings import Radio, Settings
from ..boards.wiring import Wiring, sees_ahead
from ..common.errors import UserError
from ..common.tomlfile import read_toml
from ..emulator.room import Room
from ..models.loading import read_pilot
from .localising import Place
from .planning import Plan
from .robots import no_encoders, too_few_sonars
from .trip import Sightings

USUAL_ROBOT = Path(*examples.__path__, "pico-hc12-navigator.toml")
CAMERA_NOISE = (0.005, 0.005, math.radians(1))


def usual_room() -> Map:
    """Six metres by four, with five robots' starts along its left wall."""
    obstacles = [obstacle(2.2, 1.8, radius=0.35), obstacle(3.9, 2.7, side=0.6, turn=0.5)]
    starts = np.array([(0.6, y, 0) for y in (2.0, 2.7, 1.3, 3.4, 0.6)])
    return Map((6, 4), np.concatenate(obstacles), starts, starts[:, :2])


def _check_free(layout: Map, place: tuple[float, ...]) -> None:
    if layout.free_space(*place[:2]) < layout.radius_m:
        (left, bottom), (right, top) = layout.corner, np.add(layout.corner, layout.size)
        raise UserError(
            f"A robot at {place[0]:g} {place[1]:g} would be in a wall or an obstacle. The room "
            f"goes from {left:g} {bottom:g} to {right:g} {top:g}."
        )


def placed(plan: Plan, named: list[int] | None) -> tuple[list[int], Map]:
    """The robots' numbers, and the room with their starts. By default they are the map's robots."""
    layout = replace(plan.layout or usual_room(), radius_m=plan.radius_m)
    numbers = named or [*range(len(plan.starts) or (len(layout.starts) if plan.layout else 0) or 1)]
    starts = np.array(plan.starts_of(numbers) or layout.starts[: len(numbers)], float)
    if len(starts) < len(numbers):
        raise UserError(f"This room has starts for {len(starts)} robots. Give each a --from.")
    if len(numbers) > MAX_ROBOTS:
        raise UserError(f"There can be {MAX_ROBOTS} robots at most.")
    for place in (*starts.tolist(), *plan.waypoints):
        _check_free(layout, place)
    if any(math.dist(*pair) < 2 * plan.radius_m for pair in combinations(starts[:, :2], 2)):
        raise UserError("Two robots would overlap at their starts.")
    return numbers, replace(layout, starts=starts)


def read_navigator(name: str | None) -> Classifiers:
    model = read_pilot(name or "shipped:navigation")
    if not isinstance(model, Classifiers):
        raise UserError(f"{name} is not a navigator's model file.")
    return model


def firmware_for(robot_file: Path | None, on_picos: bool) -> dict[str, Any]:
    """The settings that `flash` would give that robot, but on USB and with no battery."""
    path = robot_file or USUAL_ROBOT
    settings = read_toml(path, Settings, {"id": 0})
    if settings.task != "navigation":
        raise UserError(f'{path} is not for a navigator, which has role = "navigator".')
    settings = settings.model_copy(update={"radio": Radio(kind="usb"), "battery": None})
    board = "pico" if on_picos else settings.board or "pico"
    firmware = Wiring(settings, board, bytes(16), str(path)).firmware
    if not firmware["motors"]["encoders"]:
        raise no_encoders(f"The robot of {path}")
    if not sees_ahead(firmware):
        raise too_few_sonars(f"The robot of {path}")
    return firmware


class Overhead:
    """A view of a simulated room from above."""

    def __init__(self, room: Room, seed: int) -> None:
        self._room, self._random = room, np.random.default_rng(seed)

    def truth(self, number: int) -> tuple[Place, bool]:
        floor, index = self._room.floor, self._room.numbers.index(number)
        return Place(*floor.pose(index)), floor.collided(index)

    def sightings(self) -> Sightings:
        for number in self._room.numbers:
            seen = self._random.normal(self.truth(number)[0], CAMERA_NOISE)
            yield number, self._room.perf_counter(), Place(*seen.tolist())
