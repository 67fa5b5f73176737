"""Judging a model by whole episodes, without exploring or learning."""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from fieldmouse.fwnn import FuzzyDyna, FuzzyQ
from fieldmouse.scaling import MAX_READING, PARTS, Scaling, read_label

from ..numerics.rng import EVALUATION, derive_seed
from .task import Task

Net = FuzzyQ | FuzzyDyna
Policy = Callable[[list[float]], int]  # from an observation to an action


class Outcome(NamedTuple):
    total: float  # of an episode's rewards
    uses: list[int]  # the steps that it had of each action
    terminated: bool  # by the task, and not by its time limit


def episode_seed(stream: int, *seed: int) -> int:
    """Its lowest bits are the stream, so two streams never share one."""
    return derive_seed(stream, *seed) >> 35 << 3 | stream


def sensors(net: Net) -> Callable[[list[float]], list[int]]:
    """From an observation to a state, by way of whole-number readings and the board's scaling."""
    ranges: Any = read_label(net.label)["ranges"]
    units = [min(MAX_READING * PARTS // max(1, *map(abs, ends)), PARTS) for ends in ranges]
    state = Scaling(net.label, units).state
    return lambda numbers: state([round(x * unit) for x, unit in zip(numbers, units, strict=True)])


def greedy(net: Net) -> Policy:
    sense = sensors(net)
    return lambda observation: net.best(sense(observation))


def at_random(task: Task, seed: int) -> Policy:
    random = Random(seed)
    return lambda _: random.randrange(task.actions)


def outcomes(
    policy: Policy, task: Task, episodes: int, seed: int = 0, stream: int = EVALUATION
) -> Iterator[Outcome]:
    for number in range(episodes):
        observation = task.reset(episode_seed(stream, seed, number))
        total, uses, terminated, truncated = 0.0, [0] * task.actions, False, False
        while not (terminated or truncated):
            observation, reward, terminated, truncated = task.step(action := policy(observation))
            total += reward
            uses[action] += 1
        yield Outcome(total, uses, terminated)


def returns(
    net: Net, task: Task, episodes: int, seed: int = 0, stream: int = EVALUATION
) -> Iterator[float]:
    """Each episode's total reward."""
    return (outcome.total for outcome in outcomes(greedy(net), task, episodes, seed, stream))


def summarise(totals: Iterable[float], task: Task) -> dict[str, Any]:
    totals = list(totals)
    return {
        "env": task.name,
        "episodes": len(totals),
        "mean": fmean(totals),
        "deviation": pstdev(totals),
        "worst": min(totals),
        "threshold": task.threshold,
        "reached": None if task.threshold is None else fmean(totals) >= task.threshold,
    }
