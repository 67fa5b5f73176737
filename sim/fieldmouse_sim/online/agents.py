"""The learners that are compared, each with one set of settings for every task."""

from collections.abc import Callable
from typing import Any

from fieldmouse.fwnn import FuzzyDyna, FuzzyQ

from .life import Agent
from .task import Task
from .tiles import TileCoding

Maker = Callable[[Task, int], Agent]  # given the seed


def fuzzy_dyna(task: Task, seed: int, **settings: Any) -> Agent:
    kinds = {"angles": task.angles, "switches": task.switches}
    return FuzzyDyna(task.inputs, task.actions, seed, **kinds, **settings)


def fuzzy_q(task: Task, seed: int, **settings: Any) -> Agent:
    return FuzzyQ(task.inputs, actions=task.actions, seed=seed, **settings)


def tile_coding(task: Task, seed: int, **settings: Any) -> Agent:
    return TileCoding(task.inputs, task.actions, seed, angles=task.angles, **settings)
