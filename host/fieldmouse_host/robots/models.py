"""Pulling robots' models, and pushing one to them."""

from pathlib import Path
from typing import Any

from fieldmouse.navigation.view import SONARS
from fieldmouse_sim.learners.arrays import heap_bytes_of

from ..boards.image import BOOT_BYTES
from ..boards.sonars import lacking_degrees
from ..common.errors import UserError
from ..common.home import replaced_folder
from ..common.outputs import prepare_file
from ..common.terminal import transfer
from ..link.rpc import RpcClient
from ..models.loading import read_model, read_model_for
from .fetching import fetch
from .selection import RobotSelection


def pull(selection: RobotSelection, folder: Path, force: bool = False) -> dict[int, str]:
    """Returns each robot's file, by its number."""
    with selection.robots() as robots:
        paths = {robot.number: folder / f"robot-{robot.number}.fm" for robot in robots}
        for path in paths.values():
            prepare_file(path, force)
        for robot in robots:
            fetch(robot, paths[robot.number])
    return {number: str(path) for number, path in paths.items()}


def _check_room(number: int, facts: dict[str, Any], needed_bytes: int) -> None:
    """A model that loaded but left no room for the rest would keep the robot from booting."""
    room_bytes = facts["model_bytes"] + max(facts["free_heap_bytes"] - BOOT_BYTES, 0)
    if needed_bytes > room_bytes:
        raise UserError(
            f"This will not fit: the model needs {needed_bytes:,} bytes of heap, and robot "
            f"{number} has room for {room_bytes:,}."
        )


def _check_sonars(number: int, facts: dict[str, Any], label: bytes) -> None:
    """Firmware of version 0.1.0 does not say which it has."""
    fitted = {sector for sector in range(SONARS) if facts.get("sonar_sectors", 0) >> sector & 1}
    if degrees := lacking_degrees(label, fitted):
        raise UserError(
            f"This model needs sonars that robot {number} lacks, at these degrees: {degrees}. "
            "Train one for it with `fieldmouse train navigation --robot robot.toml -o rover.fm`, "
            "where robot.toml holds its settings. No robot's model was replaced."
        )


def _back_up(robot: RpcClient, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        fetch(robot, folder / f"robot-{robot.number}.fm")
    except OSError as fault:
        raise UserError(
            f"Cannot keep robot {robot.number}'s model in {folder}: {fault.strerror}. It has not "
            "been replaced. Use `fieldmouse pull`, and then push with --no-backup."
        ) from None


def push(selection: RobotSelection, model_file: Path, backup: bool = True) -> dict[str, Any]:
    learner = read_model(model_file)
    folder = replaced_folder()
    with selection.robots() as robots:
        models = [read_model_for(robot.task, model_file) for robot in robots]
        for robot in robots:
            facts = robot.describe()
            _check_room(robot.number, facts, heap_bytes_of(learner))
            _check_sonars(robot.number, facts, learner.label)
        for robot, model in zip(robots, models, strict=True):
            if backup:
                _back_up(robot, folder)
            with transfer(f"Pushing to robot {robot.number}") as progress:
                robot.push(model, progress)
    numbers = [robot.number for robot in robots]
    return {"robots": numbers, "replaced": str(folder) if backup else None}
