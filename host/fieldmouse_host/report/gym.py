"""The reports of a model on a Gymnasium task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from fieldmouse.fwnn import FuzzyDyna
from fieldmouse.scaling import PARTS, read_label
from fieldmouse_sim.gym.evaluation import Net, Outcome
from fieldmouse_sim.gym.training import Training, Trial
from fieldmouse_sim.learners.arrays import heap_bytes_of
from fieldmouse_sim.numerics.confidence import mean_interval

from ..models.names import action_names, input_names
from ..pages.plots import Mark, Plot, Series, figures
from . import write_report
from .markup import Cell, Table, heading, opening, paragraph, share_bar, table
from .settling import settling
from .words import between, counted, listed, quoted, significant

RANDOM = "Random actions"


@dataclass(frozen=True)
class Test:
    name: str
    net: Net
    env: str
    env_args: dict[str, Any]
    threshold: float | None
    played: Sequence[Outcome]
    chance: Sequence[Outcome]  # of random actions, from the same starts

    @property
    def label(self) -> dict[str, Any]:
        return read_label(self.net.label)

    @property
    def columns(self) -> dict[str, Sequence[Outcome]]:
        return {RANDOM: self.chance, self.name: self.played}

    @property
    def action_shares(self) -> dict[str, float]:
        uses = np.sum([outcome.uses for outcome in self.played], axis=0)
        return dict(zip(action_names(self.net), uses / uses.sum(), strict=True))


def _totals(outcomes: Sequence[Outcome]) -> list[float]:
    return [outcome.total for outcome in outcomes]


def _what_it_is(test: Test) -> str:
    if isinstance(test.net, FuzzyDyna):
        kind = "a FuzzyDyna, which learns what each action does and practises on that model"
    elif "table" in test.label:
        kind = "a table with a value for each observation and action"
    else:
        kind = "a FuzzyQ, which learns the values of fuzzy rules by Q-learning"
    plan = test.label.get("plan", {})
    trained = ""
    if {"env", "attempts", "steps"} <= plan.keys():
        trained = (
            f"It was trained on {plan['env']}, in {counted(plan['attempts'], 'attempt')} of "
            f"{counted(plan['steps'], 'step')}."
        )
    heap = f"On a board it takes {heap_bytes_of(test.net):,} bytes of heap."
    return paragraph(f"{quoted(test.name)} is {kind}.", trained, heap)


def _how_good(test: Test) -> str:
    mean, chance = fmean(_totals(test.played)), fmean(_totals(test.chance))
    _, low, high = mean_interval(np.subtract(_totals(test.played), _totals(test.chance)))
    verdict = "clearly better than" if low > 0 else "clearly worse than" if high < 0 else None
    if test.threshold is None:
        threshold = "The task has no threshold at which it counts as solved."
    else:
        reach = "reaches" if mean >= test.threshold else "falls short of"
        threshold = f"It {reach} {significant(test.threshold)}, at which the task counts as solved."
    settings = [f"{name}={value!r}" for name, value in test.env_args.items()]
    return paragraph(
        f"It played {counted(len(test.played), 'new episode')} of {test.env}",
        f"with {listed(settings)}," if settings else "",
        "without exploring or learning. A return is the sum of an episode's rewards.",
        f"Its mean return was {significant(mean)}, and random actions, which stand for an",
        f"untrained learner, earned {significant(chance)} from the same starts.",
        f"It is {verdict or 'not clearly different from'} those." * (len(test.played) > 1),
        threshold,
    )


def _what_it_does(test: Test) -> str:
    ranked = sorted(test.action_shares.items(), key=lambda pair: -pair[1])[:3]
    shares = listed(f"{action} in {share:.0%}" for action, share in ranked if share)
    steps = fmean(sum(outcome.uses) for outcome in test.played)
    ended = sum(outcome.terminated for outcome in test.played)
    return paragraph(
        f"It takes {shares} of its steps.",
        f"An episode lasts for {significant(steps)} steps on average.",
        f"The task ended {ended:,} of them,",
        f"and {len(test.played) - ended:,} ran to the time limit.",
    )


def _mean_return(outcomes: Sequence[Outcome]) -> Cell:
    mean, low, high = mean_interval(_totals(outcomes))
    return Cell(significant(mean), between(low, high, significant) * (len(outcomes) > 1))


def _results(test: Test) -> str:
    def row(title: str, below: str, measure: Callable[[Sequence[Outcome]], float]) -> list[Cell]:
        cells = (Cell(significant(measure(outcomes))) for outcomes in test.columns.values())
        return [Cell(title, below), *cells]

    rows = [
        [Cell("Mean return", "With its 95% interval."), *map(_mean_return, test.columns.values())],
        row("Worst return", "", lambda outcomes: min(_totals(outcomes))),
        row("Best return", "", lambda outcomes: max(_totals(outcomes))),
        row("Steps", "The mean for an episode.", lambda all_: fmean(sum(o.uses) for o in all_)),
        row(
            "Ended by the task",
            "Episodes with a success or a failure before the time limit.",
            lambda outcomes: sum(outcome.terminated for outcome in outcomes),
        ),
    ]
    ranks = range(1, len(test.played) + 1)
    plot = Plot(
        title="Return of each episode",
        x_label="episodes, from the worst to the best",
        series=[
            Series(name, ranks, sorted(_totals(outcomes)), style="dots")
            for name, outcomes in reversed(test.columns.items())
        ],
        levels=_threshold(test),
    )
    figures_table = table(Table(["Measure", *test.columns], rows), "statistics")
    return heading(f"Results on {test.env}") + figures_table + figures(plot)


def _threshold(test: Test) -> list[Mark]:
    return [] if test.threshold is None else [Mark(test.threshold, "solved")]


def _model(test: Test) -> str:
    actions = [
        [Cell(action), Cell(f"{share:.0%}", drawing=share_bar(share))]
        for action, share in test.action_shares.items()
    ]
    ranges = test.label["ranges"]
    inputs = [
        [Cell(name), Cell(between(low / PARTS, high / PARTS, significant))]
        for name, (low, high) in zip(input_names(test.net, len(ranges)), ranges, strict=True)
    ]
    return (
        heading("What it does")
        + table(Table(["Action", "Share of its steps"], actions), "actions")
        + heading("What it sees")
        + paragraph("An observation beyond its range counts as the nearer end.")
        + table(Table(["Observation", "Range"], inputs), "inputs")
    )


def _learning(test: Test, training: Training) -> str:
    attempts: dict[int, list[Trial]] = {}
    for trial in training.trials:
        if trial.scores:
            attempts.setdefault(trial.attempt, []).append(trial)
    best, curves = training.best_trial, []
    for number, trials in attempts.items():
        means, lows, highs = zip(*(mean_interval(trial.scores) for trial in trials), strict=True)
        steps = [trial.steps for trial in trials]
        if best and number == best.attempt:
            curves.append(Series(f"Attempt {number + 1}", steps, means, lows, highs, "marked", 0))
        else:
            curves.append(Series("", steps, means, style="faint", colour=1))
    if best:
        stages = {trial.steps: trial.scores for trial in attempts[best.attempt]}
        saved = (
            f"The saved model is the one of attempt {best.attempt + 1} after {best.steps:,} steps, "
            f"which earned {significant(fmean(best.scores))} in its trial. Since it was picked for "
            f"that, the new episodes above are the fairer test. "
            + settling(stages, "the mean return", significant)
        )
    else:
        saved = "The saved model is from before the training was interrupted, so it is not shown."
    plot = Plot(
        title="Mean return in a trial",
        x_label="steps of training",
        series=curves,
        x_range=(0, 0),
        levels=_threshold(test),
        marks=[Mark(best.steps, "saved model")] if best else [],
    )
    return (
        heading("Learning")
        + paragraph(
            f"During training, the model had trials of up to {training.plan.trials:,} episodes. A",
            "trial stops early once it cannot be expected to beat the best so far. The band is the",
            "95% interval.",
            "Faint lines are other attempts." * (len(attempts) > 1),
        )
        + figures(plot) * bool(curves)
        + paragraph(saved)
    )


def _write(path: Path, test: Test, learning: str) -> None:
    title = f"{test.name} earns {significant(fmean(_totals(test.played)))} an episode on {test.env}"
    summary = opening(_what_it_is(test), _how_good(test), _what_it_does(test))
    write_report(path, title, summary, _results(test), learning, _model(test))


def write_evaluation(path: Path, test: Test) -> None:
    _write(path, test, "")


def write_training(path: Path, test: Test, training: Training) -> None:
    _write(path, test, _learning(test, training))
