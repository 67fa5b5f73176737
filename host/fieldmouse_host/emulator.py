"""Robots that are real 32-bit MicroPython processes, each behind a pseudo-terminal. POSIX only."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

import serial

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.lcs import Classifiers

from .arm import micropython_command
from .build import build_firmware
from .errors import UserError
from .squad import open_port

EXIT_TIMEOUT_S = 30
MAIN = """
from fieldmouse.emulated import serve
from fieldmouse.{task}.robot import Robot
from fieldmouse.{task} import {agent}
from {module} import {learner}
model = {learner}.load({path!r})
serve(Robot, {agent}(model, {number}, learning={learning}))
model.save({path!r})
"""
TASKS = {FuzzyQ: ("soccer", "Player", 96), Classifiers: ("navigation", "Navigator", 64)}  # heap, KB

Model = TypeVar("Model", FuzzyQ, Classifiers)


@contextmanager
def _robot(model: Path, learner: type, number: int, learning: bool) -> Iterator[serial.SerialBase]:
    task, agent, heap_kb = TASKS[learner]
    names = {
        "task": task,
        "agent": agent,
        "module": learner.__module__,
        "learner": learner.__name__,
    }
    script = MAIN.format(path=str(model), number=number, learning=learning, **names)
    command = micropython_command(model.parent, script, heap_kb)
    robot_end, host_end = os.openpty()
    os.set_blocking(robot_end, False)  # like a UART with no timeout
    port = open_port(os.ttyname(host_end))
    os.close(host_end)
    # In a session of its own, Ctrl-C reaches only the host, which then hangs up in good order.
    process = subprocess.Popen(
        command, stdin=robot_end, stdout=robot_end, stderr=subprocess.PIPE, start_new_session=True
    )
    os.close(robot_end)
    try:
        yield port
    finally:
        port.close()
        try:
            _, complaint = process.communicate(timeout=EXIT_TIMEOUT_S)
        finally:
            process.kill()
        if process.returncode:
            raise UserError(f"Robot {number}'s MicroPython failed:\n{complaint.decode()}")


@contextmanager
def emulated_robots(nets: list[Model], learning: bool) -> Iterator[Sequence[serial.SerialBase]]:
    """Boot a robot with each model, and yield their ports. Then `nets` has what they learned."""
    with tempfile.TemporaryDirectory(prefix="fieldmouse-") as name:
        folder = Path(name)
        build_firmware(folder)
        models = [folder / f"robot-{number}.fm" for number in range(len(nets))]
        for net, model in zip(nets, models, strict=True):
            net.save(model)
        try:
            with ExitStack() as robots:
                yield [
                    robots.enter_context(_robot(model, type(nets[0]), number, learning))
                    for number, model in enumerate(models)
                ]
        finally:
            nets[:] = [type(nets[0]).load(model) for model in models]
