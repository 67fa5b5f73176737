"""The armv6m build on emulated ARM: exact counts of instructions, and memory."""

import re
import tempfile
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

import bench_board
import bench_footprint
from fieldmouse_host.boards.build import build_firmware

from .rows import SEED, Row, verdict

TITLE = "On ARM, in instructions and bytes"
# The most instructions for the mean, if there is an aim for that, and for the worst.
AIMS = {
    "FuzzyQ.step": (50_000, 70_000),
    "FuzzyQ.best": (0, 20_000),
    "Soccer frame": (0, 150_000),
    **{
        f"Classifiers.step, {kind}": (25_000, 100_000)
        for kind in ("accuracy", "strength", "seeded navigator", "unseeded navigator")
    },
}
EXAMPLES = {
    "pico-hc12": "soccer on a Pico",
    "esp32-espnow": "soccer with an ESP32's drivers",
    "pico-nrf24-navigator": "a navigator on a Pico",
}
HEAP_KB, WITH_CODE_KB = 80, 128


def _cost(name: str, cost: bench_board.Cost) -> Row:
    aims = zip(("Mean", "Worst"), AIMS.get(name, (0, 0)), (cost.mean, cost.worst), strict=True)
    aim = ". ".join(verdict(f"{of} {most:,}", count <= most) for of, most, count in aims if most)
    work = re.sub(r"\w+\.\w+", r"`\g<0>`", name)
    return Row(work, f"Mean {cost.mean:,}, worst {cost.worst:,}", aim=aim)


def _memory(example: str, used: bench_footprint.Footprint) -> Row:
    whole = used.heap + used.native
    met = used.heap <= 1024 * HEAP_KB and whole <= 1024 * WITH_CODE_KB
    return Row(
        f"Memory, {EXAMPLES[example]} (`{example}.toml`)",
        f"Heap {used.heap:,}, with native code {whole:,}",
        aim=verdict(f"{HEAP_KB} and {WITH_CODE_KB} KB", met),
    )


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        build_firmware(Path(folder))
        yield from starmap(_cost, bench_board.figures(Path(folder), SEED).items())
    yield from starmap(_memory, bench_footprint.figures().items())
