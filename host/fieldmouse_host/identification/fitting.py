"""Fitting a model of a robot to its trials, by least squares.

A wheel's steady speed is its command, less the dead band, times a gain, up to a top speed. The
robot nears that speed with a lag, but no faster than its tyres' grip allows. Turning on the spot
has its own lag and grip, since it depends on how the mass is spread. The camera shows all this
after a delay.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from .trials import Trial

OUTLIER_M = 0.004  # a larger error counts for less: a command was lost, or the patch misread
LIMIT_PENALTY = 1.25  # or a top speed would be made up to explain one lost command


class Model(NamedTuple):
    """In metres and seconds."""

    gain: float
    dead_band: float  # of the command
    top_speed: float
    track: float
    delay: float
    lag: float
    grip: float
    turning_lag: float
    turning_grip: float


LOWEST = Model(0.01, 0, 0.02, 0.01, 0, 0.002, 0.5, 0.002, 0.5)
HIGHEST = Model(100, 4, 20, 1, 0.6, 2, 100, 2, 100)


@dataclass(frozen=True)
class Fit:
    model: Model
    errors: Model  # standard errors
    residual_m: float  # root mean square
    most_command_m_s: float


def _approach(
    speed: np.ndarray, target: np.ndarray, seconds: np.ndarray, lag: np.ndarray, grip: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distance gone and the speed reached, in slipping at first and then in lagging."""
    gap = target - speed
    slipping_s = np.clip(abs(gap) / grip - lag, 0, seconds)
    gained = np.sign(gap) * grip * slipping_s
    lagging_s, left = seconds - slipping_s, gap - gained
    closed = -left * np.expm1(-lagging_s / lag)
    distance = (speed + gained / 2) * slipping_s + target * lagging_s - closed * lag
    return distance, speed + gained + closed


class _Samples:
    """Every sighting of some trials, each with a row of its trial's commands and their times."""

    def __init__(
        self, trials: Sequence[Trial], most_command_m_s: float, half_track_m: float
    ) -> None:
        columns = max(len(trial.sent_s) for trial in trials)
        commands, sent_s = (
            np.zeros((len(trials), columns)),
            np.full((len(trials), columns + 1), 1e3),
        )
        for row, trial in enumerate(trials):
            commands[row, : len(trial.steps)] = [step.right_mm_s / 1000 for step in trial.steps]
            sent_s[row, : len(trial.sent_s)] = trial.sent_s - trial.sent_s[0]
        self._counts = np.array([len(trial.seen_s) for trial in trials])
        self._rows = rows = np.repeat(range(len(trials)), self._counts)
        self._commands = commands.clip(-most_command_m_s, most_command_m_s)[rows].T
        self._sent_s = sent_s[rows].T
        self._seen_s = np.concatenate([trial.seen_s - trial.sent_s[0] for trial in trials])
        turning = np.array([trial.is_turning for trial in trials])
        self._turning, self._half_track_m = turning[rows], half_track_m
        # A turn counts as the way that the wheels roll for it, so that all errors are lengths.
        self._seen_m = np.concatenate(
            [one.turned_rad * half_track_m if one.is_turning else one.ahead_m for one in trials]
        )

    def errors_m(self, values: np.ndarray) -> np.ndarray:
        model, turning = Model(*values), self._turning
        lag = np.where(turning, model.turning_lag, model.lag)
        grip = np.where(turning, model.turning_grip, model.grip)
        sizes = np.clip(model.gain * (abs(self._commands) - model.dead_band), 0, model.top_speed)
        spent_s = np.diff(np.minimum(self._sent_s, self._seen_s - model.delay), axis=0)
        rolled_m, speed = np.zeros((2, len(turning)))
        for target, seconds in zip(sizes * np.sign(self._commands), spent_s, strict=True):
            distance, speed = _approach(speed, target, seconds, lag, grip)
            rolled_m += distance
        errors = self._seen_m - rolled_m * np.where(
            turning, 2 * self._half_track_m / model.track, 1
        )
        # Where each trial began is known no better than any other sighting.
        return errors - (np.bincount(self._rows, errors) / self._counts)[self._rows]


def fit(trials: Sequence[Trial], most_command_m_s: float, delay_s: float | None) -> Fit:
    """A larger command than that does no more. The delay is fitted too, unless it is given. The
    first trial goes straight, at the command of the first that turns."""
    singles = [trial for trial in trials if len(trial.steps) == 1]
    spin = next(one for one in singles if one.is_turning)
    half_track_m = singles[0].speed_m_s * spin.seconds / abs(spin.totals()[2])
    fastest = max((one for one in singles if not one.is_turning), key=lambda one: one.speed_m_s)
    largest_m_s = max(abs(step.right_mm_s) for one in trials for step in one.steps) / 1000
    most_command_m_s = min(most_command_m_s, largest_m_s)
    gain = fastest.speed_m_s / min(abs(fastest.steps[0].right_mm_s) / 1000, most_command_m_s)
    first = Model(gain, 0.01, 0.95 * fastest.speed_m_s, 2 * half_track_m, 0.08, 0.06, 5, 0.06, 5)
    lowest, highest = LOWEST, HIGHEST
    if delay_s is not None:
        lowest, highest = lowest._replace(delay=delay_s), highest._replace(delay=delay_s + 1e-4)

    def solved(some: Sequence[Trial], start: Model, loss: str = "soft_l1") -> OptimizeResult:
        errors_m = _Samples(some, most_command_m_s, half_track_m).errors_m
        robust = {"loss": loss, "f_scale": OUTLIER_M}
        within = np.clip(start, lowest, highest)
        return least_squares(errors_m, within, bounds=(lowest, highest), x_scale=first, **robust)

    def cost(result: OptimizeResult) -> float:
        model = Model(*result.x)
        is_limited = model.top_speed < model.gain * (most_command_m_s - model.dead_band)
        return result.cost * (LIMIT_PENALTY if is_limited else 1)

    # Single steps come first: to and fro, a delay of a whole period would fit as well as none.
    rough = Model(*solved(singles, first).x)
    # A grip or a top speed that no trial reaches has no effect, so a fit never comes back from one.
    gripping = first._replace(gain=rough.gain, dead_band=rough.dead_band, delay=rough.delay)
    starts = rough, gripping, gripping._replace(top_speed=HIGHEST.top_speed / 2)
    best = Model(*min((solved(trials, start) for start in starts), key=cost).x)
    found = solved(trials, best, "arctan")  # from so near, outliers can count for nothing at all
    residual_m = float(np.sqrt(np.mean(found.fun**2)))
    errors = residual_m * np.linalg.norm(np.linalg.pinv(found.jac * first), axis=1) * first
    return Fit(Model(*found.x.tolist()), Model(*errors.tolist()), residual_m, most_command_m_s)
