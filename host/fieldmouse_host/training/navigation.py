"""Training robots to reach their goals, and scoring them."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from fieldmouse.lcs import CREDITS, CROSSOVERS
from fieldmouse.navigation import FRAMES
from fieldmouse_sim.navigation import checkpoint
from fieldmouse_sim.navigation.buildings import room_for
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.evaluation import Policy, run_episodes, start_episode, summarise
from fieldmouse_sim.navigation.training import COURSE, SEEDING_EPISODES, Plan, Training
from fieldmouse_sim.numerics.rng import EVALUATION

from ..boards.bodies import read_navigator_body
from ..common.errors import UserError
from ..common.names import one_of
from ..common.outputs import resumable
from ..common.terminal import describe_crossings, progress, tracked
from ..report import navigation, write_report
from .mapfile import read_room

DRAWN = 6


def follow(episode: Episode, each_step: Callable[[], None] = lambda: None) -> np.ndarray:
    """Run it to the end, calling back once the robots have sensed. Returns their track."""
    track, going = [], True
    while going:
        track.append(np.column_stack([episode.robots["x"], episode.robots["y"]]))
        episode.sense()
        each_step()
        going = episode.finish_step()
    return np.array(track)


def train_navigation(
    output: Path,
    map_file: Path | None = None,
    count: int | None = None,
    report: Path | None = None,
    force: bool = False,
    robot: Path | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The options are the plan's fields."""
    body = read_navigator_body(robot)
    layout, robots = read_room(map_file, count, body.radius_m)
    frame = options.pop("frame", None) or ("goal" if options.get("actions") else COURSE)
    plan = Plan(robots=robots, frame=frame, **options)
    plan = replace(
        plan,
        credit=one_of("kind of credit", plan.credit, CREDITS),
        crossover=plan.crossover and one_of("crossover", plan.crossover, CROSSOVERS),
        frame=one_of("frame", plan.frame, FRAMES),
    )
    if plan.actions not in (None, 64, 8):
        raise UserError(f"{plan.actions} is not a number of actions. Choose from: 64, 8.")
    if plan.actions and plan.frame == COURSE:
        raise UserError("--actions is for the paper's frames, which are goal and heading.")
    if (plan.actions, plan.frame) == (8, "goal"):
        raise UserError("The 8 actions turn from the robot's heading. Add --frame heading.")
    training = Training(plan, layout, body)
    with resumable(output, force) as partial:
        if not checkpoint.resume(training, partial) and plan.seeded:
            list(tracked(training.seed(), "Seeding", SEEDING_EPISODES))
        with progress() as bar:
            task = bar.add_task("Learning", total=plan.episodes)
            for stage in training.learn():
                checkpoint.save(training, partial)
                bar.update(task, completed=stage.episodes)
        lcs = training.model()
        lcs.save(output)

    score = summarise(run_episodes(lcs, 100, robots, plan.seed, room_map=layout, body=body))
    if report:
        keys = [(EVALUATION, plan.seed, number) for number in range(DRAWN)]
        rooms = {key: room_for(layout, robots, *key, radius_m=body.radius_m) for key in keys}
        shown = [start_episode(lcs, room, *key, body=body) for key, room in rooms.items()]
        paths = navigation.paths([(episode, follow(episode)) for episode in shown])
        headline = describe_crossings(output.name, score)
        write_report(report, headline, paths, navigation.convergence(training.stages))
    stages = list(map(asdict, training.stages))
    return {"model": str(output), **score, "seeding": training.seeding, "stages": stages}


def evaluate_navigation(
    pilot: Policy,
    seed: int = 0,
    episodes: int = 200,
    map_file: Path | None = None,
    count: int | None = None,
    robot: Path | None = None,
) -> dict[str, Any]:
    body = read_navigator_body(robot)
    layout, robots = read_room(map_file, count, body.radius_m)
    crossed = run_episodes(pilot, episodes, robots, seed, room_map=layout, body=body)
    return summarise(tracked(crossed, "Crossing", episodes))
