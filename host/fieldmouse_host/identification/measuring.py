"""From a robot under a camera to the figures of its settings."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from fieldmouse_sim.soccer.world.body import LIMITS

from ..boards.settings import FULL_MM_S, TRACK_MM
from ..common.errors import UserError
from .experiment import Experiment
from .fitting import Fit, fit
from .odometry import delay_and_track
from .trials import Trial, WatchedRobot

SECONDS = 60
UNCONTROLLED_S = 38  # of those, for a robot with encoders
CONTROLLED_M_S = 0.45  # its dashes under speed control end once they are as fast as any shake
WORST_RESIDUAL_M = 0.015
LIMITED = 0.95  # of the speed that its largest command was due, under which it had met its limit
WANTED_ACCURACY = 0.1


@dataclass(frozen=True)
class Measurement:
    figures: dict[str, int]  # by their keys in the settings
    notes: list[str]
    uncontrolled: dict[str, int]  # with encoders, the lag and the dead band of the motors alone


def _fitted(trials: list[Trial], most_command_m_s: float, delay_s: float | None) -> Fit:
    found = fit(trials, most_command_m_s, delay_s)
    if found.residual_m > WORST_RESIDUAL_M:
        raise UserError(
            f"The robot's motion fits no body: it is {1000 * found.residual_m:.0f} mm out on "
            "average. Check that the field is clear, its wheels are clean and vision is steady."
        )
    return found


def _full_speed_mm_s(found: Fit, full_mm_s: int) -> float:
    model = found.model
    if model.top_speed < LIMITED * model.gain * (found.most_command_m_s - model.dead_band):
        return 1000 * model.top_speed
    return model.gain * (full_mm_s - 1000 * model.dead_band)  # it goes on rising in a line


def measure(
    robot: WatchedRobot,
    full_mm_s: int,
    progress: Callable[[float], object] = lambda seconds: None,
) -> Measurement:
    """`full_mm_s` is the full speed that the robot was flashed with, right or wrong."""
    robot.find()
    began_s, encoders = robot.now(), robot.has_encoders

    def experiment(controlled: bool, seconds: float, fastest_m_s: float = math.inf) -> list[Trial]:
        robot.control_speed(controlled)
        trials = Experiment(robot, full_mm_s, lambda: progress(robot.now() - began_s))
        return trials.run(began_s + seconds, fastest_m_s)

    # Speed control hides how much power a speed takes, so the motors are first tried without it.
    trials = experiment(False, UNCONTROLLED_S if encoders else SECONDS)
    controlled = experiment(True, SECONDS, CONTROLLED_M_S) if encoders else []
    delay_s, track_m = delay_and_track(trials + controlled) if encoders else (None, None)
    found = _fitted(trials, full_mm_s / 1000, delay_s)
    model, found_mm_s, notes, uncontrolled = found.model, _full_speed_mm_s(found, full_mm_s), [], {}
    figures = {
        "full_speed_mm_s": found_mm_s,
        "track_mm": 1000 * (track_m or model.track),
        "motor_lag_ms": 1000 * model.lag,
        "dead_band_mm_s": 1000 * model.dead_band * found_mm_s / full_mm_s,  # a share of the power
        "frames_per_second": robot.frames_per_second,
        "delay_ms": 1000 * model.delay,
    }
    if encoders:
        uncontrolled = {name: round(figures[name]) for name in ("motor_lag_ms", "dead_band_mm_s")}
        model = _fitted(controlled, math.inf, delay_s).model
        figures |= {"motor_lag_ms": 1000 * model.lag, "dead_band_mm_s": 1000 * model.dead_band}
        notes.append(
            "The lag and the dead band are what is left of them under speed control. Without it "
            "they are {} ms and {} mm/s.".format(*uncontrolled.values())
        )
        if abs(found_mm_s / full_mm_s - 1) > WANTED_ACCURACY:
            notes.append("Speed control uses the full speed, so flash it and measure it once more.")
    elif 2 * found.errors.lag > WANTED_ACCURACY * model.lag:
        notes.append(
            f"Lag and delay look much alike, and here {2000 * found.errors.lag:.0f} ms of one may "
            "belong to the other. Their sum is right, which is what matters most in play."
        )
    for name, (low, high) in (
        LIMITS | {"track_mm": TRACK_MM, "full_speed_mm_s": FULL_MM_S}
    ).items():
        if name in figures and not low <= round(figures[name]) <= high:
            notes.append(f"{name} was {figures[name]:.0f}, but can only be from {low} to {high}.")
            figures[name] = min(max(figures[name], low), high)
    return Measurement({name: round(value) for name, value in figures.items()}, notes, uncontrolled)
