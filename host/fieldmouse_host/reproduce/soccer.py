"""The first paper's experiments: Q(lambda) on its seven inputs, five a side, against `fixed`."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from fieldmouse.fwnn import FuzzyQ
from fieldmouse_sim.soccer.evaluation import Side, play_matches
from fieldmouse_sim.soccer.match import Result
from fieldmouse_sim.soccer.training.q_learning import Plan, best_of, candidates
from fieldmouse_sim.soccer.world.leagues import LEAGUES

from ..models import shipped
from .design import Experiment, Reading, Size, Variant
from .trainer import Trainer

STATISTICS = ("possession", "opponent_half", "box_entries", "action_errors", "penalties_conceded")
STAGE_STEPS = 1000
TESTED_STAGES = (0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 400, 900)
# At the wavelets' own rates a table is too jumpy, and signed values run to their limit. These did
# best of the factors that docs/reproduce.md lists.
TABULAR_FACTOR, SIGNED_FACTOR = 0.04, 0.02


def _readings(results: Iterable[Result], stage: int | None = None) -> Iterator[Reading]:
    results = list(results)
    margins = [result.goal_difference for result in results]
    yield Reading("goal_difference", fmean(margins), stage)
    yield Reading("won", fmean(margin > 0 for margin in margins), stage)
    for name in STATISTICS:
        yield Reading(name, fmean(getattr(result, name) for result in results), stage)


def _table_row(side: Side, seed: int, size: Size) -> Iterator[Reading]:
    return _readings(play_matches(side, "fixed", LEAGUES["mirosot"], size.table_tests, seed))


def _learned(seed: int, size: Size) -> Iterator[Reading]:
    trainer = Trainer(Plan(matches=size.matches, seed=seed))
    stages = list(TESTED_STAGES)
    # Table 1's matches are numbered from 0, and the curve's follow them.
    tests = range(size.table_tests, size.table_tests + size.stage_tests)
    for number in range(size.matches):
        for _ in trainer.train_match(number):
            if stages and trainer.net.steps >= STAGE_STEPS * stages[0]:
                yield from _readings(map(trainer.test, tests), stages.pop(0))
    yield from _table_row(best_of(candidates(trainer.net, trainer.plan)), seed, size)


def _shipped(seed: int, size: Size) -> Iterator[Reading]:
    return _table_row(FuzzyQ.load(shipped.path("mirosot")), seed, size)


def _part(
    title: str,
    about: str,
    form: str | None = None,
    rate_factor: float = 1,
    seed_factor: int = 1,
    **plan: Any,
) -> Variant:
    """How well a greedy team plays changes by luck from match to match of its training. So each
    of the last few is followed by a test, and no version is picked."""

    def run(seed: int, size: Size) -> Iterator[Reading]:
        trainer = Trainer(Plan(matches=size.part_matches, seed=seed, **plan), form, rate_factor)
        results = []
        for number in range(size.part_matches):
            for _ in trainer.train_match(number):
                pass
            if number >= size.part_matches - size.part_tests:
                results.append(trainer.test(number))
        return _readings(results)

    return Variant(title, run, seed_factor, about)


TEAMS = Experiment(
    {
        "learned": Variant(
            "Learned by the paper's method",
            _learned,
            about="Q(λ) on the paper's inputs and reward, and then the best of several versions.",
        ),
        "fixed": Variant(
            "Fixed roles",
            lambda seed, size: _table_row("fixed", seed, size),
            about="The opponents' own strategy, in which each shirt number keeps one role.",
        ),
        "shipped": Variant(
            "The shipped team",
            _shipped,
            about="One model that was coached on a computer, so its seeds vary only the matches.",
        ),
    },
    baseline="fixed",
)
PARTS = Experiment(
    {
        "firmware": _part(
            "The firmware's learner",
            "FuzzyQ in fixed point, with the paper's inputs and reward, and its wavelets tuned.",
            seed_factor=2,
        ),
        "float": _part(
            "Float instead of fixed point",
            "The same learning rule in floating point.",
            "lobe",
            seed_factor=2,
        ),
        "tuning_off": _part("Wavelet tuning off", "The fuzzy terms never move.", tune_rate=0),
        "progress_reward": _part(
            "Progress instead of the paper's reward",
            "It is paid for goals, and for moving the ball up the pitch.",
            reward="progress",
        ),
        "tabular": _part(
            "Tabular Q-learning",
            "Each input is cut into thirds, and no rules are blended. It is in floats, with its "
            f"rates multiplied by {TABULAR_FACTOR}.",
            "crisp",
            TABULAR_FACTOR,
        ),
        "signed": _part(
            "The paper's signed wavelet",
            "Memberships can be negative. It is in floats, with its rates multiplied by "
            f"{SIGNED_FACTOR}.",
            "signed",
            SIGNED_FACTOR,
        ),
        "rule_selection": _part(
            "The paper's selection",
            "Each rule picks an action, and their numbers are averaged.",
            selection="rule",
        ),
    },
    baseline="firmware",
)
