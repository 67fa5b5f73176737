"""The second paper's experiments: three robots in every kind of room, seeded or not."""

from collections.abc import Iterator
from statistics import pstdev
from typing import Any

from fieldmouse_sim.navigation.evaluation import run_every_kind, summarise
from fieldmouse_sim.navigation.training import Plan, Training

from .design import Experiment, Reading, Size, Variant


def _variant(title: str, about: str, seeded: bool = False, **options: Any) -> Variant:
    def run(seed: int, size: Size) -> Iterator[Reading]:
        plan = Plan(episodes=size.episodes, seed=seed, seeded=seeded, **options)
        training = Training(plan)
        if plan.seeded:
            list(training.seed())
            assert training.seeding
            for name in ("episodes", "trial_episodes"):
                yield Reading(f"seeding_{name}", float(training.seeding[name]))
        stages = list(training.learn())
        for stage in stages:
            yield Reading("arrived", stage.arrived, stage.episodes)
            if stage.reward is not None and stage.fitness is not None:
                yield Reading("reward", stage.reward, stage.episodes)
                yield Reading("fitness", stage.fitness, stage.episodes)
        yield Reading("swing", pstdev(stage.arrived for stage in stages[len(stages) // 2 :]))
        score = summarise(run_every_kind(training.model(), size.rooms, plan.robots, seed))
        yield Reading("arrived", score["arrived"])
        yield Reading("collided", score["collided"])

    return Variant(title, run, about=about)


NAVIGATORS = Experiment(
    {
        "unseeded": _variant(
            "Not seeded",
            "The robots start with no rules, and breed and share those that they make.",
        ),
        "seeded": _variant(
            "Seeded by the LS-SVM", "The robots start with the LS-SVM's rules.", seeded=True
        ),
        "sharing_off": _variant(
            "Sharing off", "Not seeded, and each robot keeps its rules to itself.", share=False
        ),
        "discovery_off": _variant(
            "Discovery off", "Not seeded, and no rules are bred.", discover_every=0
        ),
        "interval_crossover": _variant(
            "The paper's crossover",
            "Not seeded, and parents are mixed as intervals instead of symbol by symbol.",
            crossover="interval",
        ),
    },
    baseline="unseeded",
)
