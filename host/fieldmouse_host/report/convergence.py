"""How a navigator's trials went during its training, and which rules were saved."""

from collections.abc import Callable

import numpy as np

from fieldmouse import ONE
from fieldmouse.navigation.navigator import COLLISION_Q12
from fieldmouse_sim.navigation.training import COURSE, Stage, Training
from fieldmouse_sim.numerics.confidence import share_interval

from ..pages.plots import Mark, Plot, Series, figures
from .markup import definitions, heading, paragraph
from .settling import settling
from .words import between, counted, percent, significant

PHASES = {
    "seeding": "The robots practise, and a least-squares support vector machine (LS-SVM) on the "
    "computer learns what each action earns. It is turned into the first rules.",
    "learning": "The robots improve the rules themselves, with the code that runs on a board.",
}
Estimate = tuple[float, float, float]  # with its 95% interval


def _of_phase(training: Training, phase: str) -> list[Stage]:
    return [stage for stage in training.stages if stage.phase == phase]


def _seeding_episodes(training: Training) -> int:
    return training.seeding["episodes"] if training.seeding else 0


def _place(training: Training, stage: Stage) -> int:
    return stage.episodes + _seeding_episodes(training) * (stage.phase != "seeding")


def _per_cent(stage: Stage, share: float) -> Estimate:
    mean, low, high = share_interval(round(share * stage.trips), stage.trips)
    return 100 * mean, 100 * low, 100 * high


def _reward(stage: Stage) -> Estimate | None:
    if stage.reward is None or not stage.reward_interval:
        return None
    return stage.reward, stage.reward_interval[0], stage.reward_interval[1]


def _fitness(stage: Stage) -> Estimate | None:
    """It is in proportion to the reward, and so is its interval."""
    if not (reward := _reward(stage)) or not reward[0] or stage.fitness is None:
        return None
    low, high = sorted(end * stage.fitness / reward[0] for end in reward[1:])
    return stage.fitness, low, high


def _plot(training: Training, title: str, **curves: Callable[[Stage], Estimate | None]) -> Plot:
    """The curves break between the phases, since learning starts from the best seeded rules."""
    series = []
    for colour, (name, estimate) in enumerate(curves.items()):
        key = name.replace("_", " ") if len(curves) > 1 else ""
        for phase in PHASES:
            points = [
                (_place(training, stage), *found)
                for stage in _of_phase(training, phase)
                if (found := estimate(stage))
            ]
            if points:
                x, y, low, high = np.transpose(points)
                series.append(Series(key, x, y, low, high, "marked", colour))
                key = ""
    marks = [Mark(_place(training, training.stages[training.saved]), "saved model")]
    marks += [Mark(0, "seeding", _seeding_episodes(training))] * bool(training.seeding)
    return Plot(title, "episodes of training", series, x_range=(0, 0), marks=marks)


def _arrivals(stage: Stage) -> list[bool]:
    return [trip < round(stage.arrived * stage.trips) for trip in range(stage.trips)]


def summary(training: Training) -> str:
    saved = training.stages[training.saved]
    idle = saved.phase == "seeding" and training.plan.episodes
    trials = {stage.episodes: _arrivals(stage) for stage in _of_phase(training, "learning")}
    return paragraph(
        f"The saved rules are those after {counted(saved.episodes, 'episode')} of {saved.phase}.",
        "None that the robots learned afterwards did better." * bool(idle),
        settling(trials, "the share that arrived in trials", percent),
    )


def _choice(training: Training) -> str:
    saved = training.stages[training.saved]
    _, low, high = _per_cent(saved, saved.arrived)
    return paragraph(
        "The rules that are saved are the best in trials, by arrivals, collisions and time",
        f"together. In their trial {percent(saved.arrived)} arrived",
        f"({between(low / 100, high / 100, percent)}). The bands are 95% intervals.",
    )


def section(training: Training) -> str:
    plots = [
        _plot(training, "Arrived in trials, %", arrived=lambda one: _per_cent(one, one.arrived)),
        _plot(
            training,
            "Failed in trials, %",
            collided=lambda one: _per_cent(one, one.collided),
            ran_out_of_time=lambda one: _per_cent(one, 1 - one.arrived - one.collided),
        ),
    ]
    terms = {phase.title(): about for phase, about in PHASES.items() if _of_phase(training, phase)}
    terms["Trial"] = (
        f"Up to {max(stage.trips for stage in training.stages):,} trips in rooms that are never "
        "trained on, without exploring. It stops early if the rules are plainly not the best."
    )
    if any(map(_reward, training.stages)):
        plots.append(_plot(training, "Reward, points a step", reward=_reward))
        terms["Reward"] = (
            "What a robot earns while it learns, for heading to its goal and keeping clear. A "
            f"collision earns {significant(COLLISION_Q12 / ONE)} points."
        )
        if training.plan.frame != COURSE:
            plots.append(_plot(training, "Fitness, points squared", fitness=_fitness))
            terms["Fitness"] = "The paper's: the discounted return times the rules' mean worth."
    return heading("Learning") + _choice(training) + figures(*plots) + definitions(terms)
