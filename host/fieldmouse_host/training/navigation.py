"""Training robots to reach their goals, and scoring them."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fieldmouse.lcs import CREDITS, CROSSOVERS
from fieldmouse.navigation import FRAMES
from fieldmouse_sim.navigation import checkpoint
from fieldmouse_sim.navigation.evaluation import Policy, run_episodes, summarise
from fieldmouse_sim.navigation.training import COURSE, SEEDING_EPISODES, Plan, Training

from ..boards.bodies import read_navigator_body
from ..common.errors import UserError
from ..common.names import one_of
from ..common.outputs import resumable
from ..common.terminal import progress, tracked
from ..report.navigation_reports import write_crossings
from .crossings import TEST_EPISODES, as_crossings, report_training
from .mapfile import read_room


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

    score = summarise(
        run_episodes(lcs, TEST_EPISODES, robots, plan.seed, room_map=layout, body=body)
    )
    if report:
        report_training(report, output.name, training)
    stages = list(map(asdict, training.stages))
    return {"model": str(output), **score, "seeding": training.seeding, "stages": stages}


def evaluate_navigation(
    pilot: Policy,
    seed: int = 0,
    episodes: int = 200,
    map_file: Path | None = None,
    count: int | None = None,
    robot: Path | None = None,
    report: Path | None = None,
    name: str = "the navigator",
) -> dict[str, Any]:
    body = read_navigator_body(robot)
    layout, robots = read_room(map_file, count, body.radius_m)
    crossed = run_episodes(pilot, episodes, robots, seed, room_map=layout, body=body)
    crossed = tracked(crossed, "Crossing", episodes)
    if not report:
        return summarise(crossed)
    write_crossings(report, crossings := as_crossings(name, pilot, seed, crossed))
    return crossings.score
