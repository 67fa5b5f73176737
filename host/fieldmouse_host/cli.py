"""The `fieldmouse` command's arguments. Each command imports its work only when it runs."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .errors import UserError
from .outputs import prepare_report

app = typer.Typer(
    help="Reinforcement learning that runs on small robots' microcontrollers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
train = typer.Typer(help="Train a model.", no_args_is_help=True)
app.add_typer(train, name="train")

TEAM_HELP = (
    "A model file, or a strategy: random, fixed, expert or always:SKILL for soccer; "
    "straight, potential or untrained for navigation."
)
Json = Annotated[bool, Option("--json", help="Write only JSON to standard output.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Against = Annotated[str | None, Option(help="A soccer model or strategy. By default fixed.")]
Output = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]
Report = Annotated[Path | None, Option(help="An HTML file to write a report to.")]
Episodes = Annotated[int | None, Option(min=1, max=100_000, help="How many rooms to cross.")]
MapFile = Annotated[Path | None, Option("--map", help="A room in TOML, instead of random ones.")]
Count = Annotated[int | None, Option(min=1, max=20, help="Robots in a random room. By default 3.")]
League = Annotated[
    str | None,
    Option(help="mirosot (five a side) or vsss (three). By default the model's, or mirosot."),
]
TrainingMatches = Annotated[
    int | None, Option(min=1, max=1_000_000, help="How many matches to train for. By default 300.")
]


@app.command()
def demo(
    folder: Annotated[Path, Option(help="Where the model and the report go.")] = Path(),
    league: League = None,
    matches: TrainingMatches = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a team from nothing, judge it, and write a report with a replay."""
    from .commands.demo import demo

    demo(folder, as_json, league=league, matches=matches, seed=seed)


@train.command()
def soccer(
    output: Output,
    league: League = None,
    matches: TrainingMatches = None,
    against: Annotated[
        list[str] | None,
        Option(help="A strategy; repeat to play several in turn. By default fixed."),
    ] = None,
    reward: Annotated[str | None, Option(help="paper (the default), progress or goals.")] = None,
    selection: Annotated[
        str | None, Option(help="value (the default), or rule as in the paper.")
    ] = None,
    tune_rate: Annotated[
        float | None, Option(help="The wavelets' step size; 0 keeps them as they are.")
    ] = None,
    freeze: Annotated[bool, Option("--freeze", help="Keep only each rule's best action.")] = False,
    force: Force = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a soccer team. If it is interrupted, the same command carries on."""
    from .commands.train import make_plan, train_soccer

    plan = make_plan(
        league=league,
        matches=matches,
        against=against and tuple(against),
        reward=reward,
        selection=selection,
        tune_rate=tune_rate,
        seed=seed,
    )
    train_soccer(plan, output, freeze, force, as_json)


@train.command()
def navigation(
    output: Output,
    episodes: Annotated[int, Option(min=0, max=1_000_000, help="On the robots.")] = 100,
    seeded: Annotated[bool, Option(help="Whether the first rules come from an LS-SVM.")] = True,
    share: Annotated[bool, Option(help="Whether robots share their best rules.")] = True,
    credit: Annotated[str, Option(help="accuracy, or strength as in the paper.")] = "accuracy",
    discover_every: Annotated[
        int, Option(min=0, max=10_000, help="Steps between breedings in a niche; 0 for none.")
    ] = 0,
    crossover: Annotated[str | None, Option(help="uniform, or interval as in the paper.")] = None,
    frame: Annotated[str, Option(help="What directions count from: goal or heading.")] = "goal",
    actions: Annotated[int, Option(help="64, or 8 with --frame heading.")] = 64,
    map_file: MapFile = None,
    count: Count = None,
    report: Report = None,
    force: Force = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train robots to reach their goals. If it is interrupted, the same command carries on."""
    from .commands.navigation import train

    prepare_report(report)
    train(
        *(output, map_file, count, report, force, as_json),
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


def _given(task: str, own: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """The task's options that the user gave. One that is for the other task is a mistake."""
    for name, value in others.items():
        if value is not None:
            raise UserError(f"--{name.removesuffix('_file')} is not for {task}.")
    return {name: value for name, value in own.items() if value is not None}


@app.command()
def evaluate(
    team: Annotated[str, Argument(help=TEAM_HELP)],
    against: Against = None,
    matches: Annotated[int | None, Option(min=1, max=100_000, help="By default 100.")] = None,
    league: League = None,
    episodes: Episodes = None,
    map_file: MapFile = None,
    count: Count = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score a model or strategy on seeds that none trains on. It neither explores nor learns."""
    from .sides import read_pilot

    soccer = {"against": against, "matches": matches, "league": league}
    rooms = {"episodes": episodes, "map_file": map_file, "count": count}
    if pilot := read_pilot(team):
        from .commands import navigation

        navigation.evaluate(team, pilot, seed, as_json, **_given("navigation", rooms, soccer))
    else:
        from .commands.evaluate import evaluate

        evaluate(team, seed, as_json, **_given("soccer", soccer, rooms))


@app.command()
def rules(
    model: Path,
    top: Annotated[int, Option(min=0, help="How many rules to print; 0 for all.")] = 20,
    as_json: Json = False,
) -> None:
    """Print what a model has learned, as rules."""
    from .commands.rules import print_rules

    print_rules(model, top, as_json)


@app.command()
def match(
    team: Annotated[
        str | None, Argument(help=f"{TEAM_HELP} By default an untrained soccer team.")
    ] = None,
    robots: Annotated[
        list[str] | None,
        Option(
            help="Where our robots run: sim:// (the default), arm:// (emulated MicroPython), or a "
            "serial port such as serial:///dev/ttyACM0 or COM3. Repeat it for more ports."
        ),
    ] = None,
    against: Against = None,
    minutes: Annotated[
        float | None, Option(min=0.01, max=120, help="Both halves together. By default 10.")
    ] = None,
    league: League = None,
    episodes: Episodes = None,
    map_file: MapFile = None,
    count: Count = None,
    learn: Annotated[bool, Option(help="Whether our robots learn as they play.")] = True,
    keep: Annotated[Path | None, Option(help="A folder for each robot's final model.")] = None,
    report: Report = None,
    real_time: Annotated[
        bool, Option("--real-time", help="Do not wait for the robots. Always so on serial ports.")
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play soccer or cross a room in the simulator, each robot with a model of its own."""
    from .fleet import Fleet
    from .sides import read_pilot

    soccer = {"against": against, "minutes": minutes, "league": league}
    rooms = {"episodes": episodes, "map_file": map_file, "count": count}
    fleet = Fleet(robots or ["sim://"], learn, real_time, keep)
    prepare_report(report)
    if team and (pilot := read_pilot(team)):
        from .commands import navigation

        options = _given("navigation", rooms, soccer)
        navigation.match(team, pilot, fleet, report, seed, as_json, **options)
    else:
        from .commands.match import play_match

        play_match(team, fleet, report, seed, as_json, **_given("soccer", soccer, rooms))


def main() -> None:
    try:
        app()
    except (UserError, OSError, MemoryError) as fault:
        sys.exit(f"fieldmouse: {fault}")
    except ValueError as fault:
        from fieldmouse.modelfile import ModelError  # only now, since it brings in Numba

        if isinstance(fault, ModelError):
            sys.exit(f"fieldmouse: {fault}")
        raise
