"""Robots that are emulated Picos, flashed as `flash` would, and reached over USB."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...boards.image import first_slot, image
from ...boards.wiring import bare
from ...common.errors import UserError
from ...link.line import Line
from . import URL, flash
from .process import Remote

Learned = dict[str, bytes]  # a robot's files in learned/, by their paths


class Lockstep:
    """The host's clock. The chips run only while the host sleeps on it, and all as far."""

    def __init__(self) -> None:
        self.chips: dict[int, Any] = {}  # each is a Remote, or has its methods
        self._now_s = 0.0

    def perf_counter(self) -> float:
        return self._now_s

    def sleep(self, seconds: float, /) -> None:
        running = [chip for chip in self.chips.values() if not chip.ending]
        for chip in running:
            chip.start(seconds)
        for chip in running:
            chip.wait()
        self._now_s += seconds
        self.check()

    def check(self) -> None:
        for number, chip in self.chips.items():
            if chip.ending and chip.ending.fault:
                raise UserError(f"Robot {number}'s MicroPython failed:\n{chip.ending.fault}")


@contextmanager
def running(
    task: str,
    robots: dict[int, Learned],
    options: dict[str, int],
    wired: dict[str, Any] | None = None,
    clock: Lockstep | None = None,
) -> Iterator[tuple[list[Line], bytes]]:
    """Boot the robot of each number, and yield their lines and key. Then `robots` has what they
    have saved. `wired` is the firmware's settings, if anything is on their pins."""
    key, uf2, clock = secrets.token_bytes(16), flash.find_uf2(), clock or Lockstep()
    flash.micropython(uf2)  # a wrong file is refused here, and not by each process
    print("Starting the emulated Picos.", file=sys.stderr)
    try:
        for number, learned in robots.items():
            # New robots keep their models' own seeds, and so play as the simulator's do.
            reseed = list(learned) != [first_slot(task)]
            settings = wired or bare("rp2", "console", task, number) | {"options": options}
            settings = settings | {"number": number, "reseed": reseed, "lock_heap": True}
            disk = flash.disk_with(image(settings, "armv6m", key, None) | learned)
            clock.chips[number] = Remote(disk, uf2, secrets.randbits(64), settings)
        yield [Line(URL, True, chip, clock) for chip in clock.chips.values()], key
    finally:
        for chip in clock.chips.values():
            chip.interrupt()
        for number, chip in clock.chips.items():
            files = chip.finish().files
            saved = {name: files[name] for name in files if name.startswith("learned/")}
            robots[number] = saved or robots[number]
    clock.check()
