"""Training on a task that we know nothing about: attempts, and trials to choose the best model."""

import copy
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from fieldmouse.fwnn.structs import MAX_INPUTS
from fieldmouse.scaling import read_label

from ..numerics.rng import VALIDATION
from .attempt import STAGES, Attempt, Plan, add_to_label
from .dyna_attempt import DynaAttempt
from .evaluation import Net, returns
from .normalisation import Normalisation, estimate_normalisation
from .q_attempt import QAttempt
from .spaces import UnfitError, table_shape
from .table_attempt import TableAttempt
from .task import Task

LEARNERS = ("dyna", "q")
EARLY_STOPS = (5, 15, 40)  # after so many episodes of a trial, a model that is behind is dropped


class Trial(NamedTuple):
    attempt: int
    steps: int  # that the attempt had learned from
    scores: list[float]


def _method(task: Task, learner: str | None) -> type[Attempt]:
    """By default a table where one suits, since it is exact, and otherwise FuzzyDyna."""
    if learner != "dyna" and table_shape(task.readings, task.actions):
        return TableAttempt
    if task.inputs > MAX_INPUTS:
        raise UnfitError(
            f"{task.name} has {task.inputs} observations, and FuzzyDyna takes up to {MAX_INPUTS}. "
            "Use --learner q, which makes a table of them."
        )
    return QAttempt if learner == "q" else DynaAttempt


def plan_for(task: Task, **options: Any) -> Plan:
    """The options are a plan's fields. One that is missing or None has the task's default."""
    given = {name: value for name, value in options.items() if value is not None}
    return Plan(task.name, **_method(task, given.get("learner")).defaults(task) | given)


class Training:
    """`kept` is the best model of the finished attempts. Its label is all that resuming needs."""

    def __init__(self, task: Task, plan: Plan, kept: Net | None = None) -> None:
        self.task, self.plan, self.kept = task, plan, kept
        self._method, self._best = _method(task, plan.learner), kept
        self.scores: list[float] = []  # of the best model, in its trial
        self.trial_steps = 0
        self.trials: list[Trial] = []  # since it was last resumed
        self.best_trial: Trial | None = None  # if the best model is from one of those
        if kept:
            label: Any = read_label(kept.label)
            self.attempted: int = label["attempted"]
            self._normalisation = Normalisation(**label["experience"])
            self._challenge(kept)
        else:
            self.attempted = 0
            steps, outliers = self._method.survey_steps(plan), self._method.OUTLIERS
            self._normalisation = estimate_normalisation(task, steps, plan.seed, outliers)

    def _challenge(self, net: Net) -> list[float]:
        """Race a model against the best so far, on the same episodes, and keep the winner.
        Returns the model's scores."""
        first_step = self.task.steps
        scores = list(self._race(net))
        self.trial_steps += self.task.steps - first_step
        if len(scores) == self.plan.trials and (not self.scores or sum(scores) > sum(self.scores)):
            self._best, self.scores = copy.deepcopy(net), scores
        return scores

    def _try(self, attempt: Attempt, steps: int) -> None:
        self.trials.append(trial := Trial(self.attempted, steps, self._challenge(attempt.net)))
        if trial.scores is self.scores:
            self.best_trial = trial

    def _race(self, net: Net) -> Iterator[float]:
        """A trial's scores, which stop short if the model is to be dropped."""
        scores = []
        for score in returns(net, self.task, self.plan.trials, self.plan.seed, VALIDATION):
            scores.append(score)
            if self.scores and len(scores) in EARLY_STOPS:
                leads = np.subtract(scores, self.scores[: len(scores)])
                behind = leads.mean() + leads.std() / len(leads) ** 0.5 < 0
                # Level with a model that always scores the same, it is at a floor or a ceiling.
                if behind or (not leads.any() and len(set(self.scores)) == 1):
                    return
            yield score

    def run(self) -> Iterator[None]:
        """Make the remaining attempts, yielding after each stage."""
        while self.attempted < self.plan.attempts:
            steps_before = self.task.steps - self.trial_steps
            attempt = self._method(
                self.task, self.plan, self.attempted, self._normalisation, self._best
            )
            for stage in range(STAGES):
                attempt.train_stage(stage)
                if stage in attempt.TRIED_STAGES:
                    self._try(attempt, self.task.steps - self.trial_steps - steps_before)
                if stage == STAGES - 1:
                    self._finish(attempt)
                yield

    def _finish(self, attempt: Attempt) -> None:
        assert self._best
        self.attempted += 1
        self.kept, self._normalisation = attempt.for_board(self._best), attempt.normalisation
        add_to_label(self.kept, attempted=self.attempted, experience=asdict(self._normalisation))
