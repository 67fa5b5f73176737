"""Feeds an armed robot on ARM random, damaged, foreign and replayed frames."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.link import messages
from fieldmouse.soccer import scene
from fieldmouse_host.emulator.qemu import micropython_command

from .harness.scripted import KEY, ROBOT, ScriptedHost
from .harness.whole_build import WHOLE_HEAP_KB, build_firmware

PITCH = (1100, 900, 200, 150, 250, 350, 400)
# The clock stands still, so the robot stays armed throughout. Last comes one genuine frame.
RUN = """
import micropython
def run(robot):
    moves, steps, allocated = wheels.moves, net.steps, micropython.mem_total()
    while robot.poll(0):
        pass
    allocated = micropython.mem_total() - allocated
    moves, steps = wheels.moves - moves, net.steps - steps
    port.source = open("{folder}/genuine", "rb")
    before = wheels.moves
    robot.poll(0)
    print(moves, steps, allocated, wheels.moves - before)
run(robot)
"""


def _world(random: np.random.Generator) -> np.ndarray:
    """One in which a robot would drive."""
    world = random.integers(-800, 800, scene.World.WORDS)
    world[:6] = scene.PLAYING, 0, 0, 0, 2, 2**11 - 1
    return world


def _frames(host: ScriptedHost, played: list[bytes], count: int) -> Iterator[bytes]:
    random = np.random.default_rng(0)
    foreign, earlier = ScriptedHost(key=bytes(16)), ScriptedHost(session=2)
    foreign.counter = earlier.counter = 10**6
    for i in range(count):
        world = _world(random)
        match i % 8:
            case 0:
                yield random.bytes(77)
            case 1:  # of the right form, with a counter that is likely to be fresh
                yield bytes([0x1E, 0x90 | i >> 3 & 15, *random.integers(0x80, 0x100, 91)])
            case 2 | 3:
                frame = bytearray(host.world(world))
                for bit in random.choice(8 * len(frame), 1 + i % 3, replace=False):
                    frame[bit >> 3] ^= 1 << (bit & 7)
                yield bytes(frame)
            case 4 | 5:  # another team; then ours, as recorded with another robot boot or host
                other = foreign if i % 8 == 4 else earlier
                opening = (other.hello, lambda o=other: o.join((9, 9)))
                yield opening[i >> 3 & 1]() if i % 80 < 16 else other.world(world)
            case 6:
                yield played[i // 8 % len(played)]
            case _:
                yield host.world(world)[: random.integers(1, 76)] + b"\x00"


def attack(firmware: Path, count: int) -> list[int]:
    """Moves, learning steps and bytes allocated; then the moves for one genuine frame."""
    host, random = ScriptedHost(), np.random.default_rng(1)
    played = [host.hello(), host.join(), host.say(messages.ARM, PITCH)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        FuzzyQ(7, 3, 5, shaping=False).save(folder / "net.fm")
        greeting_bytes = sum(map(len, played))
        played += [host.world(_world(random)) for _ in range(20)]
        with (folder / "frames").open("wb") as file:
            file.writelines(played)
            file.writelines(_frames(host, played, count))
        host.frame = 21
        (folder / "genuine").write_bytes(host.world(_world(random)))
        sizes = {"greeting_bytes": greeting_bytes, "chunk_bytes": len(played[-1])}
        script = ROBOT.format(folder=folder, number=1, key=KEY, **sizes)
        script += "for _ in range(20):\n    robot.poll(0)\n" + RUN.format(folder=folder)
        return list(
            map(
                int,
                subprocess.check_output(
                    micropython_command(firmware, script, WHOLE_HEAP_KB)
                ).split(),
            )
        )


def report() -> None:
    with tempfile.TemporaryDirectory() as built:
        build_firmware(Path(built))
        moves, steps, allocated, genuine = attack(Path(built), 1_000_000)
    print(
        f"A million bad frames: {moves} moves, {steps} steps learned, {allocated} bytes allocated"
    )
    print(f"One genuine frame after them: {genuine} move")
