"""Navigators' boards, on the desktop or as emulated Picos, with bodies in a simulated room."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fieldmouse.lcs import Classifiers
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.navigation.body import SECTOR_DEGREES, Body, sonars_at
from fieldmouse_sim.navigation.floor import STEP_S, Floor
from fieldmouse_sim.navigation.maps import Map

from ..boards.image import first_slot
from ..link.line import Line
from .desktop import DesktopBoard
from .hardware import Sensed
from .pico.robots import Lockstep, running
from .pico.team import file_of

URL = "sim://"


class Room(Lockstep):
    """The host's clock, which also moves the bodies. `numbers` are those of the map's robots, and
    `firmware` is the settings that they all have. By default the body is just as that says."""

    def __init__(
        self,
        layout: Map,
        numbers: list[int],
        firmware: dict[str, Any],
        seed: int,
        body: Body | None = None,
    ) -> None:
        super().__init__()
        self.numbers, self._firmware = numbers, firmware
        body = body or Body(
            sonars_at(*(SECTOR_DEGREES * sector for *_, sector in firmware["sonars"])),
            top_speed_mm_s=firmware["motors"]["scales"][1],
            track_mm=firmware["options"]["track_mm"],
        )
        self.floor = Floor(layout, body, seed)
        self._left_s = STEP_S  # of the floor's step

    def sleep(self, seconds: float, /) -> None:
        while seconds >= self._left_s:
            super().sleep(self._left_s)
            seconds, self._left_s = seconds - self._left_s, STEP_S
            self._step()
        super().sleep(seconds)
        self._left_s -= seconds

    def _step(self) -> None:
        boards = [self.chips[number] for number in self.numbers]
        self.floor.step([board.powers for board in boards])
        sensed = map(Sensed, self.floor.rolled_mm.tolist(), self.floor.ranges_mm())
        for board, own in zip(boards, sensed, strict=True):
            board.sensed = own

    @contextmanager
    def boards(self, model: Classifiers, on_picos: bool) -> Iterator[tuple[list[Line], bytes]]:
        """Boot them, and yield their lines and key."""
        if on_picos:
            held = {number: {first_slot("navigation"): file_of(model)} for number in self.numbers}
            with running("navigation", held, {}, self._firmware, self) as connection:
                yield connection
            return
        key, copies = secrets.token_bytes(16), independent_copies(model, len(self.numbers), 0)
        for number, own in zip(self.numbers, copies, strict=True):
            self.chips[number] = DesktopBoard(self._firmware | {"number": number}, own, key)
        yield [Line(URL, True, board, self) for board in self.chips.values()], key
