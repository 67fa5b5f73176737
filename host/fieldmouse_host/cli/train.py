from typing import Annotated, Any

import typer
from typer import Option

from ..common.outputs import prepare_report
from ..common.terminal import describe_crossings, show
from .options import (
    Count,
    Force,
    Json,
    League,
    MapFile,
    Output,
    Report,
    Reward,
    RobotFile,
    Seed,
    TheirRobotFile,
    TrainingMatches,
)
from .repeats import Commands
from .train_gym import gym

GYM = "gym:ID"


class Tasks(Commands):
    """Every `gym:` name is the one command, which reads the name that it was called by."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return super().get_command(ctx, GYM if cmd_name.startswith("gym:") else cmd_name)


train = typer.Typer(name="train", cls=Tasks, help="Train a model.", no_args_is_help=True)


@train.command()
def soccer(
    output: Output,
    method: Annotated[
        str | None,
        Option(
            help="coach (the default) makes the strongest team. q is the robots' Q-learning, "
            "which --selection and --tune-rate also choose."
        ),
    ] = None,
    league: League = None,
    robot: RobotFile = None,
    their_robot: TheirRobotFile = None,
    matches: TrainingMatches = None,
    against: Annotated[
        list[str] | None,
        Option(help="A strategy, python:FILE:CLASS, or self for the coach; repeat it for more."),
    ] = None,
    reward: Reward = None,
    inputs: Annotated[str | None, Option(help="tactical (the default), or paper.")] = None,
    error_cost: Annotated[
        float | None, Option(help="What the coach charges for a failed action, in goals.")
    ] = None,
    selection: Annotated[
        str | None, Option(help="value (the default), or rule as in the paper.")
    ] = None,
    tune_rate: Annotated[
        float | None, Option(help="The wavelets' step size; 0 keeps them as they are.")
    ] = None,
    freeze: Annotated[bool, Option("--freeze", help="Keep only each rule's best action.")] = False,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a soccer team. If it is interrupted, the same command carries on."""
    from ..training.soccer import train_soccer

    prepare_report(report, force)
    method = method or ("coach" if selection is None and tune_rate is None else "q")
    facts = train_soccer(
        *(output, method, freeze, force, report),
        league=league,
        robot=robot,
        their_robot=their_robot,
        matches=matches,
        against=against,
        reward=reward,
        inputs=inputs,
        error_cost=error_cost,
        selection=selection,
        tune_rate=tune_rate,
        seed=seed,
    )
    show(as_json, facts, f"Wrote {output}, after {facts['matches']:,} matches.")


@train.command()
def navigation(
    output: Output,
    episodes: Annotated[int, Option(min=0, max=1_000_000, help="On the robots.")] = 100,
    seeded: Annotated[bool, Option(help="Whether the first rules come from an LS-SVM.")] = True,
    share: Annotated[bool, Option(help="Whether robots share their best rules.")] = True,
    credit: Annotated[str, Option(help="accuracy, or strength as in the paper.")] = "accuracy",
    discover_every: Annotated[
        int | None,
        Option(min=0, max=10_000, help="Steps between breedings in a niche; 0 for none."),
    ] = None,
    crossover: Annotated[str | None, Option(help="uniform, or interval as in the paper.")] = None,
    frame: Annotated[
        str | None,
        Option(help="What directions count from: course (the default), goal or heading."),
    ] = None,
    actions: Annotated[
        int | None, Option(help="For the paper's frames: 64, or 8 with --frame heading.")
    ] = None,
    map_file: MapFile = None,
    count: Count = None,
    robot: RobotFile = None,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train robots to reach their goals. If it is interrupted, the same command carries on."""
    from ..training.navigation import train_navigation

    prepare_report(report, force)
    facts = train_navigation(
        *(output, map_file, count, report, force, robot),
        episodes=episodes,
        seeded=seeded,
        share=share,
        credit=credit,
        discover_every=discover_every,
        crossover=crossover,
        frame=frame,
        actions=actions,
        seed=seed,
    )
    lines = [describe_crossings(f"Wrote {output}", facts)]
    if seeding := facts["seeding"]:
        lines.append(
            f"Near obstacles, seeded rules took the LS-SVM's action {seeding['same_action']:.0%} "
            f"of the time, and one about as good {seeding['as_good']:.0%}."
        )
    show(as_json, facts, *lines)


train.command(GYM)(gym)
