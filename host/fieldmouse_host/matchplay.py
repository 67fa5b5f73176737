"""Playing one match frame by frame, with our robots in this process or behind a link."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fieldmouse.soccer import SKILLS, scene
from fieldmouse_sim.soccer import game
from fieldmouse_sim.soccer.leagues import FRAME_HZ
from fieldmouse_sim.soccer.match import Match

from .relay import Relay
from .squad import Squad

SNAPSHOT_EVERY_FRAMES = 3


@dataclass
class Record:
    """What happened, as far as the match got."""

    frames: int = 0
    missed_reports: int = 0
    snapshots: list[np.record] = field(default_factory=list)
    wheels: "hashlib._Hash" = field(default_factory=hashlib.sha256)  # our commands, frame by frame


def play(
    match: Match,
    record: Record,
    squad: Squad | None = None,
    real_time: bool = False,
    each_second: Callable[[], object] = lambda: None,
) -> None:
    """Play to full time. The squad, if any, moves team 0."""
    relay = Relay(squad, FRAME_HZ, real_time)
    state = match.game
    referee, ours = state.referee, state.bodies[: match.league.robots]
    left, right = ours["left"], ours["right"]
    world = state.briefings[0, scene.WORLD :]
    while referee.phase != scene.FULL_TIME:
        game.begin_frame(state)
        for number, report in relay.frame([world]).items():
            action = min(report.action, len(SKILLS) - 1)  # the link has room for more
            match.command(number, action, report.left_mm_s, report.right_mm_s)
        record.missed_reports = relay.missed_reports
        game.finish_frame(state)
        record.wheels.update(left.tobytes() + right.tobytes())
        if record.frames % SNAPSHOT_EVERY_FRAMES == 0:
            record.snapshots.append(match.snapshot())
        record.frames += 1
        if record.frames % FRAME_HZ == 0:
            each_second()
