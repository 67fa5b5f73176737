"""A made-up match, for the log and the page."""

from msgspec.structs import replace

from fieldmouse_host.logs.snapshot import Ball, Robot, Setup, Snapshot
from fieldmouse_host.logs.writer import MatchLog
from fieldmouse_sim.soccer.world.leagues import LEAGUES

SETUP = Setup(LEAGUES["vsss"], "Mice", "Voles")
VALUES = (0.5, -0.25, 0.75, 0.0, 0.125)
RULES = ("If ball in midfield: pass", "If ball near our goal: clear")


def snapshot(frame, **changes):
    """Blue scores at 6 s, and yellow at 8 s. Yellow's robot 1 is never seen."""
    robots = (
        Robot("blue", 0, -0.7, 0.0, 1.5, "keep goal", battery_mv=8100, link=1.0),
        Robot(
            "blue",
            1,
            -0.3,
            0.2,
            0.0,
            "pass",
            VALUES,
            RULES,
            -120,
            300,
            7420,
            0.8,
            None,
            (0.4, 0.002),
        ),
        Robot("yellow", 0, 0.7, 0.0, -1.5),
        Robot("yellow", 1),
    )
    time, ball = frame / 60, Ball(frame % 600 / 1000, -0.1)
    plain = Snapshot(time, time, 1, "playing", int(time >= 6), int(time >= 8), 1, ball, robots)
    return replace(plain, **changes)


def refereed(frame, **changes):
    """With the operator's corrections, which the first logs lack."""
    return snapshot(frame, **{"blue_correction": 0, "yellow_correction": 0} | changes)


def record(path, frames=600, setup=SETUP, last="full time"):
    with MatchLog(path, setup) as log:
        for frame in range(frames - 1):
            log.write(refereed(frame))
        log.write(refereed(frames - 1, phase=last))
    return path


def cut_off(path):
    """Takes away the index, as a crash would."""
    data = path.read_bytes()
    summary_start = int.from_bytes(data[-28:-20], "little")
    path.write_bytes(data[: summary_start - 20])
    return path
