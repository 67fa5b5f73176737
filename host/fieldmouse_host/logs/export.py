"""A log as CSV, one row a frame, that a spreadsheet can open without running anything."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fieldmouse.navigation.view import SONARS
from fieldmouse.soccer import SKILLS
from fieldmouse_sim.storage.files import replacing

from ..common.sighting import Team
from .reader import LogReader
from .snapshot import Ball, Robot, Snapshot
from .trip import Navigator

MATCH = [name for name in Snapshot.__struct_fields__ if name not in ("ball", "robots")]
BALL = Ball.__struct_fields__
LISTS = ("values", "rules", "strengths")
ROBOT = [name for name in Robot.__struct_fields__ if name not in ("team", "number", *LISTS)]

# Where a formula could start. A spreadsheet that expects semicolons or tabs splits cells there.
FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-+=@])""")


def as_text(cell: object) -> object:
    return FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


@contextmanager
def _table(path: Path, head: list[str]) -> Iterator[Callable[[list[object]], object]]:
    """Yields a function that writes a row."""
    with (
        replacing(path) as unfinished,
        unfinished.open("w", encoding="utf-8-sig", newline="") as file,  # Excel needs the mark
    ):
        table = csv.writer(file)
        table.writerow(head)
        yield lambda row: table.writerow(map(as_text, row))


def write_csv(log: LogReader, robots: list[tuple[Team, int]], path: Path) -> None:
    """`robots` are the teams and numbers to give columns to."""
    own = [*ROBOT, *(f"value_{skill}" for skill in SKILLS)]
    head = [*MATCH, "blue_name", "yellow_name", *(f"ball_{name}" for name in BALL)]
    head += [f"{team}{number}_{name}" for team, number in robots for name in own]
    with _table(path, head) as write:
        for _, _, snapshot in log.entries():
            row = [getattr(snapshot, name) for name in MATCH]
            row += [log.setup.blue, log.setup.yellow]
            row += [getattr(snapshot.ball, name) for name in BALL]
            present = {(robot.team, robot.number): robot for robot in snapshot.robots}
            for key in robots:
                robot = present.get(key)
                cells = [*(getattr(robot, name) for name in ROBOT), *robot.values] if robot else []
                row += (cells + [None] * len(own))[: len(own)]
            write(row)


def write_trip_csv(log: LogReader, path: Path) -> None:
    """One row for each robot at each step."""
    own = [name for name in Navigator.__struct_fields__ if name != "sonars"]
    directions = [math.remainder(360 * sector / SONARS, 360) for sector in range(SONARS)]
    with _table(path, ["time", "phase", *own, *(f"range_mm_{d:g}" for d in directions)]) as write:
        for _, _, snapshot in log.entries():
            for robot in snapshot.robots:
                ranges_mm = {sonar.degrees: sonar.range_mm for sonar in robot.sonars}
                cells = [*(getattr(robot, name) for name in own), *map(ranges_mm.get, directions)]
                write([snapshot.time, snapshot.phase, *cells])
