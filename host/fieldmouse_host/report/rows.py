"""A match as the rows of 16-bit numbers that replay.js plays, and describes."""

import math
from array import array
from itertools import pairwise
from typing import Any, NamedTuple, get_args

import numpy as np

from fieldmouse.soccer import SKILLS, scene
from fieldmouse_sim.soccer.rules.referee import CALLS
from fieldmouse_sim.soccer.world.leagues import BALL, BODIES, FRAME_HZ, TEAM

from ..logs.outcome import ScoreChange, score_changes
from ..logs.reader import LogReader
from ..logs.snapshot import SNAPSHOT_EVERY_FRAMES, Phase, Snapshot


class Refereeing(NamedTuple):
    """The end of a row, or those columns of all the rows. -1 means "not known"."""

    blue_goals: Any
    yellow_goals: Any
    seconds: Any  # of the clock
    tenths: Any
    half: Any
    blue_attacks: Any
    phase: Any  # its place in PHASES
    call: Any  # its place in CALLS
    awarded: Any  # 0 for blue, and 1 for yellow


ROWS_A_SECOND = FRAME_HZ / SNAPSHOT_EVERY_FRAMES
ROW_WORDS = 3 * BODIES + BALL + len(Refereeing._fields)
UNSEEN = -(2**15)
PHASES = get_args(Phase)


def of_snapshots(snapshots: list[np.record]) -> np.ndarray:
    shots = np.array(snapshots)
    phase = np.where(shots["phase"] == scene.PLAYING, *map(PHASES.index, ("playing", "restart")))
    phase[-1] = PHASES.index("full time")
    refereeing = Refereeing(
        blue_goals=shots["goals"][:, 0],
        yellow_goals=shots["goals"][:, 1],
        seconds=shots["played_frames"] // FRAME_HZ,
        tenths=shots["played_frames"] % FRAME_HZ * 10 // FRAME_HZ,
        half=shots["half"] + 1,
        blue_attacks=1 - 2 * shots["half"],
        phase=phase,
        call=shots["call"],
        awarded=np.full(len(shots), -1),
    )
    poses = np.round(1000 * shots["poses"].reshape(len(shots), -1))
    return np.column_stack([poses, shots["actions"], *refereeing])


def changes_in(snapshots: list[np.record]) -> list[ScoreChange]:
    return [
        ScoreChange(
            "goal", row / ROWS_A_SECOND, int(now.played_frames) / FRAME_HZ, *now.goals.tolist()
        )
        for row, (before, now) in enumerate(pairwise(snapshots), 1)
        if now.goals.tolist() != before.goals.tolist()
    ]


def of_log(log: LogReader) -> tuple[np.ndarray, list[ScoreChange], Snapshot]:
    """With the changes of the score, and the last snapshot."""
    rows, changes = array("h"), list[ScoreChange]()
    last = next(log.entries()).snapshot
    for _, _, snapshot in log.entries():
        changes += score_changes(last, snapshot)
        last = snapshot
        while len(rows) <= ROW_WORDS * ROWS_A_SECOND * (snapshot.time + 0.5 / FRAME_HZ):
            rows.extend([*_bodies(snapshot), *_refereeing(snapshot)])
    result = array("h", _refereeing(last))
    rows[-len(result) :] = result
    return np.array(rows), changes, last


def _bodies(snapshot: Snapshot) -> list[int]:
    poses: list[float | None] = [None] * (3 * BALL) + [snapshot.ball.x, snapshot.ball.y, 0]
    actions = [-1] * BALL
    for robot in snapshot.robots:
        if robot.number < TEAM:
            body = TEAM * (robot.team == "yellow") + robot.number
            heading = math.remainder(robot.heading or 0, math.tau)
            poses[3 * body : 3 * body + 3] = robot.x, robot.y, heading
            actions[body] = SKILLS.index(robot.action) if robot.action in SKILLS else -1
    return [UNSEEN if n is None or abs(n) > 32 else round(1000 * n) for n in poses] + actions


def _refereeing(snapshot: Snapshot) -> Refereeing:
    seconds, tenths = divmod(int(10 * snapshot.clock + 1e-6), 10)
    return Refereeing(
        blue_goals=snapshot.blue_goals,
        yellow_goals=snapshot.yellow_goals,
        seconds=seconds,
        tenths=tenths,
        half=snapshot.half,
        blue_attacks=snapshot.blue_attacks,
        phase=PHASES.index(snapshot.phase),
        call=CALLS.index(snapshot.call) if snapshot.call in CALLS else -1,
        awarded={"blue": 0, "yellow": 1, None: -1}[snapshot.awarded],
    )
