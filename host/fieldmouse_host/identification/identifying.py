"""`fieldmouse identify`, from the link and the camera that the user named to the settings file."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from fieldmouse.soccer.scene import MAX_TOP_MM_S
from fieldmouse_sim.soccer.world.leagues import LEAGUES, League

from ..boards.bodies import Figures
from ..common.errors import UserError
from ..common.names import one_of
from ..common.terminal import progress
from ..emulator import pico
from ..link.remote_wheels import RemoteWheels
from ..link.rpc import RpcClient
from ..match.pacing import live_frames
from ..match.settings import MatchSettings
from ..robots.selection import RobotSelection
from .measuring import SECONDS, Measurement, measure
from .saving import consistent, present_figures, save_figures, value_of
from .trials import WatchedRobot


def identify_robot(
    path: Path,
    selection: RobotSelection,
    where: MatchSettings,
    announce: Callable[[dict[str, Any], list[str]], None],
    league: str | None = None,
    patch: int | None = None,
    mass_g: int | None = None,
) -> None:
    """`announce` is given the figures before they are saved, so that a full disk loses none."""
    if not where.is_table or pico.URL in (selection.urls or ()):
        raise UserError("Only a real robot can be measured, with camera:// or ssl-vision://.")
    old = present_figures(path)
    named = league and one_of("league", league, LEAGUES)
    rules = LEAGUES[where.league or named or "vsss"]  # whose walls are the nearest
    numbers = selection.numbers or (None if old.id is None else [old.id])
    selection = replace(selection, team=selection.team or old.team, numbers=numbers)
    with selection.one_to_move() as robot:
        measured = _measured(robot, old, where, rules, robot.number if patch is None else patch)

    old = present_figures(path)  # it may have been edited meanwhile
    figures = consistent(measured.figures | ({"mass_g": mass_g} if mass_g else {}), old)
    notes = list(measured.notes)
    if not (mass_g or old.body.mass_g):
        notes.append("Motion does not show mass. Weigh the robot, and set mass_g in [body].")
    lines = []
    for key, value in figures.items():
        was = value_of(old, key)
        lines.append(f"{key:18}{value:6,}" + ("" if was in (None, value) else f"   (was {was:,g})"))
    announce({"figures": figures, "notes": notes}, lines + notes)
    kept = save_figures(path, figures)
    print(
        f"Wrote {path}." + f" The old file is {kept}." * bool(kept),
        "Flash your robots again to give them these figures.",
        file=sys.stderr,
    )


def flashed_speed(robot: RpcClient, old: Figures) -> int:
    """The robot is asked for its full speed, since the file may have changed meanwhile."""
    most_mm_s = next(row[3] for row in robot.parameters() if row[0] == "top_speed")
    if most_mm_s < MAX_TOP_MM_S:
        return most_mm_s
    # Faster robots give this limit too, as does every robot with firmware 0.1.0.
    if (written_mm_s := old.motors.full_speed_mm_s or 0) < MAX_TOP_MM_S:
        raise UserError(f"Robot {robot.number} has older firmware or settings. Flash it first.")
    return written_mm_s


def _measured(
    robot: RpcClient, old: Figures, where: MatchSettings, league: League, patch: int
) -> Measurement:
    if robot.task != "soccer":
        raise UserError(f"Robot {robot.number} is a navigator, which vision cannot follow.")
    full_mm_s = flashed_speed(robot, old)
    with (
        closing(live_frames(where.sightings(league, Counter()))) as frames,
        progress() as bar,
        RemoteWheels(robot.session, robot.number) as wheels,
    ):
        task = bar.add_task(f"Driving robot {robot.number}", total=SECONDS)
        watched = WatchedRobot(wheels, frames, league, (where.colour, patch))
        return measure(watched, full_mm_s, lambda seconds: bar.update(task, completed=int(seconds)))
