"""The figures of docs/online.md."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from math import inf
from statistics import geometric_mean
from typing import Any

from fieldmouse_sim.online.agents import Maker, fuzzy_dyna, fuzzy_q, tile_coding
from fieldmouse_sim.online.held_out import HELD_OUT
from fieldmouse_sim.online.life import LIFE_STEPS, Life, life, median_steps
from fieldmouse_sim.online.task import CHANGES, Task
from fieldmouse_sim.online.tasks import TASKS

from .tables import head, row

FIRST_SEED, SEEDS = "61000", "5"
LEARNERS: dict[str, Maker] = {
    "FuzzyDyna": fuzzy_dyna,
    "FuzzyQ": fuzzy_q,
    "Tile coding": tile_coding,
}
# The best that searches found for each of TASKS.
TILE_SETTINGS = ("tilings", "tiles", "gamma", "trace_decay", "rate", "explore", "optimism")
TUNED_TILES = (
    (8, 7, 0.955, 0.9, 0.33, 0.02, 2.1),
    (16, 5, 0.984, 0.949, 0.245, 0.129, 5.15),
    (16, 3, 0.985, 0.879, 0.157, 0.007, 0),
    (16, 9, 0.961, 0.864, 0.524, 0.006, -2.34),
    (16, 4, 0.968, 0.789, 0.396, 0.004, -2.3),
    (16, 5, 0.985, 0.836, 0.475, 0.004, -0.52),
)


def _tuned_tiles(task: Task, seed: int) -> Any:
    settings = dict(zip(TILE_SETTINGS, TUNED_TILES[TASKS.index(type(task))], strict=True))
    return tile_coding(task, seed, **settings)


def _lives(kind: type[Task], make: Maker, first_seed: str, seeds: str, **how: Any) -> list[Life]:
    tasks = {seed: kind(seed) for seed in range(int(first_seed), int(first_seed) + int(seeds))}
    return [life(task, make(task, seed), **how) for seed, task in tasks.items()]


def _steps(median: float) -> str:
    return "never" if median == inf else f"{median:,.0f}"


def _mean(medians: Iterable[float]) -> str:
    """Never counts as the whole life."""
    return f"{geometric_mean(min(median, LIFE_STEPS) for median in medians):,.0f}"


def _kept(lives: Sequence[Life]) -> str:
    return f"({sum(lived.ends_competent for lived in lives)} of {len(lives)})"


def _competence(
    kinds: Sequence[type[Task]], learners: dict[str, Maker], live: Callable[..., list[Life]]
) -> None:
    """Median steps to competence, and in brackets how many lives end competent."""
    head("Task", *learners)
    medians, lives = [], []
    for kind in kinds:
        lives.append([live(kind, make) for make in learners.values()])
        medians.append([median_steps(one.competent_at for one in cell) for cell in lives[-1]])
        cells = zip(medians[-1], lives[-1], strict=True)
        row(kind.name, *(f"{_steps(median)} {_kept(cell)}" for median, cell in cells))
    columns = zip(zip(*medians, strict=True), zip(*lives, strict=True), strict=True)
    totals = (f"{_mean(each)} {_kept(list(chain(*cells)))}" for each, cells in columns)
    row("Geometric mean", *totals)


def report(first_seed: str = FIRST_SEED, seeds: str = SEEDS) -> None:
    learners = LEARNERS | {"Tile coding, tuned to the task": _tuned_tiles}
    _competence(TASKS, learners, partial(_lives, first_seed=first_seed, seeds=seeds))


def held_out(first_seed: str = FIRST_SEED, seeds: str = SEEDS) -> None:
    _competence(HELD_OUT, LEARNERS, partial(_lives, first_seed=first_seed, seeds=seeds))


def changes(first_seed: str = FIRST_SEED, seeds: str = SEEDS) -> None:
    """Median steps to be competent again."""
    head("Task", *(f"{name}, {change}" for name in LEARNERS for change in CHANGES))
    for kind in TASKS:
        cells = (
            _lives(kind, make, first_seed, seeds, change=change, stop_early=True)
            for make in LEARNERS.values()
            for change in CHANGES
        )
        medians = (median_steps(lived.recovered_in for lived in lives) for lives in cells)
        row(kind.name, *map(_steps, medians))
