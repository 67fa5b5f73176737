"""The processor's time for commands that look after a robot, at two sizes of their job."""

import os
import resource
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, STDOUT
from unittest.mock import patch

from vssproto.simulation.packet_pb2 import Packet

from fieldmouse_host.emulator.pico.chip import HZ, Pico
from fieldmouse_host.emulator.pico.flash import disk_with
from fieldmouse_host.emulator.pico.script import execute
from fieldmouse_host.models import shipped

from . import COMMAND
from .harness.hidden_robot import HiddenRobot, random_setup
from .speed.commands import peak_mb_of, robot_link
from .speed.rows import SEED, cpu_s
from .tables import head, row

SECONDS = 4, 40
LEARNING = """
import time
from fieldmouse.fwnn import FuzzyQ
from fieldmouse.watch import watch
net = watch(FuzzyQ(2))
for step in range(1_000_000):
    net.step([step * 37 % 4096, step * 91 % 4096], step % 5)
    time.sleep_ms(20)
"""


def _used_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _kept_running(line: str, ready: str, meanwhile: Callable[[], object] = int) -> list[str]:
    """Once it has said that it is ready, its share of a core and its memory after each time."""
    with subprocess.Popen(
        [COMMAND, *line.split()], text=True, stdout=PIPE, stderr=STDOUT
    ) as process:
        try:
            next(said for said in process.stdout or () if ready in said)
            began, began_s, cells = time.perf_counter(), _used_s(process.pid), []
            for seconds in SECONDS:
                while time.perf_counter() < began + seconds:
                    meanwhile()
                    time.sleep(1 / 60)
                used_s = _used_s(process.pid) - began_s
                cells.append(f"For {seconds} s: {used_s:.2f} s, {peak_mb_of(process.pid):.0f} MB")
        finally:
            process.terminate()
    return cells


def _whole(line: str) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([COMMAND, *line.split()], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{sum(after[:2]) - sum(before[:2]):.1f} s"


def _serving() -> list[str]:
    wheels = [{"id": number, "wheel_left": 20, "wheel_right": 25} for number in range(3)]
    packet = Packet(cmd={"robot_commands": wheels}).SerializeToString()
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        with socket.socket(type=socket.SOCK_DGRAM) as spare:
            for one in (udp, spare):
                one.bind(("127.0.0.1", 0))
            vision, robots = udp.getsockname(), spare.getsockname()
        urls = "--vision firasim://{}:{} --robots firasim://{}:{}".format(*vision, *robots)
        return _kept_running(f"serve {urls}", "Waiting", lambda: udp.sendto(packet, robots))


def _identifying(frames_per_second: int) -> str:
    setup = random_setup(SEED)
    body = replace(setup.body, frames_per_second=frames_per_second)
    robot = HiddenRobot(replace(setup, body=body, encoders=(1, 1)), SEED)
    return f"{frames_per_second} frames a second: {cpu_s(robot.measured):.1f} s"


def _emulating() -> str:
    execute(pico := Pico(disk_with({})), "")
    began_cycles = pico.busy_cycles
    used_s = cpu_s(lambda: execute(pico, "sum(n * n % 7 for n in range(100_000))"))
    return f"{used_s * HZ / (pico.busy_cycles - began_cycles):.1f} s for each busy second"


def report() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, FIELDMOUSE_HOME=f"{folder}/home", PYTHONUNBUFFERED="1"),
    ):
        shutil.copy(shipped.path("mirosot"), "team.fm")
        Path("learning.py").write_text(LEARNING)
        head("Work", "Processor's time", "Ten times the job")
        row("An emulated Pico", _emulating(), "")
        _identifying(30)  # so that the simulator has been compiled
        row("`identify`, with its simulated robot", *map(_identifying, (60, 600)))
        row("`install --board pico --to`", _whole("install --board pico --to lib"), "")
        trips = {"One place": "5 2", "Ten places": "5 2 1 2 " * 5}
        goto = "goto --robots sim:// --json"
        _whole(f"{goto} 5 2")  # likewise
        row("`goto`, simulated", *(f"{n}: {_whole(f'{goto} {way}')}" for n, way in trips.items()))
        with robot_link() as link:
            row("`drive`, standing", *_kept_running(f"drive {link} --no-browser", "http"))
        row("`serve`", *_serving())
        watching = "watch --emulate learning.py --no-browser"
        row("`watch --emulate`, 50 steps a second", *_kept_running(watching, "http"))
