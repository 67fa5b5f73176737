"""What a log says of its match or trip: how the result came about, and whether it is final."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from .snapshot import SHOOT_OUT, Snapshot
from .trip import Navigator, TripSnapshot

ENDINGS = {
    "waiting": "had not set off",
    "not seen": "had not set off",
    "under way": "was under way",
    "arrived": "has arrived",
    "gave up": "gave up, since it was getting no nearer",
    "restarted": "restarted, and no longer knows where it is. Check its battery, and give --from",
    "lost link": "stopped answering. Check its power and its radio",
    "collided": "collided",
}


class ScoreChange(NamedTuple):
    kind: Literal["goal", "correction"]
    time: float
    clock: float
    blue: int  # the score afterwards
    yellow: int


def score_changes(before: Snapshot, now: Snapshot) -> Iterator[ScoreChange]:
    blue, yellow = now.blue_goals - before.blue_goals, now.yellow_goals - before.yellow_goals
    if now.blue_correction is None or now.yellow_correction is None:
        # In a log without corrections, a goal is known by the whistle that comes with it.
        whistle = (before.phase, before.call, before.awarded) != (now.phase, now.call, now.awarded)
        corrected = (0, 0) if whistle and sorted((blue, yellow)) == [0, 1] else (blue, yellow)
    else:
        corrected = (
            now.blue_correction - (before.blue_correction or 0),
            now.yellow_correction - (before.yellow_correction or 0),
        )
    if corrected != (blue, yellow):
        given = now.blue_goals - corrected[0], now.yellow_goals - corrected[1]
        yield ScoreChange("goal", now.time, now.clock, *given)
    if any(corrected):
        yield ScoreChange("correction", now.time, now.clock, now.blue_goals, now.yellow_goals)


def clock_text(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def ending(last: Snapshot, whole: bool) -> str:
    """Nothing for the whole log of a finished match."""
    if not whole:
        return f"The log is cut off or damaged after {last.time:.1f} s." + (
            " The score may not be final." * (last.phase != "full time")
        )
    if last.phase == "full time":
        return ""
    if last.half == SHOOT_OUT:
        return "The match ended in a shoot-out, whose end the referee does not announce."
    return f"The match is unfinished: it ended at {clock_text(last.clock)}, before full time."


def trip_ending(last: TripSnapshot, whole: bool) -> str:
    """Nothing for the whole log of a `goto` that ran to its end."""
    if not whole:
        return f"The log is cut off or damaged after {last.time:.1f} s."
    return "" if last.phase == "finished" else "The command was ended with robots under way."


def askew_sonars(robots: Iterable[Navigator]) -> list[str]:
    return [
        f"Robot {robot.number}'s sonar at {sonar.degrees:g} degrees seems to point another way."
        for robot in robots
        for sonar in robot.sonars
        if sonar.askew
    ]


def describe_journeys(last: TripSnapshot) -> list[str]:
    """A line for each robot, and for each sonar that needs straightening."""
    lines = []
    for robot in last.robots:
        line = f"Robot {robot.number} {ENDINGS[robot.progress]}."
        if robot.x is not None and robot.y is not None:
            line += f" It reckons that it is at {robot.x:.2f} {robot.y:.2f}"
            true = robot.true_x is not None and robot.true_y is not None
            line += f", and it is really at {robot.true_x:.2f} {robot.true_y:.2f}." if true else "."
        elif robot.seen is False:
            line += " Vision does not see it."
        lines.append(line)
    return lines + askew_sonars(last.robots)
