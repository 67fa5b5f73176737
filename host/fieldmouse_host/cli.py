"""The `fieldmouse` command's arguments. Each command imports its work only when it runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .errors import UserError

app = typer.Typer(
    help="Reinforcement learning that runs on small robots' microcontrollers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
train = typer.Typer(help="Train a model.", no_args_is_help=True)
app.add_typer(train, name="train")

TEAM_HELP = "A model file, or a strategy: random, fixed, expert or always:SKILL."
Json = Annotated[bool, Option("--json", help="Write only JSON to standard output.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Against = Annotated[str, Option(help=TEAM_HELP)]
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
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    league: League = None,
    matches: TrainingMatches = None,
    against: Annotated[
        list[str] | None,
        Option(help="A strategy; repeat to play several in turn. By default fixed."),
    ] = None,
    reward: Annotated[str | None, Option(help="progress (the default), paper or goals.")] = None,
    selection: Annotated[
        str | None, Option(help="value (the default), or rule as in the paper.")
    ] = None,
    tune_rate: Annotated[
        float | None, Option(help="The wavelets' step size; 0 keeps them as they are.")
    ] = None,
    freeze: Annotated[bool, Option("--freeze", help="Keep only each rule's best action.")] = False,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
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


@app.command()
def evaluate(
    team: Annotated[str, Argument(help=TEAM_HELP)],
    against: Against = "fixed",
    matches: Annotated[int, Option(min=1, max=100_000)] = 100,
    league: League = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score a team over matches that no model trains on. It neither explores nor learns."""
    from .commands.evaluate import evaluate

    evaluate(team, against, matches, league, seed, as_json)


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
        str | None, Argument(help=f"{TEAM_HELP} By default an untrained model.")
    ] = None,
    against: Against = "fixed",
    robots: Annotated[
        list[str] | None,
        Option(
            help="Where our robots run: sim:// (the default), arm:// (emulated MicroPython), or a "
            "serial port such as serial:///dev/ttyACM0 or COM3. Repeat it for more ports."
        ),
    ] = None,
    minutes: Annotated[float, Option(min=0.01, max=120, help="Both halves together.")] = 10,
    learn: Annotated[bool, Option(help="Whether our robots learn as they play.")] = True,
    keep: Annotated[Path | None, Option(help="A folder for each robot's final model.")] = None,
    report: Annotated[Path | None, Option(help="An HTML file for the result and a replay.")] = None,
    real_time: Annotated[
        bool, Option("--real-time", help="Do not wait for the robots. Always so on serial ports.")
    ] = False,
    league: League = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play one match on the simulated pitch, each of our robots with a model of its own."""
    from .commands.match import Fixture, play_match

    fixture = Fixture(team, against, robots or ["sim://"], league, minutes, learn, real_time, seed)
    play_match(fixture, keep, report, as_json)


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
