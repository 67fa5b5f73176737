"""The command that runs a match."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..outputs import prepare_report
from .options import (
    TEAM_HELP,
    Against,
    Count,
    Episodes,
    Json,
    League,
    MapFile,
    Report,
    Seed,
    given,
)

app = typer.Typer()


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
    from ..fleet import Fleet
    from ..sides import read_pilot

    soccer = {"against": against, "minutes": minutes, "league": league}
    rooms = {"episodes": episodes, "map_file": map_file, "count": count}
    fleet = Fleet(robots or ["sim://"], learn, real_time, keep)
    prepare_report(report)
    if team and (pilot := read_pilot(team)):
        from ..commands import navigation

        options = given("navigation", rooms, soccer)
        navigation.match(team, pilot, fleet, report, seed, as_json, **options)
    else:
        from ..commands.match import play_match

        play_match(team, fleet, report, seed, as_json, **given("soccer", soccer, rooms))
