"""Readings gathered over seeds into figures with 95% intervals, and those as a CSV file."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from fieldmouse_sim.numerics.confidence import mean_interval
from fieldmouse_sim.storage.files import replacing

from .design import Reading
from .jobs import EXPERIMENTS, Job

SHARES = (
    *("won", "possession", "opponent_half", "action_errors"),
    *("arrived", "collided", "swing", "score", "last_score"),
)
# Table 1 of Duan, Li and Xu.
PAPER = {
    "learned": {"opponent_half": 0.675, "box_entries": 11, "action_errors": 0.165},
    "fixed": {"opponent_half": 0.539, "box_entries": 7, "action_errors": 0.208},
}


@dataclass(frozen=True)
class Figure:
    experiment: str
    variant: str
    measure: str
    stage: int | None
    mean: float
    low: float
    high: float
    # From the experiment's baseline, over the seeds that both have.
    difference: float | None
    difference_low: float | None
    difference_high: float | None
    paper: float | None
    seeds: list[int]
    values: list[float]  # for each seed

    @property
    def change(self) -> tuple[float, float, float] | None:
        if self.difference is None or self.difference_low is None or self.difference_high is None:
            return None
        return self.difference, self.difference_low, self.difference_high


def gather(jobs: Iterable[Job], results: Mapping[Job, list[Reading]]) -> list[Figure]:
    """In the order of `jobs`, whatever order the results came in."""
    series: dict[tuple[str, str, str, int | None], dict[int, float]] = defaultdict(dict)
    for job in jobs:
        for measure, value, stage in results[job]:
            series[job.experiment, job.variant, measure, stage][job.seed] = value
    figures = []
    for (experiment, variant, measure, stage), values in series.items():
        mean, low, high = mean_interval(values.values())
        if measure in SHARES:
            low, high = max(low, 0.0), min(high, 1.0)
        base = series.get((experiment, EXPERIMENTS[experiment].baseline, measure, stage), {})
        gaps = [value - base[seed] for seed, value in values.items() if seed in base]
        difference = mean_interval(gaps) if gaps and base is not values else (None, None, None)
        in_table = experiment == "soccer" and stage is None
        paper = PAPER.get(variant, {}).get(measure) if in_table else None
        key, each = (experiment, variant, measure, stage), (list(values), list(values.values()))
        figures.append(Figure(*key, mean, low, high, *difference, paper, *each))
    return figures


def _cell(value: object) -> object:
    if isinstance(value, list):
        return f"[{', '.join(str(_cell(item)) for item in value)}]"
    return round(value, 6) if isinstance(value, float) else value


def write_csv(path: Path, figures: list[Figure], versions: dict[str, str]) -> None:
    made_with = "; ".join(f"{name} {version}" for name, version in versions.items())
    with replacing(path) as unfinished, unfinished.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*(field.name for field in fields(Figure)), "versions"])
        writer.writerows([*map(_cell, asdict(figure).values()), made_with] for figure in figures)


def read_csv(path: Path) -> tuple[list[Figure], str]:
    """The figures, and the versions that made them."""
    with path.open(newline="", encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    figures = [
        Figure(experiment, variant, measure, *(json.loads(cell or "null") for cell in numbers))
        for experiment, variant, measure, *numbers, _ in rows
    ]
    return figures, rows[0][-1]
