"""Whether a learning curve had settled."""

import warnings
from collections.abc import Mapping, Sequence
from statistics import fmean

from fieldmouse_sim.numerics.confidence import CONFIDENCE

from .words import Form, between

LEAST_STAGES = 3


def settling(stages: Mapping[int, Sequence[float]], measure: str, form: Form) -> str:
    """A sentence on the second half of a curve. `stages` has each trial's results, by how much
    training came before it. A slope is judged by regression, and swings by analysis of variance."""
    from scipy.stats import f_oneway, linregress

    late = {at: values for at, values in stages.items() if at >= max(stages) / 2}
    if len(late) < LEAST_STAGES:
        return "Training was too short to tell whether it had settled."
    means = list(map(fmean, late.values()))
    during = f"over its second half, {measure}"
    if min(means) == max(means):
        return f"Training had settled: {during} stayed at {form(means[0])}."
    with warnings.catch_warnings(action="ignore"):  # of trials in which every result is the same
        _, swing_chance = f_oneway(*late.values())
    points = [(at, value) for at, values in late.items() for value in values]
    slope, _, _, slope_chance, _ = map(float, linregress(*zip(*points, strict=True)))  # pyright: ignore[reportArgumentType]
    spread = between(min(means), max(means), form)
    if slope_chance < 1 - CONFIDENCE:
        way = "rising, so more training may help" if slope > 0 else "falling"
        return f"Training had not settled: {during} ranged from {spread}, and was still {way}."
    if swing_chance < 1 - CONFIDENCE:
        return f"Training had not settled: {during} swung from {spread}, more than luck explains."
    return (
        f"Training had settled, as far as these tests can tell: {during} ranged from {spread}, "
        "which is no more than luck explains."
    )
