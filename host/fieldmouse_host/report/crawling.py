"""The part of the demo's report in which a crawler learns to walk."""

from dataclasses import dataclass

import numpy as np

from ..pages.plots import Mark, Plot, Series, figures
from .markup import heading, paragraph

WINDOW_S = 20


@dataclass(frozen=True)
class Crawls:
    speeds_cm_s: np.ndarray  # by life and by second: the mean of the WINDOW_S before
    best_cm_s: float  # of any gait
    bar: float  # the share of that speed which counts as walking

    @property
    def median_cm_s(self) -> np.ndarray:
        return np.median(self.speeds_cm_s, axis=0)

    @property
    def walking_s(self) -> int | None:
        """When the median first reached the bar."""
        seconds = np.flatnonzero(self.median_cm_s >= self.bar * self.best_cm_s)
        return int(seconds[0]) if len(seconds) else None

    @property
    def last_minute_cm_s(self) -> float:
        return float(np.median(self.speeds_cm_s[:, -1:-61:-WINDOW_S].mean(axis=1)))

    def headline(self) -> str:
        if self.walking_s is None:
            return "A crawler did not learn to walk"
        return f"A crawler learned to walk in {self.walking_s / 60:.1f} minutes"

    def outcome(self) -> str:
        return (
            f"In its last minute it crawled at {self.last_minute_cm_s:.1f} cm/s, and the best "
            f"gait that its arm allows gives {self.best_cm_s:.1f} cm/s."
        )


def summary(crawls: Crawls) -> str:
    walked = "never reached" if crawls.walking_s is None else f"took {crawls.walking_s} s to reach"
    return paragraph(
        "A simulated crawler with two servos was told only how far each move took it.",
        f"Starting from nothing, it {walked} {crawls.bar:.0%} of the best speed, which counts as",
        "walking.",
        crawls.outcome(),
    )


def section(crawls: Crawls) -> str:
    minutes, lives = np.arange(len(crawls.median_cm_s)) / 60, len(crawls.speeds_cm_s)
    each = [
        Series("" if life else f"Each of {lives} robots", minutes, speeds, style="faint", colour=0)
        for life, speeds in enumerate(crawls.speeds_cm_s.round(2))
    ]
    plot = Plot(
        title="Speed, cm/s",
        x_label="minutes since it was switched on",
        series=[*each, Series("Their median", minutes, crawls.median_cm_s.round(2), colour=0)],
        levels=[Mark(crawls.best_cm_s, "the best gait")],
        marks=[] if crawls.walking_s is None else [Mark(crawls.walking_s / 60, "walking")],
    )
    return (
        heading("The crawler")
        + paragraph(
            f"The example program crawler.py drove {lives} simulated robots, and the summary gives",
            "their median. Its learner is FuzzyDyna, which learns what each move does and",
            f"practises on that model. Each speed is the mean of the {WINDOW_S} seconds before,",
            "and includes the random moves by which a robot explores.",
        )
        + figures(plot)
    )
