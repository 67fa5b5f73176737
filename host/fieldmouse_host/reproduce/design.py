"""What an experiment is: variants, each run once for every seed, giving readings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Size:
    seeds: int
    matches: int  # of training, for the curves and Table 1
    stage_tests: int  # matches after a stage
    table_tests: int
    part_matches: int  # of training, for each of the parts
    part_tests: int
    episodes: int  # on the robots
    rooms: int  # in which a navigator is judged
    early_steps: int  # of a small robot's life, over which the learners are compared
    life_steps: int  # over which tuning is judged


FULL = Size(5, 300, 5, 40, 100, 24, 400, 100, 5000, 20_000)
QUICK = Size(3, 20, 2, 10, 20, 8, 100, 40, 2000, 5000)


class Reading(NamedTuple):
    measure: str
    value: float
    stage: int | None = None  # its place on a curve


@dataclass(frozen=True)
class Variant:
    title: str
    run: Callable[[int, Size], Iterable[Reading]]  # given the seed
    seed_factor: int = 1  # a comparison that must be close takes more seeds
    about: str = ""  # a sentence that defines it, in the report and the manual


@dataclass(frozen=True)
class Experiment:
    variants: Mapping[str, Variant]
    baseline: str  # the variant that the others are compared with, seed by seed
