"""Following navigators across rooms, and testing them for a report."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldmouse_sim.navigation import baselines
from fieldmouse_sim.navigation.buildings import KINDS, Where
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.evaluation import Policy, run_episodes, start_episode
from fieldmouse_sim.navigation.maps import CLUTTER
from fieldmouse_sim.navigation.training import Training, untrained
from fieldmouse_sim.numerics.rng import EVALUATION

from ..common.terminal import tracked
from ..report.navigation import Crossings
from ..report.navigation_reports import described, write_training

TEST_EPISODES, KIND_EPISODES = 100, 20


def follow(episode: Episode, each_step: Callable[[], None] = lambda: None) -> np.ndarray:
    """Run it to the end, calling back once the robots have sensed. Returns their track."""
    track, going = [], True
    while going:
        track.append(np.column_stack([episode.robots["x"], episode.robots["y"]]))
        episode.sense()
        each_step()
        going = episode.finish_step()
    return np.array(track)


def as_crossings(name: str, pilot: Policy, seed: int, *runs: Iterable[Episode]) -> Crossings:
    """Each of `runs` is from `run_episodes`. The few episodes that are drawn are run again."""
    numbered = [pair for run in runs for pair in enumerate(run)]

    def tracks(place: int) -> np.ndarray:
        number, done = numbered[place]
        return follow(start_episode(pilot, done.map, EVALUATION, seed, number, body=done.body))

    return Crossings(name, described(pilot), [episode for _, episode in numbered], tracks)


def report_training(path: Path, name: str, training: Training) -> None:
    plan = training.plan
    pilots: list[tuple[str, Policy]] = [("untrained", untrained(plan)), (name, training.model())]
    pilots += [(one, one) for one in baselines.STRATEGIES if one != "straight"]

    def test(title: str, places: list[Where], episodes: int) -> list[Crossings]:
        tested = []
        for own_name, pilot in tracked(pilots, title, len(pilots)):
            runs = (
                run_episodes(
                    pilot, episodes, plan.robots, plan.seed, room_map=where, body=training.body
                )
                for where in places
            )
            tested.append(as_crossings(own_name, pilot, plan.seed, *runs))
        tested[0] = replace(tested[0], about="the same navigator before training, with no rules")
        return tested

    kinds: list[Where] = [kind for kind in KINDS if kind != CLUTTER]
    usual = test("Testing", [training.room_map], TEST_EPISODES)
    elsewhere = [] if training.room_map else test("In other rooms", kinds, KIND_EPISODES)
    write_training(path, training, usual, elsewhere)
