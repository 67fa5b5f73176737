from typing import Annotated

from typer import Argument, Option

from ..common.outputs import prepare_report
from ..common.terminal import describe_crossings, describe_score, describe_threshold, show
from .options import (
    TEAM_HELP,
    Against,
    Count,
    Episodes,
    Force,
    Json,
    League,
    MapFile,
    Report,
    RobotFile,
    Seed,
    TheirRobotFile,
    given,
)
from .train_gym import EnvArgs


def evaluate(
    team: Annotated[str, Argument(help=TEAM_HELP)],
    against: Against = None,
    matches: Annotated[int | None, Option(min=1, max=100_000, help="By default 100.")] = None,
    league: League = None,
    robot: RobotFile = None,
    their_robot: TheirRobotFile = None,
    episodes: Episodes = None,
    map_file: MapFile = None,
    count: Count = None,
    env: Annotated[
        str | None, Option(help="gym:ID, for a Gymnasium model. By default its own.")
    ] = None,
    env_arg: EnvArgs = None,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score a model or strategy on seeds that none trains on. It neither explores nor learns."""
    from ..models.loading import read_gym_model, read_pilot

    prepare_report(report, force)
    soccer = {"against": against, "matches": matches, "league": league}
    soccer |= {"their_robot": their_robot}
    layout, gym = {"map_file": map_file, "count": count}, {"env": env, "env_arg": env_arg}
    body = {"robot": robot}
    rooms, task = {"episodes": episodes} | layout, {"episodes": episodes} | gym
    if net := read_gym_model(team):
        from ..training.gym import evaluate_gym

        options = given("a Gymnasium task", task, soccer | layout | body)
        score = evaluate_gym(team, net, seed, report=report, **options)
        lines = [
            f"{team} on {score['env']}: {score['mean']:.5g} an episode over {score['episodes']}, "
            f"deviation {score['deviation']:.3g}, worst {score['worst']:.5g}."
            + describe_threshold(score["threshold"])
        ]
    elif pilot := read_pilot(team):
        from ..training.navigation import evaluate_navigation

        options = given("navigation", rooms | body, soccer | gym)
        score = evaluate_navigation(pilot, seed, report=report, name=team, **options)
        lines = [describe_crossings(team, score)]
    else:
        from ..training.soccer import evaluate_soccer

        options = given("soccer", soccer | body, rooms | task)
        options.setdefault("against", "fixed")
        score = evaluate_soccer(team, seed=seed, report=report, **options)
        lines = [describe_score(team, options["against"], score)]
        if ranges := score.get("intervals"):
            won, margin = ranges["won"], ranges["goal_difference"]
            lines.append(
                f"  95% intervals         wins {won[0]:.0%} to {won[1]:.0%}, "
                f"goal difference {margin[0]:+.2f} to {margin[1]:+.2f}"
            )
    show(as_json, score, *lines)
