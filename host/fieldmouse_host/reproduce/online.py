"""Learning in one life on small robots: the learners, and the soccer paper's wavelet tuning."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from fieldmouse_sim.online.agents import Maker, fuzzy_dyna, fuzzy_q, tile_coding
from fieldmouse_sim.online.held_out import HELD_OUT
from fieldmouse_sim.online.life import life
from fieldmouse_sim.online.task import Task
from fieldmouse_sim.online.tasks import TASKS

from .design import Experiment, Reading, Size, Variant

EARLY_CHECKS, TUNING_CHECKS = 20, 10
TUNE_RATE = 0.001  # the best of 0.0001, 0.001, 0.01 and 0.1, on other seeds
FEW_TERMS = 3
HURRIED_US = 1000


def _scores(kind: type[Task], make: Maker, seed: int, steps: int, checks: int) -> list[float]:
    task = kind(seed)
    lived = life(task, make(task, seed), steps=steps, every=steps // checks, whole_curve=True)
    return [check.score or 0.0 for check in lived.curve]


def _learners(kinds: Sequence[type[Task]]) -> Experiment:
    def variant(title: str, about: str, make: Maker) -> Variant:
        def run(seed: int, size: Size) -> Iterator[Reading]:
            curves = [_scores(kind, make, seed, size.early_steps, EARLY_CHECKS) for kind in kinds]
            means = list(map(fmean, zip(*curves, strict=True)))
            for number, mean in enumerate(means, 1):
                yield Reading("score", mean, number * size.early_steps // EARLY_CHECKS)
            yield Reading("score", fmean(means))
            yield Reading("last_score", means[-1])

        return Variant(title, run, about=about)

    variants = {
        "tiles": variant("Tile coding", "True online SARSA(λ) in floats.", tile_coding),
        "dyna": variant(
            "FuzzyDyna", "It learns what each action does, and plans with that model.", fuzzy_dyna
        ),
        "hurried_dyna": variant(
            "FuzzyDyna with little planning",
            f"It plans for {HURRIED_US:,} µs of a Pico's time in each step.",
            partial(fuzzy_dyna, think_us=HURRIED_US),
        ),
        "q": variant("FuzzyQ", "Fuzzy Q(λ), with its default settings.", fuzzy_q),
        "plain_q": variant(
            "FuzzyQ without shaping",
            "It has shaping=False, and the defaults that go with that.",
            partial(fuzzy_q, shaping=False),
        ),
    }
    return Experiment(variants, baseline="tiles")


def _squeezed(kind: type[Task]) -> type[Task]:
    """The same task, with readings that cover an off-centre third of their range."""

    def sense(task: Task) -> Sequence[float]:
        return [0.2 + reading / 3 for reading in kind.sense(task)]

    return type(kind.__name__, (kind,), {"sense": sense})


def _tuning(kinds: Sequence[type[Task]], **settings: Any) -> Experiment:
    def variant(title: str, tune_rate: float) -> Variant:
        make = partial(fuzzy_q, tune_rate=tune_rate, **settings)

        def run(seed: int, size: Size) -> Iterator[Reading]:
            curves = (_scores(kind, make, seed, size.life_steps, TUNING_CHECKS) for kind in kinds)
            yield Reading("score", fmean(map(fmean, curves)))

        return Variant(title, run, seed_factor=2)

    variants = {"fixed": variant("Fixed terms", 0), "tuned": variant("Tuned terms", TUNE_RATE)}
    return Experiment(variants, baseline="fixed")


LEARNERS = {"online": _learners(TASKS), "online_held_out": _learners(HELD_OUT)}
TUNING = {
    "tuning_usual": _tuning(TASKS),
    "tuning_few": _tuning(TASKS, terms=FEW_TERMS),
    "tuning_misplaced": _tuning(list(map(_squeezed, TASKS))),
}
