"""Playing one match frame by frame, with our robots in this process or behind a link."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fieldmouse.soccer import scene
from fieldmouse.soccer.robot import STOP_AFTER_MS
from fieldmouse_sim.soccer import game
from fieldmouse_sim.soccer.leagues import FRAME_HZ
from fieldmouse_sim.soccer.match import Match

from .errors import UserError
from .squad import Squad

LOCK_STEP_TIMEOUT_S = 20.0
SILENT_FRAMES = STOP_AFTER_MS * FRAME_HZ // 1000
GIVE_UP_FRAMES = 10 * FRAME_HZ
SNAPSHOT_EVERY_FRAMES = 3


@dataclass
class Record:
    """What happened, as far as the match got."""

    frames: int = 0
    missed_reports: int = 0
    snapshots: list[np.record] = field(default_factory=list)
    wheels: "hashlib._Hash" = field(default_factory=hashlib.sha256)  # our commands, frame by frame


class Relay:
    """Moves team 0's simulated bodies by what the robots behind a link report."""

    def __init__(self, match: Match, squad: Squad, real_time: bool) -> None:
        self._match = match
        self._squad = squad
        self._real_time = real_time
        self._silent_frames = [0] * squad.robots

    def drive(self, time_left_s: float) -> int:
        """Returns how many robots did not answer."""
        briefing = self._match.game.briefings[0]
        if self._real_time:
            reports = self._squad.exchange(briefing, time_left_s, SILENT_FRAMES)
        else:
            reports = self._squad.exchange(briefing, LOCK_STEP_TIMEOUT_S)
        for number in range(self._squad.robots):
            if report := reports.get(number):
                self._silent_frames[number] = 0
                self._match.command(number, report.action, report.left_mm_s, report.right_mm_s)
                continue
            self._silent_frames[number] += 1
            if not self._real_time:
                raise UserError(f"Robot {number} has not answered for {LOCK_STEP_TIMEOUT_S:g} s.")
            if self._silent_frames[number] == SILENT_FRAMES:
                self._match.command(number, 0, 0, 0)
        if min(self._silent_frames) >= GIVE_UP_FRAMES:
            raise UserError("No robot answers. Check the ports, and that the robots are running.")
        return self._squad.robots - len(reports)


def play(
    match: Match,
    record: Record,
    squad: Squad | None = None,
    real_time: bool = False,
    each_second: Callable[[], object] = lambda: None,
) -> None:
    """Play to full time. Unless in real time, the world waits for every robot's answer."""
    relay = Relay(match, squad, real_time) if squad else None
    state = match.game
    referee, ours = state.referee, state.bodies[: match.league.robots]
    left, right = ours["left"], ours["right"]
    frame_end = time.monotonic()
    while referee.phase != scene.FULL_TIME:
        frame_end = max(frame_end, time.monotonic() - 1 / FRAME_HZ) + 1 / FRAME_HZ
        game.begin_frame(state)
        if relay:
            record.missed_reports += relay.drive(frame_end - time.monotonic())
        game.finish_frame(state)
        record.wheels.update(left.tobytes() + right.tobytes())
        if record.frames % SNAPSHOT_EVERY_FRAMES == 0:
            record.snapshots.append(match.snapshot())
        record.frames += 1
        if record.frames % FRAME_HZ == 0:
            each_second()
        if real_time:
            time.sleep(max(0.0, frame_end - time.monotonic()))
