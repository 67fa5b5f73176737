from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..common.errors import UserError
from ..common.outputs import prepare_report
from ..common.terminal import show
from .options import (
    TEAM_HELP,
    Against,
    Count,
    Episodes,
    Json,
    League,
    MapFile,
    Report,
    RobotFile,
    Seed,
    Team,
    TheirRobotFile,
    given,
)

SIMULATORS = ("firasim://", "travesim://")


def _vision(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Soccer: vision and referee")


def _output(text: str, **limits: Any) -> Any:
    return Option(help=text, rich_help_panel="Soccer: log and live page", **limits)


def match(
    team: Annotated[
        str | None, Argument(help=f"{TEAM_HELP} By default the league's shipped team.")
    ] = None,
    robots: Annotated[
        list[str] | None,
        Option(
            help="Where our robots run: sim:// (the default), arm:// (emulated MicroPython), "
            "pico:// (emulated Picos, slowly), or a serial port such as serial:///dev/ttyACM0 or "
            "COM3. Repeat it for more ports, and mix kinds by number, as in 1,2=COM3. "
            "firasim://HOST:PORT or travesim://HOST:PORT sends their wheel speeds there."
        ),
    ] = None,
    key: Team = None,
    against: Against = None,
    minutes: Annotated[
        float | None, Option(min=0.01, max=120, help="Both halves together. By default 10.")
    ] = None,
    league: League = None,
    robot: RobotFile = None,
    their_robot: TheirRobotFile = None,
    episodes: Episodes = None,
    map_file: MapFile = None,
    count: Count = None,
    learn: Annotated[bool, Option(help="Whether our robots learn as they play.")] = True,
    keep: Annotated[Path | None, Option(help="A folder for each robot's final model.")] = None,
    report: Report = None,
    force: Annotated[bool, Option("--force", help="Replace the report if it exists.")] = False,
    real_time: Annotated[
        bool, Option("--real-time", help="Do not wait for the robots. Always so on serial ports.")
    ] = False,
    spin: Annotated[
        bool, Option("--spin", help="Turn real wheels even in a simulator. Lift the robots first.")
    ] = False,
    vision: Annotated[
        str | None,
        _vision(
            "sim:// (the default), rendered:// (the simulator through pixels), camera://N, "
            "ssl-vision://HOST:PORT, firasim://HOST:PORT, travesim://HOST:PORT, a video or a log."
        ),
    ] = None,
    calibration: Annotated[
        Path | None, _vision("For a camera or a video. By default calibration.toml.")
    ] = None,
    referee: Annotated[
        str | None,
        _vision("vssreferee://HOST:PORT, and ?placement=PORT to answer it. By default our own."),
    ] = None,
    colour: Annotated[
        Literal["blue", "yellow"] | None,
        _vision("Ours. By default blue.", "--colour", "--color"),
    ] = None,
    side: Annotated[
        Literal["left", "right"] | None,
        _vision("The end that we defend first; left is -x. By default left for blue."),
    ] = None,
    ids: Annotated[
        str | None,
        _vision("The ids that vision gives our robots, the keeper's first: 3,5,7."),
    ] = None,
    change_ends: Annotated[
        bool | None,
        _vision("At half time, under the league's referee too.", "--change-ends"),
    ] = None,
    log: Annotated[Path | None, _output("The MCAP file. By default a new one in logs/.")] = None,
    live: Annotated[
        bool | None,
        _output("Serve the page, and wait there for Start. By default if vision is live."),
    ] = None,
    port: Annotated[int | None, _output("By default a free one.", min=0, max=65535)] = None,
    browser: Annotated[bool | None, _output("Whether to open the page. Not with --json.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play soccer, on a table or in a simulator, or cross a room. Each robot has its own model."""
    from ..match.deployment import Deployment
    from ..models.loading import read_pilot

    soccer = {"against": against, "minutes": minutes, "league": league}
    soccer |= {"their_robot": their_robot}
    body = {"robot": robot}
    rooms = {"episodes": episodes, "map_file": map_file, "count": count}
    settings = {"vision": vision, "calibration": calibration, "referee": referee, "colour": colour}
    settings |= {"side": side, "ids": ids, "change_ends": change_ends}
    outputs = {"log": log, "live": live, "port": port, "browser": browser}
    bodies = [url for url in robots or () if url.startswith(SIMULATORS)]
    if len(bodies) > 1:
        raise UserError("The robots can play in only one simulator.")
    deployment = Deployment(
        [url for url in robots or () if url not in bodies] or ["sim://"],
        learn,
        real_time,
        keep,
        key,
        spin,
    )
    prepare_report(report, force)
    announce = partial(show, as_json)
    if team and (pilot := read_pilot(team)):
        from ..match.navigation import cross_rooms

        options = given("navigation", rooms | body, soccer | settings | outputs)
        if bodies or deployment.is_numbered:
            raise UserError("For navigation, --robots takes no numbers and no league's simulator.")
        cross_rooms(team, pilot, deployment, report, seed, announce, **options)
    else:
        from ..match.settings import MatchSettings
        from ..match.soccer import MatchOutputs, play_match

        where = MatchSettings(
            bodies=bodies[0] if bodies else None, **given("soccer", settings, rooms)
        )
        if as_json:  # a browser may write to standard output
            outputs["browser"] = False
        how = MatchOutputs(**given("soccer", outputs, rooms))
        play_match(
            team,
            deployment,
            where,
            how,
            report,
            seed,
            announce,
            **given("soccer", soccer | body, rooms),
        )
