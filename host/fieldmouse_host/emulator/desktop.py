"""A navigator's firmware in this process, with stand-ins for its drivers."""

import math
import secrets
from collections import deque
from functools import partial
from typing import Any

from fieldmouse.lcs import Classifiers
from fieldmouse.link.session import Session, open_codec
from fieldmouse.motors.supervisor import Supervisor
from fieldmouse.motors.wheels import Wheels
from fieldmouse.native import words
from fieldmouse.navigation.floor.robot import LAYOUTS, Robot
from fieldmouse.navigation.view import FAR_MM, Ring
from fieldmouse_sim.navigation.sonar import CYCLE_MS, busy_ms

from .hardware import Sensed

FULL_DUTY = 65535


class _Chip:
    """It has no watchdog."""

    def watch(self, timeout_ms: int = 0) -> "_Chip":
        return self

    feed = unwatch = watch


class _Port:
    """The robot's end of the cable."""

    def __init__(self) -> None:
        self.chunk, self.to_robot, self.to_host = bytearray(1), bytearray(), bytearray()

    def read(self) -> int:
        size = len(self.to_robot)
        if size:
            self.chunk, self.to_robot = self.to_robot, bytearray()
        return size

    def write(self, frame: bytearray, size: int) -> None:
        self.to_host += frame[:size]


class _Sonars:
    """They fire in turn, and each reading is as old as its echo is long."""

    def __init__(self, sectors: list[int], insets_mm: list[int]) -> None:
        self._insets_mm = insets_mm
        self.ring = words(Ring.WORDS)
        self.ring[Ring.fitted] = sum(1 << sector for sector in sectors)
        self._turns, self._range_mm, self._due_s = deque(sectors), math.inf, 0.0

    def tick(self, now_s: float, sensed: Sensed) -> None:
        if now_s >= self._due_s:
            sector = self._turns[0]
            self.ring[sector] = min(max(self._range_mm - self._insets_mm[sector], 0), FAR_MM)
            self.ring[Ring.fresh] |= 1 << sector
            self._turns.rotate(-1)
            self._range_mm = sensed.ranges_mm[self._turns[0]]
            wait_ms = max(busy_ms(self._range_mm / 1000), CYCLE_MS / len(self._turns))
            self._due_s = now_s + wait_ms / 1000


class DesktopBoard:
    """To its host it is what an emulated Pico's `Remote` is. It answers no maintenance requests."""

    is_open, ending = True, None

    def __init__(self, firmware: dict[str, Any], model: Classifiers, key: bytes) -> None:
        self.sensed = Sensed()
        self._heeded: Sensed | None = None
        self._firmware, self._model, self._key = firmware, model, key
        self._port, self._now_s, self._duties = _Port(), 0.0, [0] * 4
        self.boot()

    def boot(self) -> None:
        firmware, model, key = self._firmware, self._model, self._key
        sectors = [sector for *_, sector in firmware["sonars"]]
        self._sonars = _Sonars(sectors, firmware["sonar_insets_mm"])
        self._um_per_count, full_mm_s = firmware["motors"]["scales"]
        pins = [partial(self._duties.__setitem__, pin) for pin in range(4)]
        bridges = [(*pins[:2], None), (*pins[2:], None)]
        counters = [partial(self._count, side) for side in range(2)]
        wheels = Wheels(bridges, counters, [], self._um_per_count, full_mm_s)
        codec, entropy = open_codec(LAYOUTS, key), secrets.token_bytes(6)
        session = Session(firmware["number"], model.KIND, codec, self._port, entropy)
        options = firmware["options"] | {"ranges_mm": self._sonars.ring}
        self.robot = Robot(model, session, Supervisor(wheels, _Chip()), **options)

    @property
    def powers(self) -> list[float]:
        return [(self._duties[pin] - self._duties[pin + 1]) / FULL_DUTY for pin in (0, 2)]

    def write(self, data: bytes) -> None:
        self._port.to_robot += data

    def read(self, size: int) -> bytes:
        data = bytes(self._port.to_host[:size])
        del self._port.to_host[:size]
        return data

    def close(self) -> None:
        """It runs on, as a robot does."""

    def start(self, seconds: float) -> None:
        if self._port.to_robot or self.sensed is not self._heeded:
            self._heeded = self.sensed
            self._sonars.tick(self._now_s, self.sensed)
            self.robot.poll(round(1000 * self._now_s))
        self._now_s += seconds

    def wait(self) -> None:
        """It has finished already."""

    def _count(self, side: int) -> int:
        return math.floor(1000 * self.sensed.rolled_mm[side] / self._um_per_count)
