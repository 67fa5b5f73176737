"""Each command as a new process at a terminal, by the clock, once its code has been compiled."""

import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
import tty
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import cv2

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_host.common.home import key_path
from fieldmouse_host.emulator.arm import emulated_robots
from fieldmouse_host.models import shipped
from fieldmouse_host.vision.renderer import Renderer
from fieldmouse_host.vision.settings_file import write_settings

from .. import COMMAND
from .rows import SEED, Row

TITLE = "Commands, second run"


@dataclass(frozen=True)
class Run:
    working_s: float  # until it first shows progress or a result
    done_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.done_s:.1f} s and {self.peak_mb:.0f} MB"


def peak_mb_of(pid: int) -> float:
    """Not from `wait4`, whose figure starts at the parent's."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def _run(line: str, to_the_end: bool = True) -> Run:
    """TERMINAL in the line stands for the terminal, as a port."""
    screen, terminal = os.openpty()
    tty.setraw(terminal)
    command = [COMMAND, *line.replace("TERMINAL", os.ttyname(terminal)).split()]
    started, peak_mb, shown, working_s = time.perf_counter(), 0, b"", 0
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, process_group=0) as process:
        os.close(terminal)
        with suppress(OSError):  # until the terminal closes
            while to_the_end or not shown:
                peak_mb = max(peak_mb, peak_mb_of(process.pid))
                if select.select([screen], [], [], 0.02)[0]:
                    shown += os.read(screen, 4096)
                    working_s = working_s or time.perf_counter() - started
            os.killpg(process.pid, signal.SIGKILL)
    done_s = time.perf_counter() - started
    os.close(screen)
    if process.returncode > 0:
        raise RuntimeError(f"fieldmouse {line} failed: {shown.decode(errors='replace')}")
    return Run(working_s or done_s, done_s, peak_mb)


def _row(name: str, line: str, whole: bool = True) -> Row:
    """RUN in the line stands for which run it is. If not `whole`, it is ended once working."""
    _run(line.replace("RUN", "first"), whole)
    run = _run(line.replace("RUN", "second"), whole)
    measured = f"Working in {run.working_s:.2f} s" + f", done in {run.done_s:.2f} s" * whole
    return Row(name, measured)


def _growth(line: str, usual: int, unit: str) -> str:
    sizes = (usual, 10 * usual)
    return "; ".join(
        f"{n:,} {unit}: {_run(line.replace('SIZE', str(n)).replace('RUN', 'first'))}" for n in sizes
    )


def _sized(name: str, line: str, usual: int, unit: str) -> Row:
    """SIZE in the line stands for how much to do: one, the usual, and ten times that."""
    row = _row(name, line.replace("SIZE", "1"))
    return replace(row, tenfold=_growth(line, usual, unit))


def _learning() -> Iterator[Row]:
    seed = f"--seed {SEED}"
    yield _row("`train soccer`", f"train soccer -o team-RUN.fm {seed}", whole=False)
    yield _row("`train navigation`", f"train navigation -o rover-RUN.fm {seed}", whole=False)
    cart = f"train gym:CartPole-v1 -o cart-RUN.fm {seed} --attempts 1 --steps 1000 --trials 1"
    yield _row("`train gym:CartPole-v1`, 1,000 steps", cart)
    yield _sized("`evaluate`, one match", f"evaluate team.fm {seed} --matches SIZE", 10, "matches")
    yield _sized(
        "`evaluate`, one room", f"evaluate shipped:navigation {seed} --episodes SIZE", 20, "rooms"
    )
    yield _row("`rules`", "rules team.fm")
    yield _row("`demo`", f"demo --folder demo-RUN {seed}", whole=False)
    yield _row("`reproduce`", f"reproduce --quick -o RUN.html {seed}", whole=False)


def _playing() -> Iterator[Row]:
    match = f"match team.fm --seed {SEED} --log RUN-SIZE.mcap --minutes SIZE"
    yield _sized("`match`, one minute", match, 5, "minutes")
    short = match.replace("-SIZE", "-emulated").replace("SIZE", "0.02")
    yield _row("`match --robots arm://`, 72 frames", f"{short} --robots arm://")
    _run("match team.fm --minutes 1 --keep kept")
    yield _row("`merge`", "merge kept/robot-1.fm kept/robot-2.fm -o merged-RUN.fm")
    yield _sized("`replay --json`, its log", "replay first-SIZE.mcap --json", 5, "minutes")


def _seeing() -> Iterator[Row]:
    renderer = Renderer(seed=SEED)
    cv2.imwrite("table.png", renderer.still)
    write_settings(Path("calibration.toml"), renderer.settings)
    yield _row("`patches`", "patches -o RUN.pdf")
    yield _row("`calibrate --no-window`", "calibrate --source table.png --no-window")
    yield _row("`vision`, one picture", "vision --source table.png")


@contextmanager
def robot_link() -> Iterator[str]:
    """An emulated robot that the commands can reach, and the options with which they do."""
    with emulated_robots({1: FuzzyQ.load("team.fm")}, {}) as ((line,), key):
        key_path("bench").write_bytes(key)
        with open(os.open(line.url, os.O_RDWR | os.O_NOCTTY)):  # so that it sees no hang-up
            line.close()
            yield f"--robots {line.url} --team bench --id 1"


def _robots() -> Iterator[Row]:
    yield _row("`flash --to`", "flash --board pico --to RUN-board --model team.fm")
    with robot_link() as link:
        yield _row("`doctor`, with an emulated robot", f"doctor {link}")
        yield _row("`param`, likewise", f"param {link}")
        yield _row("`pull`, likewise, 44 KB", f"pull RUN-pulled {link}")
        yield _row("`push`, likewise", f"push kept/robot-1.fm --no-backup {link}", whole=False)
    stop = "stop --team bench --robots TERMINAL"
    yield _row("`stop --robots`, to its first frame", stop, whole=False)


def rows() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, FIELDMOUSE_HOME=f"{folder}/home", TERM="xterm"),
    ):
        shutil.copy(shipped.path("mirosot"), "team.fm")
        yield _row("`--help`", "--help")
        yield _row("`stop`", "stop")
        for group in (_learning, _playing, _seeing, _robots):
            yield from group()
